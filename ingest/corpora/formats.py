"""Choose a file's reader by the end of its name."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

from icadb.common.errors import InputError
from icadb.common.table_files import WORKBOOK_SUFFIXES, Table, read_table, text_chunks, text_lines
from icadb.ingest.corpora.columns import is_header, table_languages
from icadb.ingest.corpora.conllu import parse_conllu
from icadb.ingest.corpora.files import CorpusFile
from icadb.ingest.corpora.lines import LanguageLines, Line, NoLanguageError, ReadOptions, clean
from icadb.ingest.corpora.names import language_of_file, language_pair
from icadb.ingest.corpora.records import json_records, parquet_records, records_table, tmx_records

_CELL_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json", ".parquet", ".tmx")
_OTHER_FORMATS = re.compile(r"\.(xml|sgm|xlf|xliff|html?|rtf|docx?|odt|pdf|srt|vtt|po|vec|zst|7z|rar)")
# Columns, markup or JSON, a subtitle's number and times, and a word with its vector.
_NOT_A_SENTENCE = re.compile(r"\t|^[<{].*[>}]$|^\d+$|\d --> \d|(?: -?\d+\.\d+\S*){2}$")


def read_file(file: CorpusFile, options: ReadOptions, lang: str | None = None) -> list[LanguageLines]:
    origin = str(file.path)
    lang = lang or language_of_file(file.name)
    if file.suffix in (*_CELL_SUFFIXES, *_RECORD_SUFFIXES):
        with file.open() as stream:
            return table_languages(_table(file, stream, options), origin, lang, options.limit)
    if _OTHER_FORMATS.fullmatch(file.suffix) and file.suffix != f".{lang}":  # vec is also Venetian
        raise NoLanguageError(f"Cannot read {origin}, a {file.suffix} file. Give plain text, a sentence to a line.")
    if lang is None:
        raise NoLanguageError(
            f"The name of {origin} does not say which language it holds. Give it as LANG=FILE, such as "
            f"en={origin}. A table's name must end in .csv or .tsv."
        )
    return [LanguageLines(lang, origin, partial(_lines, file, options.encoding))]


def _table(file: CorpusFile, stream: IO[bytes], options: ReadOptions) -> Table | None:
    origin = str(file.path)
    if file.suffix in _CELL_SUFFIXES:
        pair = language_pair(file.name) if file.suffix == ".tsv" else None
        return read_table(stream, origin, is_header, options.encoding, options.limit, default_header=pair)
    if file.suffix in (".parquet", ".tmx"):
        records = (parquet_records if file.suffix == ".parquet" else tmx_records)(stream, origin)
    else:
        records = json_records(text_chunks(stream, origin, options.encoding), origin)
    return records_table(records, origin, options.limit)


def _lines(file: CorpusFile, encoding: str | None) -> Iterator[Line]:
    parse = parse_conllu if file.suffix.startswith(".conll") else _parse_plain_text
    with file.open() as stream:
        yield from parse(text_lines(stream, str(file.path), encoding), str(file.path))


def _parse_plain_text(texts: Iterator[str], origin: str) -> Iterator[Line]:
    lines = (Line(clean(text), number) for number, text in enumerate(texts, 1))
    first = list(islice(lines, 1000))
    odd = [line for line in first if _NOT_A_SENTENCE.search(line.text)]
    if 2 * len(odd) > sum(bool(line.text) for line in first):
        raise InputError(
            f"{origin} holds columns, markup or numbers where sentences should be, as in line {odd[0].source_line}: "
            f"{odd[0].text[:60]!r}. Give plain text, or end a table's name in .tsv and name its columns (en, fr, ...)."
        )
    return chain(first, lines)
