"""What the report's file holds. test_report_browser.py tests how it behaves."""

import base64
import gzip
import json
import re
import subprocess
import sys

import pytest
from planted import planted_warehouse

from icadb import queries, reports
from icadb.common.errors import InputError, WarehouseError
from icadb.reports import explorer_data
from icadb.warehouse import Warehouse


def unpacked(path, name):
    packed = re.search(rf'id="packed-{name}">(.*?)</script>', path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def everything_in(path):
    packed = [unpacked(path, name) for name in ("data", "charts")]
    return path.read_text(encoding="utf-8") + json.dumps(packed, ensure_ascii=False)


def data_of(store, sentences):
    return explorer_data.explorer_data(store, queries.axes(store), sentences)


def marked_words(data):
    """For each example, its word and what its offset points at."""
    columns = data["lists"]["examples"]["columns"]
    words = [data["vocabulary"]["word"][entry] for entry in columns["entry"]]
    places = zip(words, columns["passage"], columns["start"], strict=True)
    return words, [data["passages"][passage][start : start + len(word)] for word, passage, start in places]


@pytest.fixture(scope="module")
def report(fitted, tmp_path_factory):
    return reports.write_report(fitted, tmp_path_factory.mktemp("report") / "report.html")


def test_each_axis_has_its_own_top_words(fitted, report):
    data = unpacked(report, "data")
    top = data["lists"]["topWords"]
    words = [data["vocabulary"]["word"][entry] for entry in top["columns"]["entry"]]
    found = [words[start:end] for start, end in zip(top["starts"], top["starts"][1:], strict=False)]
    stored = fitted.sql(
        "SELECT layer, axis, list(word ORDER BY rank) AS words FROM top_words GROUP BY ALL ORDER BY ALL"
    )
    assert list(zip(data["axes"]["layer"], data["axes"]["axis"], found, strict=True)) == stored.rows()


def test_without_sentences_nothing_tells_which_words_stood_together(fitted, report, tmp_path, icadb):
    bare = tmp_path / "bare.html"
    assert icadb("report", "-w", fitted.layout.root, "--no-sentences", "--out", bare).exit_code == 0
    openings = {" ".join(text.split()[:2]) for text in fitted.sql("SELECT text FROM sentences LIMIT 100")["text"]}
    whole, left = everything_in(report), everything_in(bare)
    assert any(opening in whole for opening in openings)
    assert not any(opening in left for opening in openings)
    data = unpacked(bare, "data")
    columns = {column for rows in data["lists"].values() for column in rows["columns"]}
    of_words = {"entry", "other_entry", "value", "quantile", "count", "direction", "neighbour"}
    assert columns - set(data["lists"]["effects"]["columns"]) == of_words
    assert data["vocabulary"]["word"] == sorted(data["vocabulary"]["word"])
    assert not re.search(r'"(word_id|sentence_id|char_start)":', left)


def test_no_local_path_is_in_the_file(writable, tmp_path):
    manifest = json.loads(writable.layout.manifest.read_text())
    manifest["current"]["provenance"].update(model=str(tmp_path / "private-folder" / "my-model"), model_is_local=True)
    writable.layout.manifest.write_text(json.dumps(manifest))
    text = everything_in(reports.write_report(writable, tmp_path / "report.html"))
    assert "my-model" in text
    assert "private-folder" not in text and tmp_path.name not in text


def test_long_sentences_become_passages_around_the_word(tmp_path):
    store = planted_warehouse(tmp_path, layers=(1,), n_lines=100, decorate=lambda word: word + "𠮷" * 60)
    data = data_of(store, sentences=True)
    words, marked = marked_words(data)
    assert words == marked
    assert max(map(len, data["passages"])) <= 322
    assert all("…" in (passage[0], passage[-1]) for passage in data["passages"])


def test_too_much_text_means_fewer_examples_for_every_axis(fitted, report, monkeypatch):
    def text_bytes(data):
        return sum(len(passage.encode()) for passage in data["passages"])

    budget = text_bytes(unpacked(report, "data")) * 2 // 3
    monkeypatch.setattr(explorer_data, "_TEXT_BYTES", budget)
    data = data_of(fitted, sentences=True)
    assert text_bytes(data) <= budget
    examples = data["lists"]["examples"]
    for start, end in zip(examples["starts"], examples["starts"][1:], strict=False):
        assert {1, 0.5} <= set(examples["columns"]["quantile"][start:end])
    words, marked = marked_words(data)
    assert words == marked


def test_the_data_grows_with_the_axes_and_not_with_the_corpus(fitted, report, tmp_path):
    def bytes_an_axis(store, path):  # of the data alone, since the scripts outweigh a small report's
        return len(re.search('id="packed-data">(.*?)<', path.read_text(encoding="utf-8"))[1]) / len(queries.axes(store))

    larger = planted_warehouse(tmp_path / "larger", n_lines=2000)
    small, large = (
        bytes_an_axis(fitted, report),
        bytes_an_axis(larger, reports.write_report(larger, tmp_path / "r.html")),
    )
    assert large < 1.5 * small and large < 2000  # at which the reference workload's 9,204 axes make 20 MB


def test_many_languages_get_fewer_words_each(fitted, monkeypatch):
    monkeypatch.setattr(explorer_data, "_LANGUAGE_WORDS_AN_AXIS", 3)
    data = data_of(fitted, sentences=False)
    words = data["lists"]["languageWords"]
    first = words["columns"]["entry"][: words["starts"][1]]
    assert sorted(data["vocabulary"]["lang"][entry] for entry in first) == ["en", "fr", "ru"]


def test_a_warehouse_of_tails_with_unlinked_layers_is_reported_with_cautions(writable, tmp_path, icadb):
    assert icadb("ica", "-w", writable.layout.root, "--scores", "tails", "--overwrite").exit_code == 0
    manifest = json.loads(writable.layout.manifest.read_text())
    manifest["current"]["parts"] = [part for part in manifest["current"]["parts"] if part["kind"] != "link"]
    writable.layout.manifest.write_text(json.dumps(manifest))
    path = reports.write_report(Warehouse(writable), tmp_path / "report.html")
    html = path.read_text(encoding="utf-8")
    assert "keep only the highest and lowest 1%" in html and "These layers are not linked" in html
    cells = unpacked(path, "charts")["heatmap"]["data"]["values"]
    assert {cell["scaled"] is None for cell in cells} == {True, False}


def test_mistakes_name_their_fix(fitted, tmp_path):
    with pytest.raises(WarehouseError, match="icadb ica"):
        reports.write_report(planted_warehouse(tmp_path / "unfitted", n_lines=20, fit=False), tmp_path / "r.html")
    with pytest.raises(InputError, match="folder that exists"):
        reports.write_report(fitted, tmp_path / "absent" / "report.html")


def test_importing_reports_leaves_torch_alone():
    code = "import sys, icadb.reports; sys.exit(bool({'torch', 'icadb.analysis', 'icadb.ingest'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
