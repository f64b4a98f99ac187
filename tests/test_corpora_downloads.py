"""FLORES from a server on loopback, and Hugging Face data sets from local folders."""

import hashlib
import json
import shutil
import threading
from collections.abc import Iterator
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

import pytest

from icadb.common.errors import InputError
from icadb.common.text import Sentence
from icadb.ingest.corpora import flores, read_corpus

CODES = ["eng_Latn", "fra_Latn", "deu_Latn", "rus_Cyrl", "jpn_Jpan", "zho_Hant", "bak_Cyrl"]


@pytest.fixture
def archive(tmp_path: Path) -> Path:
    for split, size in (("dev", 997), ("devtest", 1012)):
        folder = tmp_path / "unpacked" / "flores200_dataset" / split
        folder.mkdir(parents=True)
        for code in CODES:
            (folder / f"{code}.{split}").write_text("".join(f"{code} {split} {n}\n" for n in range(size)))
    return Path(shutil.make_archive(str(tmp_path / "copy"), "gztar", tmp_path / "unpacked"))


@pytest.fixture
def cache(archive: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """An empty cache, with `archive` served in place of the official one."""
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(flores, "URL", f"http://127.0.0.1:{server.server_port}/{archive.name}")
        monkeypatch.setattr(flores, "SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
        monkeypatch.setenv("ICADB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "cache"
        server.shutdown()


def test_default_is_the_papers_setting(archive: Path, cache: Path) -> None:
    corpus = read_corpus([])
    assert (corpus.name, corpus.langs, corpus.parallel) == ("flores200", ["de", "en", "fr", "ja", "ru"], True)
    assert len(corpus.sentences) == 5 * 1024
    assert corpus.sentences[996:998] == [
        Sentence("de", 997, "deu_Latn dev 996"),
        Sentence("de", 998, "deu_Latn devtest 0"),
    ]
    for local in (archive, archive.parent / "unpacked", archive.parent / "unpacked" / "flores200_dataset"):
        assert read_corpus([local]).digest() == corpus.digest()
    assert len(read_corpus([archive], langs=["zh-TW"], sentences=5000).sentences) == 2009


def test_bashkir_is_no_backup(archive: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert read_corpus([archive], langs=["ba"]).sentences[0] == Sentence("ba", 1, "bak_Cyrl dev 0")
    assert not capsys.readouterr().err


def test_cache_is_repaired_and_then_reused(archive: Path, cache: Path) -> None:
    cache.mkdir()
    (cache / "flores200_dataset.tar.gz").write_bytes(b"cut short")
    downloaded = read_corpus(["flores200"])
    archive.unlink()
    assert read_corpus(["flores200"]) == downloaded


def test_failed_download_says_why_and_leaves_nothing(archive: Path, cache: Path) -> None:
    archive.write_bytes(b"<html>Please log in to this network</html>")
    with pytest.raises(InputError, match=r"checksum is wrong.*icadb ingest flores200_dataset\.tar\.gz"):
        read_corpus([])
    archive.unlink()
    with pytest.raises(InputError, match="not found"):
        read_corpus([])
    assert not list(cache.iterdir())


@pytest.fixture
def datasets(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Any:
    import datasets
    import huggingface_hub.constants

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hf-cache")
    return datasets


def test_data_set_with_translation_column(datasets: Any, tmp_path: Path) -> None:
    rows = datasets.Dataset.from_list([{"id": "0", "translation": {"en": "Hello", "de": "Hallo"}}])
    datasets.DatasetDict(train=rows).save_to_disk(tmp_path / "books")
    corpus = read_corpus([f"hf:{tmp_path / 'books'}"])
    assert corpus.sentences == [Sentence("de", 1, "Hallo"), Sentence("en", 1, "Hello")]
    assert (corpus.name, corpus.parallel) == ("hf:books", True)


def test_data_set_like_opus_100(datasets: Any, tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    datasets.Dataset.from_list([{"translation": {"en": "Hello", "sh": "Zdravo"}}]).save_to_disk(tmp_path / "opus")
    assert read_corpus([f"hf:{tmp_path / 'opus'}"]).langs == ["en", "sr-Latn"]
    assert "Skipping" not in capsys.readouterr().err


def test_data_set_like_flores_plus(datasets: Any, tmp_path: Path) -> None:
    folder, configs = tmp_path / "plus", []
    folder.mkdir()
    for code in ("eng_Latn", "cmn_Hant"):
        files = [{"split": split, "path": f"{code}-{split}.jsonl"} for split in ("dev", "devtest")]
        configs.append({"config_name": code, "data_files": files})
        for file in files:
            row = {"id": 0, "iso_639_3": code[:3], "iso_15924": code[4:], "text": file["split"], "url": "x"}
            (folder / file["path"]).write_text(json.dumps(row))
    (folder / "README.md").write_text(f"---\nconfigs: {json.dumps(configs)}\n---\n")

    both = read_corpus([f"hf:{folder}:eng_Latn,cmn_Hant"])
    assert both.sentences[2:] == [Sentence("zh-Hant", 1, "dev"), Sentence("zh-Hant", 2, "devtest")]
    assert both.parallel
    assert read_corpus([f"hf:{folder}:eng_Latn:devtest"]).sentences == [Sentence("en", 1, "devtest")]
    with pytest.raises(InputError, match=r"eng_Latn.*hf:NAME:CONFIG:SPLIT"):
        read_corpus([f"hf:{folder}"])


def test_gated_data_set_says_how_to_log_in(datasets: Any, monkeypatch: pytest.MonkeyPatch) -> None:
    def refuse(*args: object, **options: object) -> None:
        raise datasets.exceptions.DatasetNotFoundError("Dataset 'a/b' is a gated dataset on the Hub.")

    monkeypatch.setattr(datasets, "load_dataset", refuse)
    with pytest.raises(InputError, match="hf auth login"):
        read_corpus(["hf:a/b"])
