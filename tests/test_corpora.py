"""Sources, file names, the choice of languages and alignment."""

import bz2
import gzip
import lzma
import random
import shutil
from pathlib import Path
from typing import Any

import pytest

from icadb.common.errors import InputError
from icadb.common.text import MAX_SENTENCE_CHARS, Sentence
from icadb.ingest.corpora import read_corpus
from icadb.ingest.corpora.names import language_of_file


def write(folder: Path, files: dict[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def lines(*sources: Path | str, **options: Any) -> list[tuple[str, int, str]]:
    return [sentence[:3] for sentence in read_corpus(sources, **options).sentences]


def test_sample() -> None:
    corpus = read_corpus(["sample"])
    assert (corpus.name, corpus.langs, corpus.parallel) == ("sample", ["de", "en", "fr", "ja", "ru"], True)
    assert len(corpus.sentences) >= 5 * 200


@pytest.mark.parametrize(
    ("name", "lang"),
    [
        ("en.txt", "en"),
        ("corpus.DE", "de"),
        ("eng_Latn.dev", "en"),
        ("newstest2019-ref.zho-CN.txt", "zh"),
        ("newstest2019-src.eng.txt", "en"),
        ("train.de-en.de", "de"),
        ("it_pud-ud-test.conllu", "it"),
        ("my_corpus_pt_BR.txt", "pt-BR"),
        ("French.TXT", "fr"),
        ("wiki.ast.txt", "ast"),
        ("my_corpus.txt", None),
        ("src.dev.txt", None),
        ("de-fr.txt", None),
        ("Tatoeba.ast-en.ids", None),
        ("abc.txt", None),
        ("pairs.ber-eng.ber", "ber"),
        ("pairs.eng-ber.ber", "ber"),
        ("pairs.ber-eng.eng", "en"),
        ("pairs_avk-eng.src", None),
        ("ref.gsw-ZH.txt", None),
        ("news_gsw_ZH.txt", None),
        ("train.en.ast", None),
        ("law_de.txt", "de"),
        ("dev-de.txt", "de"),
        ("cs_pdt-ud-train.conllu", "cs"),
        ("news_pt-br.txt", "pt-BR"),
        ("bak_Cyrl.dev", "ba"),
        ("en.txt.bak", "en"),
        ("opus.en-sh.sh", "sr-Latn"),
        ("get.sh", None),
    ],
)
def test_language_of_file(name: str, lang: str | None) -> None:
    assert language_of_file(name) == lang


def test_folder_with_other_files(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    others = ["README.de.md", "LICENSE", ".en.txt", "get.sh", "notes.txt", "ids.tsv", "old/fr.txt"]
    write(tmp_path / "news", {"en.txt": "Hello\n", "de.txt.gz": gzip.compress(b"Hallo\n")})
    corpus = read_corpus([write(tmp_path / "news", dict.fromkeys(others, "x\n"))])
    assert corpus.sentences == [Sentence("de", 1, "Hallo"), Sentence("en", 1, "Hello")]
    assert (corpus.name, corpus.parallel) == ("news", True)
    notes = capsys.readouterr().err
    assert "ids.tsv, notes.txt" in notes and "old" in notes


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_archive(tmp_path: Path, kind: str) -> None:
    write(tmp_path / "in", {"news/en.txt": "Hello\n", "news/de.txt": "Hallo\n", "__MACOSX/fr.txt": "x"})
    archive = Path(shutil.make_archive(str(tmp_path / "news"), kind, tmp_path / "in"))
    assert lines(archive) == [("de", 1, "Hallo"), ("en", 1, "Hello")]
    archive.write_bytes(archive.read_bytes()[:100])
    with pytest.raises(InputError, match="damaged, cut short"):
        read_corpus([archive])


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_files(tmp_path: Path, suffix: str, module: Any) -> None:
    write(tmp_path, {f"de.txt.{suffix}": module.compress(b"Hallo\n"), f"a.csv.{suffix}": module.compress(b"en\nHi\n")})
    assert lines(tmp_path) == [("de", 1, "Hallo"), ("en", 1, "Hi")]


def test_both_sides_of_a_pair_are_read(tmp_path: Path) -> None:
    write(tmp_path, {"opus.en-sh.en": "Hello\n", "opus.en-sh.sh": "Zdravo\n", "get.sh": "echo\n"})
    assert lines(tmp_path) == [("en", 1, "Hello"), ("sr-Latn", 1, "Zdravo")]


def test_named_languages_and_several_sources(tmp_path: Path) -> None:
    write(tmp_path, {"a.txt": "Hello\n", "en.txt": "Hallo\n"})
    corpus = read_corpus([f"ENG={tmp_path / 'a.txt'}", f"ger={tmp_path / 'en.txt'}"])
    assert corpus.sentences == [Sentence("de", 1, "Hallo"), Sentence("en", 1, "Hello")]
    assert (corpus.name, corpus.parallel) == ("a.txt + en.txt", True)


def test_choice_of_languages(tmp_path: Path) -> None:
    write(tmp_path, {"pt-BR.txt": "trem\n", "pt-PT.txt": "comboio\n", "zh.txt": "火车\n", "ru.txt": b"\xff"})
    assert lines(tmp_path, langs=["por"]) == [("pt-BR", 1, "trem"), ("pt-PT", 1, "comboio")]
    assert lines(tmp_path, langs=["pt_pt"]) == [("pt-PT", 1, "comboio")]
    with pytest.raises(InputError, match=r"no text in zh-Hant.*pt-BR, pt-PT, ru, zh"):
        read_corpus([tmp_path], langs=["zho_Hant"])


def test_empty_lines_and_odd_separators_shift_nothing(tmp_path: Path) -> None:
    write(tmp_path, {"en.txt": "a\u2028b\x85c\fd\n\nthree\nfour\n\n\n", "de.txt": "eins\nzwei\ndrei\n\n"})
    assert lines(tmp_path, langs=["en"]) == [
        ("en", 1, "a\u2028b\x85c\fd"),
        ("en", 3, "three"),
        ("en", 4, "four"),
    ]
    assert read_corpus([tmp_path]).parallel_reason == "all 2 languages have 4 lines"
    assert [line[:2] for line in lines(tmp_path, sentences=2)] == [("de", 1), ("de", 2), ("en", 1)]


def test_a_stray_carriage_return_ends_no_line(tmp_path: Path) -> None:
    write(tmp_path, {"en.txt": "A hen.\rA red one.\nTwo ducks.\n", "fr.txt": "Une poule.\r\nDeux\rcanards.\r\n"})
    assert [text for *_, text in lines(tmp_path)] == ["A hen. A red one.", "Two ducks.", "Une poule.", "Deux canards."]


def test_files_of_one_language_are_joined_in_step(tmp_path: Path) -> None:
    write(tmp_path, {"2.en": "one\ntwo\n", "2.de": "eins\n\n", "10.en": "three\n", "10.de": "drei\n"})
    assert lines(tmp_path)[:2] == [("de", 1, "eins"), ("de", 3, "drei")]
    assert lines(tmp_path)[-1] == ("en", 3, "three")
    with pytest.raises(InputError, match="hold the same text"):
        read_corpus([tmp_path, tmp_path / "2.en"])


def test_parallel_is_judged_on_whole_files_and_can_be_overruled(tmp_path: Path) -> None:
    write(tmp_path, {"en.txt": "one\ntwo\nthree\n", "de.txt": "eins\nzwei\n"})
    corpus = read_corpus([tmp_path], sentences=1)
    assert (corpus.parallel, corpus.parallel_reason) == (False, "en has 3 lines and de has 2")
    assert read_corpus([tmp_path], parallel=True).parallel
    assert not read_corpus([tmp_path], langs=["en"]).parallel
    write(tmp_path, {"de.txt": "eins\nzwei\ndrei"})
    assert read_corpus([tmp_path]).parallel
    assert not read_corpus([tmp_path], parallel=False).parallel


def test_equal_counts_alone_are_not_parallel(tmp_path: Path) -> None:
    lengths = random.Random(0).choices(range(1, 30), k=200)
    write(tmp_path, {"en.txt": "".join("word " * n + "\n" for n in lengths)})
    for order, expected in ((lengths, True), (lengths[::-1], False)):
        write(tmp_path, {"de.txt": "".join("Wort " * (n + 1) + "\n" for n in order)})
        assert read_corpus([tmp_path]).parallel == expected


@pytest.mark.parametrize(("text", "encoding"), [("猫です", "shift_jis"), ("кошка", "windows-1251")])
def test_legacy_encoding_is_named_or_refused(tmp_path: Path, text: str, encoding: str) -> None:
    write(tmp_path, {"ja.txt": f"ok\r\n{text}\r\n".encode(encoding)})
    assert lines(tmp_path, encoding=encoding)[1] == ("ja", 2, text)
    with pytest.raises(InputError, match=r"ja\.txt, line 2: not valid UTF-8.*--encoding"):
        read_corpus([tmp_path])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("missing", {}, "no file or folder missing"),
        ("", {}, "is empty"),
        ("notes.txt", {}, "LANG=FILE"),
        ("xx=notes.txt", {}, "Unknown language 'xx'"),
        ("en=plain", {}, "takes a single file"),
        ("plain", {}, r"no file that names its language \(a\.txt\)"),
        ("de.txt", {}, "No de text in de.txt"),
        ("fr.txt", {}, "fr.txt, line 2: a sentence of 20,001 characters"),
        ("ru.txt", {}, "utf-16le"),
        ("en.txt", {"sentences": 0}, "at least 1"),
        ("en.txt", {"encoding": "klingon"}, "Unknown encoding"),
    ],
)
def test_mistakes(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, source: str, options: dict[str, Any], message: str
) -> None:
    write(tmp_path, {"notes.txt": "x", "plain/a.txt": "x", "en.txt": "x", "de.txt": "\n"})
    write(tmp_path, {"fr.txt": "a\n" + "a" * (MAX_SENTENCE_CHARS + 1), "ru.txt": "да\n".encode("utf-16le")})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        read_corpus([source], **options)
