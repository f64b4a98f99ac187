"""The views, from icadb and from the plain duckdb shell, wherever the folder lies and whatever befalls it."""

import json
import shutil
import subprocess
import sys

import duckdb
import numpy as np
import polars as pl
import pytest
from doomed import flip_bytes
from planted import planted_warehouse
from shell import open_shell, shell

from icadb import queries
from icadb.analysis import ica
from icadb.common.errors import InputError, WarehouseError
from icadb.warehouse import Warehouse
from icadb.warehouse.definitions import definitions, describe

TOP_TEN = "SELECT word, lang, sentence, value FROM scores WHERE layer = 2 AND axis = 1 ORDER BY value DESC, 1 LIMIT 10"


def data_file(warehouse, table):
    return max(path for path in (warehouse.layout.parquet / table).iterdir() if path.name != "zero-rows.parquet")


def test_scores_holds_every_word_on_every_axis_once(fitted):
    counts = fitted.sql("SELECT count(*), count(DISTINCT (layer, axis, word_id)) FROM scores").row(0)
    assert counts == (3 * 16 * 14400,) * 2
    per_axis = fitted.sql("SELECT min(scaled) AS low, max(scaled) AS high FROM scores GROUP BY layer, axis")
    assert set(per_axis["low"]) == {0} and set(per_axis["high"]) == {1}


def test_sql_numpy_and_polars_agree_with_the_stored_matrices(fitted):
    expected = fitted.snapshot().lens(2).scores(queries.embedding_matrix(fitted, 2))
    np.testing.assert_allclose(queries.score_matrix(fitted, 2), expected, rtol=1e-3, atol=1e-3)
    rows = fitted.sql("FROM scores WHERE layer = 2 ORDER BY word_id, axis")
    np.testing.assert_array_equal(rows["value"].to_numpy().reshape(-1, 16), queries.score_matrix(fitted, 2))
    assert queries.scan_scores(fitted).filter(layer=2).sort("word_id", "axis").collect().equals(rows)
    vector = fitted.sql("SELECT embedding FROM embeddings WHERE layer = 2 AND word_id = 77").item()
    np.testing.assert_array_equal(vector, queries.embedding_matrix(fitted, 2)[77])


def test_scores_past_the_first_tile_of_axes_and_of_words_are_read_back(tmp_path):
    warehouse = planted_warehouse(tmp_path, layers=(1,), noise=True, fit=False)
    ica(warehouse, solver="pca")
    expected = warehouse.lens(1).scores(queries.embedding_matrix(warehouse, 1))
    assert expected.shape[0] > 8192 and expected.shape[1] > 32
    stored = queries.score_matrix(warehouse, 1)
    np.testing.assert_allclose(stored, expected, rtol=2e-3, atol=5e-3)
    values = warehouse.sql("SELECT value FROM scores ORDER BY word_id, axis")["value"]
    np.testing.assert_array_equal(values.to_numpy().reshape(stored.shape), stored)
    highest = warehouse.sql("SELECT value FROM top_words WHERE rank = 1 ORDER BY axis")["value"]
    np.testing.assert_array_equal(highest, stored.max(0))


def test_every_view_and_column_is_described(fitted):
    with duckdb.connect(fitted.layout.catalog, read_only=True) as connection:
        rows = connection.sql("SELECT table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal").pl()
    assert rows["comment"].null_count() == 0
    assert {"scores", "words", "sentences", "embeddings", "axes", "top_words", "layers", "labels"} < set(rows[:, 0])
    for (view,), columns in rows.group_by("table_name"):
        assert list(describe(view)[1]) == columns["column_name"].to_list()
    assert all(describe(name)[0] for name in definitions())


