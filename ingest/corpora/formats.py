"""Choose a file's reader by the end of its name."""

from icadb.common.errors import InputError
from icadb.common.table_files import WORKBOOK_SUFFIXES, decode, read_table
from icadb.ingest.corpora.columns import is_header, table_parts
from icadb.ingest.corpora.conllu import parse_conllu
from icadb.ingest.corpora.files import File
from icadb.ingest.corpora.names import language_of_file
from icadb.ingest.corpora.parts import Line, NoLanguageError, Part, clean
from icadb.ingest.corpora.records import json_table, parquet_table


def read_file(file: File, encoding: str | None, lang: str | None = None) -> list[Part]:
    origin = str(file.path)
    lang = lang or language_of_file(file.name)
    if file.suffix in (".csv", ".tsv", *WORKBOOK_SUFFIXES):
        return table_parts(read_table(file.read(), origin, is_header, encoding), origin, lang)
    if file.suffix in (".jsonl", ".ndjson", ".json"):
        return table_parts(json_table(decode(file.read(), origin, encoding), origin), origin, lang)
    if file.suffix == ".parquet":
        return table_parts(parquet_table(file.read(), origin), origin, lang)
    if lang is None:
        raise NoLanguageError(
            f"The name of {origin} does not say which language it holds. Give it as LANG=FILE, such as "
            f"en={origin}. A table's name must end in .csv or .tsv."
        )
    if file.suffix in (".xml", ".sgm", ".tmx", ".html", ".rtf", ".doc", ".docx", ".pdf"):
        raise InputError(f"Cannot read {origin}. Save it as plain text, with one sentence on each line.")
    parse = parse_conllu if file.suffix == ".conllu" else _parse_plain_text
    return [Part(lang, origin, lambda: parse(decode(file.read(), origin, encoding), origin))]


def _parse_plain_text(text: str, origin: str) -> list[Line]:
    # Not splitlines(): it also breaks at U+2028 and form feeds, which would shift one language.
    return [Line(clean(line), number) for number, line in enumerate(text.removesuffix("\n").split("\n"), 1)]
