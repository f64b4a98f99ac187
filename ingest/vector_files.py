"""Reads word vectors that were made elsewhere: text files, .npy with a word list, and Parquet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from icadb.common.errors import InputError
from icadb.common.progress import note
from icadb.common.table_files import text_lines
from icadb.ingest.corpora.files import file_at
from icadb.lens.lens import Matrix

_ROWS_A_BLOCK = 4096
_WORD_LIST_SUFFIXES = (".txt", ".vocab", ".words")
_WORD_COLUMNS = ("word", "token", "term", "text", "key")
_BLANKS = re.compile(r"[ \t]+")  # a no-break space is part of a word
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_DECIMAL = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?")
_TEXT_FORMAT = "Each line must hold a word and then its numbers, parted by spaces or tabs, with decimal points."


class Block(NamedTuple):
    words: list[str]
    vectors: Matrix
    feats: list[str | None] | None = None  # from a table's label columns, written as CoNLL-U's: `pos=noun|topic=food`


def read_vectors(path: Path, limit: int | None, encoding: str | None) -> Iterator[Block]:
    """The file's first `limit` words (None: all), in order. The rest of the file is not read."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Give --vectors a file, or LANG=FILE.")
    suffix = file_at(path).suffix
    if suffix in (".bin", ".model", ".kv", ".npz", ".zip", ".pkl", ".pt"):
        raise InputError(
            f"icadb cannot read {suffix} files such as {path}. Give the vectors as text (fastText's .vec, or "
            "gensim's save_word2vec_format), as .npy with a word list, or as Parquet."
        )
    if suffix == ".npy":
        blocks = _npy_blocks(path, limit, encoding)
    elif suffix in (".parquet", ".pq"):
        blocks = _parquet_blocks(path, limit)
    else:
        blocks = _text_blocks(path, limit, encoding)
    n_words = 0
    for block in blocks:
        for row in np.flatnonzero(~np.isfinite(block.vectors).all(axis=1))[:1]:
            raise InputError(f"{path}: the vector of {block.words[row]!r} is not finite. Mend or remove it.")
        if "" in block.words:
            raise InputError(f"{path}: vector {n_words + block.words.index('') + 1:,} has no word. Name or remove it.")
        if not n_words and all(map(_DECIMAL.fullmatch, block.words)):
            raise InputError(f"{path} has numbers where its words should be. {_TEXT_FORMAT}")
        n_words += len(block.words)
        yield block
    if not n_words:
        raise InputError(f"{path} holds no vectors.")


def _text_blocks(path: Path, limit: int | None, encoding: str | None) -> Iterator[Block]:
    """fastText's and word2vec's files start with their counts of words and dimensions. GloVe's do not."""
    with file_at(path).open() as stream:
        lines = ((number, line.strip(" \t")) for number, line in enumerate(text_lines(stream, str(path), encoding), 1))
        rows: Iterator[tuple[int, str]] = (row for row in lines if row[1])
        first = next((row for row in rows if not _is_column_numbers(row[1])), None)
        if first is None:
            return
        if header := re.fullmatch(r"(\d{1,12})[ \t]+(\d{1,9})", first[1]):
            promised, dimension = int(header[1]), int(header[2])
        else:
            promised, dimension, rows = 0, _count_numbers(first[1]), chain([first], rows)
        if dimension < 2:
            raise InputError(f"{path}, line {first[0]}: {first[1][:40]!r} is not a word and its vector. {_TEXT_FORMAT}")
        rows, n_words = islice(rows, limit), 0
        while some := list(islice(rows, _ROWS_A_BLOCK)):
            n_words += len(some)
            yield _parsed(some, dimension, path)
    if n_words < min(promised, limit or promised):
        note(f"{path} has {n_words:,} words, though its first line says {promised:,}. It may be cut short.")


def _count_numbers(line: str) -> int:
    """How many of the fields at the line's end are numbers. The first field is the word, even if it is `1`."""
    fields = _BLANKS.split(line)[:0:-1]
    return next((count for count, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))


def _is_column_numbers(line: str) -> bool:
    """The header that pandas writes above numbered columns."""
    fields = _BLANKS.split(line)
    numbers = fields if fields[0] == "0" else fields[1:]
    return len(numbers) > 2 and numbers == [str(number) for number in range(len(numbers))]


def _parsed(rows: list[tuple[int, str]], dimension: int, path: Path) -> Block:
    pairs = [(*_BLANKS.split(line, maxsplit=1), "") for _, line in rows]
    try:
        if all(pair[1] for pair in pairs):
            vectors = np.loadtxt([pair[1] for pair in pairs], np.float32, comments=None, ndmin=2)
            if vectors.shape[1] == dimension:
                return Block([pair[0] for pair in pairs], vectors)
    except ValueError:
        pass  # a phrase or a mistake: go through the lines one by one
    words, numbers = zip(*(_parsed_line(*row, dimension, path) for row in rows), strict=True)
    return Block(list(words), np.array(numbers, np.float32))