def test_the_heatmap_takes_each_axiss_top_words_without_repeats(fitted):
    expected = []
    for axis in range(1, 17):
        fresh = [word for word in queries.top(fitted, 1, axis, 30)["word"] if word not in expected]
        expected += fresh[:5]
    cells = queries.heatmap(fitted, 1, n_axes=16)
    assert cells.filter(axis=1)["word"].to_list() == expected
    stored = queries.score_matrix(fitted, 1)
    assert cells["value"].to_list() == stored[cells["word_id"], cells["axis"] - 1].tolist()


@pytest.mark.parametrize("name", ["moved", "why?", "me@lab", "it's [a] *copy?", "lang=xx/axis=3/layer=9", "日本語"])
def test_the_shell_reads_a_moved_warehouse_from_elsewhere(writable, tmp_path, name):
    expected = writable.sql(TOP_TEN)
    moved = tmp_path / name
    moved.parent.mkdir(parents=True, exist_ok=True)
    writable.layout.root.rename(moved)
    for database, cwd in ((moved / "icadb.duckdb", "/"), ("icadb.duckdb", moved)):
        answer = pl.DataFrame(json.loads(shell(database, TOP_TEN, cwd).stdout))
        assert answer.drop("value").equals(expected.drop("value"))
    assert Warehouse(moved).sql(TOP_TEN).equals(expected)
    assert queries.score_matrix(moved, 1).shape == (14400, 16)


def test_ica_runs_beside_an_open_shell_which_sees_the_layer_and_keeps_its_tables(tmp_path):
    warehouse = planted_warehouse(tmp_path, fit=False)
    with open_shell(warehouse.layout.catalog) as session:
        print("CREATE TABLE mine AS SELECT 7 AS x; SELECT count(*) FROM scores;", file=session.stdin)
        assert session.stdout.readline() == "0\n"
        ica(warehouse, layers=1)
        assert session.communicate("SELECT count(*) FROM scores;")[0] == f"{16 * 14400}\n"
    assert json.loads(shell(warehouse.catalog_path(), "FROM mine").stdout) == [{"x": 7}]


def test_attached_views_never_read_another_warehouse(fitted, writable, tmp_path):
    other = planted_warehouse(tmp_path / "other", fit=False, n_lines=30)
    count = f"ATTACH '{other.layout.catalog}' AS other; SELECT count(*) AS n FROM other.words"
    assert "another folder" in shell(writable.layout.catalog, count).stderr
    assert "icadb_dir" in shell(":memory:", count).stderr
    named = shell(":memory:", f"SET VARIABLE icadb_dir = '{other.layout.root}'; {count}")
    assert json.loads(named.stdout) == [{"n": 30 * 12 * 3}]
    twin = f"ATTACH '{fitted.layout.catalog}' AS twin (READ_ONLY); SELECT count(*) FROM twin.words"
    assert "Two copies" in shell(writable.layout.catalog, twin).stderr


@pytest.mark.parametrize("table", ["scores", "embeddings", "axis_links"])
@pytest.mark.parametrize("damage", ["missing", "truncated"])
def test_a_damaged_file_is_named_and_never_read_as_fewer_rows(writable, table, damage):
    path = data_file(writable, table)
    path.write_bytes(path.read_bytes()[:-100])
    if damage == "missing":
        path.unlink()
    with pytest.raises(WarehouseError, match=path.name):
        writable.sql(f"SELECT count(*) FROM {table}")
    for where in ("", "WHERE layer = 3"):
        assert path.name in shell(writable.layout.catalog, f"SELECT count(*) FROM {table} {where}").stderr


def test_flipped_bytes_are_named_and_written_again(writable, fitted):
    path = data_file(writable, "scores")
    flip_bytes(path)
    with pytest.raises(WarehouseError, match=f"{path.name} is damaged"):
        queries.score_matrix(writable, 3)
    np.testing.assert_array_equal(queries.score_matrix(ica(writable), 3), queries.score_matrix(fitted, 3))


