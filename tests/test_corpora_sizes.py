"""Memory follows the lines kept, and the default memory limit follows a control group's cap."""

import json
import shutil
import tracemalloc

import polars as pl
import pytest

from icadb.common import table_files
from icadb.common.sizes import control_group_caps
from icadb.ingest.corpora import read_corpus, reading

N_LINES = 6000


def text(lang, n):
    return f"{lang} {n} " + "wörd" * (100 + n % 50)


def each(template, langs=("en",)):
    return "".join(template.format(lang=lang, n=n, text=text(lang, n)) for lang in langs for n in range(N_LINES))


FILES = {
    "en.txt": lambda: each("{text}\n"),
    "en.conllu": lambda: each("1\t{text}" + "\t_" * 8 + "\n\n"),
    "wide.csv": lambda: "en,id\r\n" + each('"{text}",{n}\r\n'),
    "a.en-de.tsv": lambda: each("{text}\tJa {n}\n"),
    "quoted.tsv": lambda: "en\tid\n" + each('"{text}"\t"two\nlines"\n'),
    "long.tsv": lambda: "id\tlang\ttext\n" + each("{n}\t{lang}\t{text}\n", ["de", "en"]),
    "long.jsonl": lambda: each('{{"lang": "{lang}", "text": "{text}"}}\n', ["de", "en"]),
    "one-line.json": lambda: json.dumps([{"en": text("en", n)} for n in range(N_LINES)]),
    "a.tmx": lambda: "<tmx>" + each('<tu><tuv xml:lang="en"><seg>{text}</seg></tuv></tu>') + "</tmx>",
}


@pytest.fixture
def small_reads(monkeypatch):
    monkeypatch.setattr(reading, "_LINES_READ_AHEAD", 21)
    monkeypatch.setattr(table_files, "_CHUNK_BYTES", 4001)  # odd, so that chunks cut records and characters


def first_lines_and_peak(path):
    read_corpus([path], sentences=3)  # imports and language tables are not the file's cost
    tracemalloc.start()
    try:
        corpus = read_corpus([path], sentences=3)
        return [s.text for s in corpus.sentences if s.lang == "en"], tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", FILES)
def test_first_lines_of_a_large_file(tmp_path, small_reads, name):
    (tmp_path / name).write_bytes(FILES[name]().encode())
    first, peak = first_lines_and_peak(tmp_path / name)
    assert first == [text("en", n) for n in range(3)]
    assert peak < (tmp_path / name).stat().st_size / 4
    whole = read_corpus([tmp_path / name], langs=["en"]).sentences
    assert [sentence.text for sentence in whole] == [text("en", n) for n in range(N_LINES)]


@pytest.mark.parametrize("kind", ["zip", "gztar", "parquet"])
def test_first_lines_of_a_large_archive(tmp_path, small_reads, kind):
    (tmp_path / "en.txt").write_bytes(FILES["en.txt"]().encode())
    if kind == "parquet":
        pl.DataFrame({"en": FILES["en.txt"]().splitlines() * 10}).write_parquet(path := tmp_path / "a.parquet")
    else:
        path = shutil.make_archive(tmp_path / "a", kind, tmp_path, "en.txt")
    first, peak = first_lines_and_peak(path)
    assert first == [text("en", n) for n in range(3)]
    assert peak < (tmp_path / "en.txt").stat().st_size / 2


def test_ids_pair_the_first_lines_of_a_shuffled_table(tmp_path, small_reads):
    rows = [f"{n},de,de {n}" for n in range(100)] + [f"{n},en,en {n}" for n in reversed(range(100))]
    (tmp_path / "a.csv").write_text("\n".join(["id,lang,text", *rows]))
    corpus = read_corpus([tmp_path / "a.csv"], sentences=2)
    assert [sentence.text for sentence in corpus.sentences] == ["de 0", "de 1", "en 0", "en 1"]
    assert corpus.parallel_reason == "all 2 languages have 23 lines (of the first 23 in each file)"


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/slurm/job\n", {"slurm/memory.max": "3000\n", "slurm/job/memory.max": "max\n"}),
        ("5:cpu,cpuacct:/x\n4:memory:/slurm/job\n0::/\n", {"memory/slurm/job/memory.limit_in_bytes": "3000\n"}),
        ("4:memory:/docker/abc\n", {"memory/memory.limit_in_bytes": "3000\n"}),  # a container sees only its own group
    ],
)
def test_control_group_caps(tmp_path, membership, files):
    assert control_group_caps(membership, tmp_path) == []
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert control_group_caps(membership, tmp_path) == [3000]
