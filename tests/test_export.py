"""An export is a small warehouse that holds no local path, and other tools' files give our scores."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from planted import planted_warehouse
from safetensors.numpy import load_file
from shell import shell_rows

from icadb import queries, reports
from icadb.analysis import apply, ica
from icadb.common.errors import IcadbError, InputError
from icadb.ingest import explain, ingest
from icadb.warehouse import Warehouse

COMMIT = "a" * 40


@pytest.fixture(scope="module")
def exported(fitted, tmp_path_factory):
    return Warehouse(queries.export_fit(fitted, tmp_path_factory.mktemp("exported")))


def test_an_export_answers_as_its_source_does(fitted, exported, tmp_path):
    for query in ("FROM axis_table()", "FROM axis_top(2, 1)", "FROM axis_trace(2, 1)", "FROM heatmap(2)"):
        assert exported.sql(query).equals(fitted.sql(query))
    assert shell_rows(exported.layout.catalog, "SELECT count(*) AS n FROM axes") == [{"n": 48}]
    assert exported.dataset.size < fitted.dataset.size / 4
    assert reports.write_report(exported, tmp_path / "report.html").exists()
    assert "UNFINISHED" not in str(queries.info(exported))
    assert queries.compare(exported, fitted).axes["correlation"].min() > 0.999


def test_what_needs_the_missing_data_says_so(exported):
    for ask in (
        lambda: exported.sql("SELECT avg(value) FROM scores"),
        lambda: queries.word(exported, queries.top(exported, 1, 1)["word"][0]),
        lambda: queries.score_matrix(exported, 1),
        lambda: queries.embedding_matrix(exported, 1),
        lambda: queries.compare(exported, exported),
        lambda: ica(exported),
        lambda: ingest(exported, "sample"),
    ):
        with pytest.raises(IcadbError, match="export"):
            ask()


def test_an_export_overwrites_nothing(fitted, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    for out in (tmp_path, tmp_path / "README.md"):
        with pytest.raises(InputError, match="overwrites nothing"):
            queries.export_fit(fitted, out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_without_sentences_the_text_cannot_be_put_together(fitted, tmp_path):
    bare = Warehouse(queries.export_fit(fitted, tmp_path / "bare", sentences=False))
    assert set(bare.sql("SELECT text FROM sentences")["text"]) == {""}
    places = "SELECT count(position) + count(char_start) + count(char_end), count(DISTINCT sentence_id) FROM words"
    assert bare.sql(places).row(0) == (0, 3) and bare.sql("FROM word_links").is_empty()
    assert queries.top(bare, 1, 1)["word"].equals(queries.top(fitted, 1, 1)["word"])
    assert reports.write_report(bare, tmp_path / "report.html").exists()


def test_a_named_fit_of_a_local_model_travels_with_its_labels_and_without_paths(tiny, icadb, tmp_path):
    model = tiny("bert").folder
    source = ica(ingest(tmp_path / "w", "sample", model=model, sentences=30, layers=1), fit="mine", components=4)
    queries.label(source, 1, 2, "second")
    assert icadb("export", tmp_path / "out", "-w", tmp_path / "w", "--fit", "mine").exit_code == 0
    for path in (tmp_path / "out").rglob("*"):
        assert path.is_dir() or str(tmp_path.parent).encode() not in path.read_bytes(), path
    assert "library_name" in (tmp_path / "out" / "README.md").read_text()
    queries.label(tmp_path / "out", 1, 1, "first")
    assert queries.labels(tmp_path / "out")["label"].to_list() == ["first", "second"]
    found, expected = (explain(w, "The bank", "en", model=model)["value"] for w in (tmp_path / "out", source))
    assert found.equals(expected)
    with pytest.raises(InputError, match="--model"):
        explain(tmp_path / "out", "The bank", "en")


def test_hf_name_reads_a_published_export(exported, tmp_path):
    root = exported.layout.root
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            listing = [{"type": "file", "path": name, "size": len(files[name]), "oid": COMMIT} for name in files]
            about = {"id": "lab/axes", "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
            body = files.get(path.partition(f"/resolve/{COMMIT}/")[2])
            body = json.dumps(listing if "/tree/" in path else about).encode() if body is None else body
            self.send_response(200 if "lab/axes" in path else 404)
            headers = {"Content-Length": len(body), "ETag": hashlib.sha1(body).hexdigest(), "X-Repo-Commit": COMMIT}
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *arguments):
            pass

    def run(*arguments):
        return subprocess.run([sys.executable, "-m", "icadb.cli", *arguments], env=env, capture_output=True, text=True)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        env |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
        try:
            assert queries.top(exported, 2, 1)["word"][0] in run("top", "2", "1", "-w", "hf:lab/axes").stdout
            assert "hf download" in run("label", "2", "1", "x", "-w", "hf:lab/axes").stderr
            assert "Cannot download hf:lab/other" in run("info", "-w", "hf:lab/other").stderr
        finally:
            server.shutdown()
    downloaded = next((tmp_path / "hub").glob("*/snapshots/*"))
    assert apply(planted_warehouse(tmp_path / "w", fit=False, n_lines=60), downloaded).fitted_layers == [1, 2, 3]


def test_other_tools_files_give_our_scores(fitted, tmp_path):
    vectors, scores = queries.embedding_matrix(fitted, 2), queries.score_matrix(fitted, 2)
    sae = load_file(queries.export_fit(fitted, tmp_path / "sae", format="saelens") / "layer-2/sae_weights.safetensors")
    features = np.maximum((vectors - sae["b_dec"]) @ sae["W_enc"] + sae["b_enc"], 0)
    np.testing.assert_allclose(features[:, :16] - features[:, 16:], scores, rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(features @ sae["W_dec"] + sae["b_dec"], vectors, atol=1e-3)

    folder = queries.export_fit(fitted, tmp_path / "ica", format="icalens")
    layers = json.loads((folder / "icalens.json").read_text())["layers"]
    assert list(layers) == ["0", "1"]  # its blocks count from 0, and it cannot read our last layer
    lens = load_file(folder / layers["1"]["file"])
    np.testing.assert_allclose((vectors - lens["center"]) @ lens["reading_matrix"].T, scores, rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(lens["reading_matrix"] @ lens["writing_matrix"], np.eye(16), atol=1e-3)
