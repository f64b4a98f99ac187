"""A warehouse that the released commit 7b632bd wrote opens whole, and is never refitted."""

import errno
import json
import signal
import tarfile
from pathlib import Path

import filelock
import pytest
from doomed import run_doomed
from format_1.write import rows_digest
from shell import open_shell, shell_rows

from icadb import queries, reports
from icadb.analysis import ica
from icadb.warehouse import Warehouse

FOLDER = Path(__file__).parent / "format_1"
VIEWS = json.loads((FOLDER / "views.json").read_text())
FIT_ITSELF = ["scores", "axis_vectors", "labels", "axis_links", "lineages", "embeddings", "words", "top_words"]
MINE = "SELECT remark FROM mine JOIN axes USING (layer, axis)"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(FOLDER / "warehouse.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


def assert_as_released(folder, views=VIEWS):
    warehouse = Warehouse(folder)
    for view in views:
        columns = VIEWS[view]["columns"]
        assert warehouse.sql(f"FROM {view} LIMIT 0").columns[: len(columns)] == columns
        assert rows_digest(warehouse, view, columns) == VIEWS[view]["digest"], view
    assert warehouse.sql(MINE).item() == "kept"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_gives_the_same_rows_and_reading_leaves_its_manifest(old, tmp_path):
    manifest = (old / "icadb.json").read_bytes()
    assert_as_released(old)
    assert reports.write_report(old, tmp_path / "report.html").exists()
    assert shell_rows(old / "icadb.duckdb", "SELECT fit, layers FROM fits") == [{"fit": "main", "layers": [1, 2, 4]}]
    assert shell_rows(old / "icadb.duckdb", "SELECT count(aligned_score) AS n FROM axes") == [{"n": 0}]
    assert shell_rows(old / "icadb.duckdb", "FROM language_pairs") == [{"remark": "a name that icadb took later"}]
    assert (old / "icadb.json").read_bytes() == manifest


def test_it_opens_on_a_read_only_disk(old, tmp_path, monkeypatch):
    def refuse(*arguments, **options):  # root ignores permissions, and every write begins with a lock
        raise OSError(errno.EROFS, "Read-only file system")

    before = contents(old)
    with monkeypatch.context() as patch:
        patch.setattr(filelock.FileLock, "acquire", refuse)
        assert_as_released(old)
        assert Warehouse(old).sql("SELECT count(effect) + (SELECT count(*) FROM word_links) FROM axes").item() == 0
        assert reports.write_report(old, tmp_path / "report.html").exists()
    assert contents(old) == before


def test_repeating_ica_adds_the_measures_and_leaves_the_axes(old):
    files = contents(old / "parquet" / "scores") | contents(old / "parquet" / "axis_vectors")
    validated = Warehouse(old).sql("SELECT axis, stability, heldout_skew FROM axes WHERE layer = 2 ORDER BY axis")
    warehouse = ica(old)
    assert_as_released(old, FIT_ITSELF)
    assert all(path.read_bytes() == data for path, data in files.items() if path.name != "zero-rows.parquet")
    assert warehouse.sql("SELECT count(stability), count(spelling_share) FROM axes").row(0) == (48, 48)
    assert warehouse.sql("SELECT axis, stability, heldout_skew FROM axes WHERE layer = 2 ORDER BY 1").equals(validated)
    assert json.loads((old / "icadb.json").read_text())["format"] == 2


def test_a_refit_drops_what_was_derived_from_the_old_fit(old):
    warehouse = ica(old, layers=2, seed=1, overwrite=True)
    assert warehouse.sql("SELECT count(heldout_skew) FROM axes").item() == 0
    assert warehouse.sql("SELECT layer, count(*) FROM axis_links GROUP BY 1 ORDER BY 1").rows() == [(1, 16), (2, 16)]
    assert len(queries.axes(warehouse)) == 48  # old and new files side by side


def test_the_views_follow_although_a_shell_was_open(old):
    count = "SELECT count(*) FROM scores JOIN axes USING (layer, axis);"
    with open_shell(old / "icadb.duckdb") as session:
        print(count, file=session.stdin)
        before = session.stdout.readline()
        ica(old, layers=1)
        ica(old, fit="pca", solver="pca")
        assert session.communicate(count)[0] == before
    queries.info(old)
    assert shell_rows(old / "icadb.duckdb", "SELECT fit FROM fits") == [{"fit": "main"}, {"fit": "pca"}]
    assert shell_rows(old / "icadb.duckdb", MINE) == [{"remark": "kept"}]


@pytest.mark.parametrize(
    ("target", "at"), [("zero-rows.parquet", 9), ("icadb-views.txt", 1), ("icadb.json", 1), ("icadb.json", 3)]
)
def test_a_kill_during_the_upgrade_loses_nothing(old, target, at):
    run_doomed(["ica", "-w", old], signal.SIGKILL, target, at)
    assert_as_released(old, FIT_ITSELF)
    assert ica(old).sql("SELECT count(stability), count(spelling_share) FROM axes").row(0) == (48, 48)
    assert_as_released(old, FIT_ITSELF)
