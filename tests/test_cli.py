"""The commands as a user types them, on a tiny M2M100."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from tiny_models import sample_lines

from icadb.cli import main
from icadb.ingest import explain
from icadb.warehouse import Warehouse


@pytest.fixture(scope="module")
def demo(tiny, icadb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    result = icadb("demo", "-w", folder, "--out", folder / "report.html", "--model", tiny("m2m100").folder)
    assert result.exit_code == 0
    assert "<html" in (folder / "report.html").read_text(encoding="utf-8")
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_lookups_print_what_sql_has(demo, icadb):
    warehouse = Warehouse(demo)

    def rows(*arguments):
        return json.loads(icadb(*arguments, "-w", demo, "--format", "json").stdout)

    best = warehouse.sql("SELECT max(value) FROM scores WHERE layer = 2 AND axis = 3").item()
    assert rows("top", 2, 3)[0]["value"] == best
    means = "SELECT axis, avg(value) FROM scores WHERE lower(word) = 'bank' AND lang = 'en' AND layer = 1 GROUP BY 1"
    axis, mean = warehouse.sql(f"{means} ORDER BY 2 DESC").row(0)
    first = rows("word", "BANK", "--lang", "eng_Latn")[0]
    assert (first["layer"], first["axis"], first["mean_value"]) == (1, axis, pytest.approx(mean))
    assert {"layer": 2, "axis": 3}.items() <= next(row for row in rows("trace", 2, 3) if row["layer"] == 2).items()
    assert rows("sql", "SELECT count(*) AS n FROM sentences") == [{"n": 1200}]
    assert "fitted_layers      1-3" in icadb("info", "-w", demo).stdout
    assert "Spelling share" in icadb("report", "-w", demo).stdout
    assert "shared_axes" in icadb("compare", demo, demo).stdout


def test_tables_show_control_characters_as_text_and_say_when_they_are_cut(demo, icadb):
    printed = icadb("sql", "SELECT chr(27) || '[2J' AS text FROM range(2000)", "-w", demo).stdout
    assert "\x1b" not in printed and printed.count("\\x1b[2J") == 1000
    assert "only the first 1,000 rows" in printed


def test_shell_is_the_real_duckdb_with_the_macros(demo):
    command = [sys.executable, "-m", "icadb.cli", "shell", "-w", demo, "-json", "-c", "FROM axis_top(1, 1, n := 4)"]
    assert [row["rank"] for row in json.loads(subprocess.check_output(command))] == [1, 2, 3, 4]


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_explain_gives_a_corpus_sentence_its_stored_scores(demo, lang):
    text = sample_lines(lang)[30]
    stored = Warehouse(demo).sql(
        "SELECT position, word, layer, axis, value FROM scores JOIN words USING (word_id, word) "
        "WHERE sentence = $text ORDER BY position, layer, axis",
        text=text,
    )
    for typed in (text, text + " "):  # the second is not found in the corpus, so it is split afresh
        found = explain(demo, typed, lang.upper(), n=None).sort("position", "layer", "axis")
        assert found.select("position", "word", "layer", "axis").rows() == stored.drop("value").rows()
        np.testing.assert_allclose(found["value"], stored["value"], atol=5e-3, rtol=1e-3)


def test_explain_finds_a_moved_model_and_refuses_another(demo, icadb, tiny, tmp_path):
    command = ["explain", "A river bank.", "--lang", "en", "--word", "bank", "-n", 1, "-w", demo, "--model"]
    moved = shutil.copytree(tiny("m2m100").folder, tmp_path / "moved")
    assert [row["layer"] for row in json.loads(icadb(*command, moved, "--format", "json").stdout)] == [1, 2, 3]
    assert "is not the model that was ingested" in icadb(*command, tiny("bert").folder).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ingest no-such-file.txt --model MODEL --overwrite", "no-such-file.txt"),
        ("ingest sample --model ./no-such-model --overwrite", "does not exist"),
        ("ingest sample --model MODEL --langs en,qq --overwrite", "qq"),
        ("ingest eu=TEXT --model MODEL --overwrite", "no language token for 'eu'. Leave that language out"),
        ("ingest sample --model MODEL --layers 0-12 --overwrite", "the model has layers 0-3"),
        ("ingest sample --model MODEL --layers 1 --device abacus --overwrite", "--device cpu"),
        ("ingest sample --model MODEL --layers 1 --memory-limit 10MB --overwrite", "Raise --memory-limit"),
        ("ingest sample --model MODEL --layers 1", "--overwrite"),
        ("ica --layers 4", "out of range"),
        ("ica --layers one", "1-12, 1,6,12 or all"),
        ("ica --seed 1", "seed=0"),
        ("ica --components 32 --layers 3 --overwrite", "rank 31"),
        ("ica --memory-limit lots", "3GB"),
        ("validate --layers 0", "out of range"),
        ("top 0 1", "not fitted"),
        ("top 1 999", "no axis 999"),
        ("word zzzz", "not in the corpus"),
        ("word bank --lang th", "de, en, fr, ja, ru"),
        ("sql SELEKT", "SELEKT"),
        ("label 1 999 x", "no axis 999"),
        ("report --out no-such-folder/report.html", "folder that exists"),
        ("explain ... --lang en", "no word"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(demo, icadb, tiny, tmp_path, arguments, message):
    (tmp_path / "text.txt").write_text("Kaixo mundua\n")
    arguments = arguments.replace("MODEL", str(tiny("m2m100").folder)).replace("TEXT", str(tmp_path / "text.txt"))
    before = contents(demo)
    result = icadb(*arguments.split(), "-w", demo)
    assert result.exit_code == 1 and result.stdout == ""
    assert message in result.stderr.partition("Error: ")[2]
    assert contents(demo) == before


@pytest.mark.parametrize("command", ["ica", "validate", "info", "report", "shell"])
def test_commands_before_ingest_say_so_and_make_no_folder(icadb, tmp_path, command):
    assert "Run `icadb ingest` first" in icadb(command, "-w", tmp_path / "none").stderr
    assert not (tmp_path / "none").exists()


def test_word_finds_what_the_pages_search_finds(demo, icadb):
    def axes_of(word):
        return icadb("word", word, "-w", demo, "--format", "csv").stdout

    written = Warehouse(demo).sql("SELECT DISTINCT word FROM words ORDER BY 1")["word"]
    with_yo = next(word for word in written if "ё" in word)
    elided = next(word for word in written if "'" in word or "’" in word)
    assert axes_of(with_yo) == axes_of(with_yo.replace("ё", "е").upper()) != ""
    assert axes_of(elided.replace("’", "'")) == axes_of(elided.replace("'", "’")) != ""
    assert axes_of("ｂａｎｋ") == axes_of("bank") != ""
    assert axes_of("銀行員") == axes_of("銀行") != ""
    assert "not in the corpus" in icadb("word", "bankxy", "-w", demo).stderr


def test_redirected_output_is_utf8_in_any_code_page(demo):
    command = [sys.executable, "-m", "icadb.cli", "sql", "SELECT '銀行' AS word", "-w", demo]
    assert "銀行" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode()


def test_ctrl_c_ends_a_query_without_a_traceback(demo, icadb):
    # DuckDB may finish a task before it looks for the signal, so the query is long but not endless.
    query = "SELECT sum(hash(a.range + b.range)) FROM range(200000) AS a, range(2000) AS b"
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    ctrl_c = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    ctrl_c.start()
    result = icadb("sql", query, "-w", demo)
    ctrl_c.cancel()
    signal.signal(signal.SIGINT, previous)
    assert result.exit_code == 1 and "Aborted" in result.stderr


def test_a_full_gpu_and_a_user_without_a_name_get_no_traceback(demo, icadb, monkeypatch):
    monkeypatch.setattr("getpass.getuser", Mock(side_effect=KeyError("uid not found")))
    monkeypatch.setattr("icadb.analysis.job.Job.load", Mock(side_effect=torch.OutOfMemoryError("CUDA")))
    assert "--device cpu" in icadb("ica", "--fit", "other", "-w", demo).stderr


def test_import_icadb_is_enough_to_find_the_functions():
    script = (
        "import icadb; icadb.Warehouse, icadb.Lens, icadb.queries.top, icadb.reports.write_report; print(dir(icadb))"
    )
    assert "interventions" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_every_command_and_option_has_help():
    for command in main.commands.values():
        assert command.help
        assert all(parameter.help for parameter in command.params if parameter.param_type_name == "option")


def test_help_imports_nothing_heavy():
    script = "import sys, icadb.cli; print({'numpy', 'duckdb', 'polars', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
