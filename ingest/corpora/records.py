"""JSON, Parquet and data set records, as tables of strings."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import Any

from icadb.common.errors import InputError
from icadb.common.table_files import Row, Table
from icadb.ingest.corpora.columns import is_useful_column

# Numbers stay as they were typed, and the NaN that pandas writes is a missing value.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False)


def json_table(text: str, origin: str) -> Table:
    """Objects one after another, as in JSON Lines, or in one array."""
    return records_table(_json_records(text, origin), origin)


def parquet_table(data: bytes, origin: str) -> Table:
    import polars as pl

    try:
        columns = [name for name in pl.read_parquet_schema(io.BytesIO(data)) if is_useful_column(name)]
        frame = pl.read_parquet(io.BytesIO(data), columns=columns or None)
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{origin} is not a readable Parquet file ({error}). Write it again.") from None
    return records_table(enumerate(frame.iter_rows(named=True), 1), origin)


def records_table(records: Iterable[tuple[int, Any]], origin: str) -> Table:
    """A table of the useful fields of numbered records. The fields of `translation` count as columns."""
    rows = []
    for line, record in records:
        if not isinstance(record, dict):
            raise InputError(f'{origin}, line {line}: expected an object like {{"lang": "en", "text": "Hi"}}.')
        nested = record.get("translation")
        fields = record | nested | {"translation": None} if isinstance(nested, dict) else record
        rows.append((line, {key: _cell(value, key, line, origin) for key, value in _useful(fields)}))
    header = list(dict.fromkeys(key for _, fields in rows for key in fields))
    return Table(header, [Row(line, [fields.get(key, "") for key in header]) for line, fields in rows])


def _useful(fields: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    return ((key.strip(), value) for key, value in fields.items() if is_useful_column(key.strip()))


def _cell(value: Any, key: str, line: int, origin: str) -> str:
    if isinstance(value, list | dict | bytes):
        raise InputError(f"{origin}, line {line}: {key!r} holds {type(value).__name__} data. Make it a string.")
    return "" if value is None or value != value else str(value).strip()


def _json_records(text: str, origin: str) -> Iterator[tuple[int, Any]]:
    line, counted, position = 1, 0, 0
    while position < len(text):
        if text[position] in "[], \t\n\ufeff":  # an array's punctuation adds nothing to its objects
            position += 1
            continue
        line, counted = line + text.count("\n", counted, position), position
        try:
            record, position = _JSON.raw_decode(text, position)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            raise InputError(f"{origin}, line {line}: not valid JSON ({cause}). Correct that record.") from None
        yield line, record
