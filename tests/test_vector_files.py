"""Word vectors made elsewhere, in each format and as people save them."""

import gzip

import numpy as np
import polars as pl
import pytest

from icadb.common.errors import InputError, WarehouseError
from icadb.common.model_identity import same_model
from icadb.ingest import explain, ingest, vector_files
from icadb.ingest.vector_files import read_vectors
from icadb.queries import embedding_matrix
from icadb.warehouse import Warehouse

WORDS = ["1", "the", "#", '"', "NA", "nan", "\u00a0", "New York", ". . .", "銀行", "The", "0.5"]
MATRIX = np.random.default_rng(0).standard_normal((len(WORDS), 4)).astype(np.float32)
LINES = [" ".join([word, *map(str, row)]) for word, row in zip(WORDS, MATRIX, strict=True)]
TEXT = "\n".join(LINES)
TEXT_FILES = {
    "fasttext.vec": "\n".join(["12 4", *(f"{line} " for line in LINES), ""]).encode(),
    "glove.txt": TEXT.encode(),
    "windows.txt": f"12 4\n\n{TEXT}\n\n".replace("\n", "\r\n").encode("utf-16"),
    "pandas.tsv": f"\t0\t1\t2\t3\n{TEXT}".replace(" ", "\t").encode(),
    "cut.vec.gz": gzip.compress(f"2000000 4\n{TEXT}".encode()),
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(vector_files, "_ROWS_A_BLOCK", 5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    for name, content in TEXT_FILES.items():
        (folder / name).write_bytes(content)
    np.save(folder / "array.npy", np.asfortranarray(MATRIX, np.float64))
    (folder / "array.txt").write_text("\n".join([*WORDS, "", ""]), encoding="utf-8")
    pl.DataFrame({"vector": MATRIX, "note": "x", "Word": WORDS, "count": 0.5}).write_parquet(folder / "lists.parquet")
    pl.DataFrame(MATRIX).with_columns(name=pl.Series(WORDS), rank=1).write_parquet(folder / "wide.parquet")
    return folder


@pytest.mark.parametrize("limit", [None, 7])
@pytest.mark.parametrize("name", [*TEXT_FILES, "array.npy", "lists.parquet", "wide.parquet"])
def test_every_format_gives_the_same_words_and_vectors(folder, name, limit):
    blocks = list(read_vectors(folder / name, limit, None))
    assert [word for block in blocks for word in block.words] == WORDS[:limit]
    np.testing.assert_array_equal(np.vstack([block.vectors for block in blocks]), MATRIX[:limit])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vec", "2 3\na 1 2 3\nb 1 2", "line 3: 'b 1 2' is not a word and 3 numbers"),
        ("a.vec", "a 0.1 0.2\nb 0.1 0.2 0.3", "line 2"),
        ("a.vec", "2 3\na 0.1 0.2 0.3 0.4", "line 2"),
        ("a.vec", "a 0.1 0.2\nb", "line 2"),
        ("a.vec", "a 0.1 NA 0.3 0.4\nb 0.1 0.2 0.3 0.4", "line 1"),
        ("a.txt", "0.1 0.2 0.3\n0.4 0.5 0.6", "numbers where its words should be"),
        ("a.vec", "a 0,1 0,2", "decimal points"),
        ("a.vec", "a 1 2\nb nan 2", "'b' is not finite"),
        ("a.vec", "\n", "holds no vectors"),
        ("a.bin", "", "save_word2vec_format"),
        ("a.npy", "text", "not a whole .npy"),
        ("a.parquet", "text", "not a readable Parquet"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_stored(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        ingest(tmp_path / "w", vectors=tmp_path / name)
    assert not (tmp_path / "w").exists()


def test_an_array_needs_as_many_words_as_rows(tmp_path):
    np.save(tmp_path / "a.npy", MATRIX)
    with pytest.raises(InputError, match="no word list"):
        ingest(tmp_path / "w", vectors=tmp_path / "a.npy")
    (tmp_path / "a.vocab").write_text("\n".join(["word", *WORDS]), encoding="utf-8")
    with pytest.raises(InputError, match="13 words"):
        ingest(tmp_path / "w", vectors=tmp_path / "a.npy", words=3)


def test_each_word_keeps_its_vector_language_and_rank(folder, tmp_path, capsys):
    files = [f"English={folder / 'fasttext.vec'}", f"de={folder / 'array.npy'}"]
    warehouse = ingest(tmp_path / "w", vectors=files, words=11)
    words = warehouse.sql("FROM words JOIN sentences USING (sentence_id, lang) ORDER BY sentence_id")
    ranked = [(lang, rank, word) for lang in ("en", "de") for rank, word in enumerate(WORDS[:11], 1)]
    assert words.select("lang", "line", "word").rows() == ranked
    np.testing.assert_array_equal(embedding_matrix(warehouse, 1)[words["word_id"]], np.vstack([MATRIX[:11]] * 2))
    ingest(tmp_path / "w", vectors=files, words=11)
    assert "already stored" in capsys.readouterr().err
    with pytest.raises(WarehouseError, match="--overwrite"):
        ingest(tmp_path / "w", vectors=files)
    assert same_model(warehouse.provenance, ingest(tmp_path / "all", vectors=folder / "glove.txt").provenance)


def test_a_tables_other_text_columns_become_features(tmp_path):
    columns = {"word": ["a", "b", "c"], "pos": ["noun", None, None], "topic": ["x|y", "food", ""], "v": MATRIX[:3]}
    pl.DataFrame(columns).write_parquet(tmp_path / "a.parquet")
    feats = ingest(tmp_path / "w", vectors=tmp_path / "a.parquet").sql("SELECT feats FROM words ORDER BY word")["feats"]
    assert feats.to_list() == ["pos=noun|topic=x/y", "topic=food", None]


def test_options_that_do_not_go_together_are_refused(folder, tmp_path):
    file = folder / "glove.txt"
    for options, message in [
        ({"vectors": [file, file]}, "a language of its own"),
        ({"vectors": file, "corpus": file}, "--vectors before each file"),
        ({"vectors": file, "memory_limit": "1MB"}, "Keep fewer with --words"),
        ({"words": 5}, "goes with --vectors"),
    ]:
        with pytest.raises(InputError, match=message):
            ingest(tmp_path / "w", **options)


def test_planted_vectors_go_through_to_a_report(icadb, tmp_path, monkeypatch):
    monkeypatch.undo()
    rng = np.random.default_rng(0)
    sources = rng.exponential(size=(3000, 5))
    np.save(tmp_path / "a.npy", sources @ rng.standard_normal((5, 5)))
    (tmp_path / "a.txt").write_text("\n".join(f"w{row}" for row in range(3000)))
    for command in (
        ["ingest", "--vectors", tmp_path / "a.npy"],
        ["ica"],
        ["report", "--out", tmp_path / "report.html"],
    ):
        assert icadb(*command, "-w", tmp_path / "w").exit_code == 0
    store = Warehouse(tmp_path / "w")
    first = store.sql("SELECT word FROM top_words WHERE rank = 1")["word"]
    assert set(first) == {f"w{row}" for row in sources.argmax(axis=0)}
    with pytest.raises(WarehouseError, match="no model to run"):
        explain(store, "w1", "en")