def test_a_manifest_that_points_outside_the_warehouse_is_refused(writable):
    manifest = writable.layout.manifest
    manifest.write_text(manifest.read_text().replace('"scores/', '"../../scores/'))
    with pytest.raises(WarehouseError, match="is damaged"):
        ica(writable, seed=1, overwrite=True)


def test_repeating_ica_mends_a_lost_file_and_a_lost_catalog(writable, fitted):
    data_file(writable, "scores").unlink()
    writable.layout.catalog.unlink()
    ica(writable)
    np.testing.assert_array_equal(queries.score_matrix(writable, 3), queries.score_matrix(fitted, 3))
    assert len(json.loads(shell(writable.layout.catalog, TOP_TEN).stdout)) == 10


def test_a_stray_copy_is_neither_counted_nor_removed(writable):
    stray = shutil.copy(data_file(writable, "scores"), writable.layout.parquet / "scores" / "my copy.parquet")
    ica(writable, layers=3, seed=1, overwrite=True)
    assert writable.sql("SELECT count(*) FROM scores").item() == 3 * 16 * 14400
    assert len(list(stray.parent.iterdir())) == 5  # three layers, the placeholder and the stray


def test_a_newer_format_is_refused(writable):
    writable.layout.manifest.write_text(writable.layout.manifest.read_text().replace('"format": 2', '"format": 3'))
    with pytest.raises(WarehouseError, match=r"format 3.*Upgrade"):
        Warehouse(writable.layout.root)


def test_tails_are_never_passed_off_as_all_scores(writable, fitted):
    ica(writable, layers=2, scores="tails", overwrite=True)
    kept = writable.sql("SELECT value FROM stored_scores WHERE layer = 2 AND axis = 1 ORDER BY value")["value"]
    everything = np.sort(queries.score_matrix(fitted, 2)[:, 0])
    np.testing.assert_allclose(kept, [*everything[:144], *everything[-144:]], atol=2e-5)
    assert writable.sql("FROM axes ORDER BY ALL").equals(fitted.sql("FROM axes ORDER BY ALL"))
    for ask in (
        lambda: writable.sql("SELECT count(*) FROM scores"),
        lambda: writable.sql("FROM scores WHERE layer = 2 AND axis = 1 AND word_id = 5"),
        lambda: queries.word(writable, queries.top(writable, 2, 1)["word"][0]),
        lambda: queries.score_matrix(writable, 2),
        lambda: queries.scan_scores(writable),
    ):
        with pytest.raises((InputError, WarehouseError), match="tails"):
            ask()
    assert "tails" in shell(writable.layout.catalog, "SELECT avg(value) FROM scores").stderr
    assert "highest and lowest 1%" in queries.finding(writable).cautions[-1]


def test_a_layer_left_on_disk_gives_the_same_fit(fitted, tmp_path, monkeypatch, capsys):
    from icadb.analysis.rows import Workspace

    warehouse = planted_warehouse(tmp_path, fit=False)
    with pytest.raises(InputError, match="Raise --memory-limit"):
        ica(warehouse, memory_limit="100MB")
    monkeypatch.setattr(Workspace, "within", lambda limit, working, device, scratch: Workspace(device, 0, scratch))
    ica(warehouse)
    assert "from disk" in capsys.readouterr().err
    for view in ("axes", "top_words", "layer_similarity"):
        assert warehouse.sql(f"FROM {view} ORDER BY ALL").equals(fitted.sql(f"FROM {view} ORDER BY ALL"))


def test_reading_never_imports_torch(fitted, tmp_path):
    script = """
import sys
from icadb import queries, reports
path = sys.argv[1]
queries.top(path, 1, 1), queries.score_matrix(path, 1), queries.compare(path, path), queries.scan_scores(path)
reports.write_report(path, sys.argv[2])
print("torch" in sys.modules)
"""
    arguments = [sys.executable, "-c", script, fitted.layout.root, tmp_path / "report.html"]
    assert subprocess.run(arguments, capture_output=True, text=True).stdout == "False\n"
