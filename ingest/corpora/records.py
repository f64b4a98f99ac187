"""JSON, Parquet, TMX and data set records, as tables of strings."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any
from xml.etree import ElementTree

from icadb.common.errors import InputError
from icadb.common.table_files import MAX_LINE_CHARS, Row, Table
from icadb.ingest.corpora.columns import is_useful_column

Records = Iterator[tuple[int, Any]]  # each with its line

# Numbers stay as they were typed, and the NaN that pandas writes is a missing value.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False)
_JSON_VALUE = re.compile(r"[^][,\s\ufeff]")  # an array's punctuation adds nothing to its objects
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def records_table(records: Records, origin: str, limit: int | None) -> Table:
    """A table whose columns are the useful fields of the first `limit` records."""
    rows = ((line, _fields(record, f"{origin}, line {line}")) for line, record in records)
    first = list(islice(rows, limit))
    header = list(dict.fromkeys(key for _, fields in first for key in fields))
    return Table(header, (Row(line, [fields.get(key, "") for key in header]) for line, fields in chain(first, rows)))


def _fields(record: Any, place: str) -> dict[str, str]:
    if not isinstance(record, dict):
        raise InputError(f'{place}: expected an object like {{"lang": "en", "text": "Hi"}}.')
    fields = {key: value for key, value in record.items() if is_useful_column(key.strip())}
    if isinstance(fields.get("translation"), dict):
        fields |= fields.pop("translation")
    for key, value in fields.items():
        if isinstance(value, list | dict | bytes):
            raise InputError(f"{place}: {key!r} holds {type(value).__name__} data. Make it a string.")
    return {key.strip(): "" if value is None or value != value else str(value).strip() for key, value in fields.items()}


def json_records(chunks: Iterator[str], origin: str) -> Records:
    """Objects one after another, as in JSON Lines, or in one array."""
    rest, line = "", 1
    for chunk in chain(chunks, [None]):
        text, end = rest + (chunk or ""), 0
        while found := _JSON_VALUE.search(text, end):
            line, end = line + text.count("\n", end, found.start()), found.start()
            try:
                record, end = _JSON.raw_decode(text, end)
            except (json.JSONDecodeError, RecursionError) as error:
                if chunk is not None and len(text) < MAX_LINE_CHARS:  # the record may go on in the next chunk
                    break
                cause = getattr(error, "msg", "nested too deeply")
                raise InputError(f"{origin}, line {line}: not valid JSON ({cause}). Correct that record.") from None
            yield line, record
            line += text.count("\n", found.start(), end)
        rest = text[end:]


def parquet_records(stream: IO[bytes], origin: str) -> Records:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        batches = file.iter_batches(1024, columns=list(filter(is_useful_column, file.schema_arrow.names)))
        yield from enumerate((record for batch in batches for record in batch.to_pylist()), 1)
    except pyarrow.ArrowException as error:
        raise InputError(f"{origin} is not a readable Parquet file ({error}). Write it again.") from None


def tmx_records(stream: IO[bytes], origin: str) -> Records:
    try:
        units = (element for _, element in ElementTree.iterparse(stream) if element.tag.rpartition("}")[2] == "tu")
        for number, unit in enumerate(units, 1):
            segments = {tuv.get(_XML_LANG) or tuv.get("lang", ""): tuv.find("{*}seg") for tuv in unit.findall("{*}tuv")}
            yield number, {"translation": {lang: _tmx_text(seg) for lang, seg in segments.items() if seg is not None}}
            unit.clear()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{origin} is not a readable TMX file ({error}). Export it again as UTF-8.") from None


def _tmx_text(element: ElementTree.Element) -> str:
    """Every element in a segment but `hi` holds the source document's formatting codes, which are not text."""
    inner = ((_tmx_text(child) if child.tag.endswith("hi") else "") + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