def _parsed_line(number: int, line: str, dimension: int, path: Path) -> tuple[str, list[float]]:
    fields = _BLANKS.split(line)
    word, numbers = fields[:-dimension], fields[-dimension:]
    if word and not any(map(_DECIMAL.fullmatch, word[1:])):  # a phrase may hold a year, but no stray decimal
        with suppress(ValueError):
            return " ".join(word), [float(field) for field in numbers]
    raise InputError(f"{path}, line {number}: {line[:40]!r} is not a word and {dimension} numbers. {_TEXT_FORMAT}")


def _npy_blocks(path: Path, limit: int | None, encoding: str | None) -> Iterator[Block]:
    try:
        matrix = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a whole .npy array of numbers ({error}). Save it with numpy.save.") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu":
        raise InputError(f"{path} holds {matrix.dtype} of shape {matrix.shape}. Save numbers as words x dimensions.")
    candidates = [path.with_suffix(suffix) for suffix in _WORD_LIST_SUFFIXES]
    word_list = next((candidate for candidate in candidates if candidate.is_file()), None)
    if word_list is None:
        raise InputError(f"{path} has no word list. Put its words in {candidates[0]}, one to a line.")
    with file_at(word_list).open() as stream:
        words = [line.strip(" \t") for line in text_lines(stream, str(word_list), encoding)]
    if len(words) != len(matrix):
        words = [word for word in words if word]
    if len(words) != len(matrix):
        raise InputError(
            f"{word_list} has {len(words):,} words, and {path} has {len(matrix):,} rows. Give one word to a line, "
            "with no heading."
        )
    words = words[:limit]
    for first in range(0, len(words), _ROWS_A_BLOCK):
        some = words[first : first + _ROWS_A_BLOCK]
        yield Block(some, np.array(matrix[first : first + len(some)], np.float32, order="C"))


def _parquet_blocks(path: Path, limit: int | None) -> Iterator[Block]:
    try:
        file = pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
        word, numbers, labels = _parquet_columns(pl.DataFrame(file.schema_arrow.empty_table()).schema, path)
        left = file.metadata.num_rows if limit is None else limit
        for batch in file.iter_batches(_ROWS_A_BLOCK, columns=[word, *numbers, *labels]):
            frame = pl.DataFrame(batch).head(left)
            words = frame[word].cast(pl.String).fill_null("").to_list()
            yield Block(words, _matrix(frame[numbers], path), _feats(frame[labels]) if labels else None)
            if (left := left - len(frame)) == 0:
                break
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}). Save it again.") from None


def _parquet_columns(schema: pl.Schema, path: Path) -> tuple[str, list[str], list[str]]:
    """The column of words; one column of lists, or one of floats for each dimension; and the other text columns."""
    texts = [name for name, kind in schema.items() if kind in (pl.String, pl.Categorical)]
    words = next(([name] for wanted in _WORD_COLUMNS for name in texts if name.lower() == wanted), texts)
    lists = [name for name, kind in schema.items() if isinstance(kind, pl.List | pl.Array) and kind.inner.is_float()]
    floats = [name for name, kind in schema.items() if kind.is_float()]
    if len(words) != 1 or len(lists) > 1 or not (lists or len(floats) > 1):
        raise InputError(
            f"{path} has the columns {', '.join(schema.names()[:10])}. It needs a text column `word`, and either "
            "one column of lists of floats or a column of floats for each dimension."
        )
    return words[0], lists or floats, [name for name in texts if name != words[0]]


def _feats(labels: pl.DataFrame) -> list[str | None]:
    def plain(text: str) -> str:
        return re.sub(r"[|=]", "/", text.strip())

    rows = labels.iter_rows(named=True)
    return ["|".join(f"{plain(name)}={plain(value)}" for name, value in row.items() if value) or None for row in rows]


def _matrix(numbers: pl.DataFrame, path: Path) -> Matrix:
    """A null becomes NaN."""
    if numbers.width > 1:
        return numbers.cast(pl.Float32).to_numpy(order="c")
    lists = numbers.to_series().cast(pl.List(pl.Float32))
    if lists.has_nulls() or lists.list.len().n_unique() > 1 or not len(lists[0]):
        raise InputError(f"{path}: some vectors in {lists.name!r} are missing or differ in length. Remove those rows.")
    return lists.explode().to_numpy().reshape(len(lists), -1)
