"""Writes a query's result to a file: streamed as CSV, JSON or Parquet, or as a table for a document."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

import polars as pl

from icadb.common.errors import InputError
from icadb.common.output import output_file
from icadb.queries.markup_tables import Rows, latex_table, markdown_table
from icadb.warehouse import Location, open_warehouse

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_ROWS_A_BATCH = 100_000
_MOST_DOCUMENT_ROWS = 100_000
_FORMAT_OF_SUFFIX = {".csv": "csv", ".json": "json", ".parquet": "parquet", ".tex": "latex", ".md": "markdown"}
# A spreadsheet runs such a cell unless an apostrophe leads it. Apostrophes already there get one more.
_FORMULA = r"'*[=+\-@\t\r＝＋－＠]"
_NUMERIC_TYPE = re.compile(r"u?(tiny|small|big)?int(eger)?|float|double|decimal|boolean")


def export(warehouse: Location, query: str, out: str | os.PathLike[str] | IO[bytes], format: str | None = None) -> None:
    """Write a query's rows as csv, json, parquet, latex or markdown; by default, as the file's ending says.

    CSV is made for spreadsheets. JSON and Parquet hold the text unchanged.
    """
    format = format or _format_of(out)
    if format not in _WRITERS:
        raise InputError(f"The format is one of {', '.join(_WRITERS)}, not {format!r}.")
    with open_warehouse(warehouse).running(query) as result:
        if result is None:
            raise InputError("This statement returns no rows to export.")
        with output_file(out) as file:
            _WRITERS[format](result, file)


def export_frame(frame: pl.DataFrame, file: IO[bytes], format: str) -> None:
    import duckdb

    with duckdb.connect() as connection:
        _WRITERS[format](connection.from_arrow(frame.to_arrow()), file)


def without_formula_guard(cell: str) -> str:
    return re.sub(f"^'(?={_FORMULA})", "", cell)


def _format_of(out: str | os.PathLike[str] | IO[bytes]) -> str:
    if not isinstance(out, str | os.PathLike):
        return "csv"
    if format := _FORMAT_OF_SUFFIX.get(Path(out).suffix.lower()):
        return format
    raise InputError(
        f"Cannot tell a format from {Path(out).name!r}. End the name in one of {' '.join(_FORMAT_OF_SUFFIX)}, "
        "or name the format."
    )


def _write_csv(result: "DuckDBPyRelation", file: IO[bytes]) -> None:
    names = [re.sub(f"^(?={_FORMULA})", "'", name).replace('"', '""') for name in result.columns]
    file.write((",".join(f'"{name}"' for name in names) + "\n").encode("utf-8-sig"))  # Excel needs the mark
    columns = (
        f"#{number}{'' if _NUMERIC_TYPE.fullmatch(kind.id) else '::VARCHAR'} AS c{number}"
        for number, kind in enumerate(result.types, 1)
    )
    for batch in _batches(result.project(", ".join(columns))):
        guarded = batch.with_columns(pl.col(pl.String).str.replace(f"^({_FORMULA})", "'${1}"))
        file.write(guarded.write_csv(include_header=False, quote_style="non_numeric").encode())


def _write_json(result: "DuckDBPyRelation", file: IO[bytes]) -> None:
    separator = "\n"
    file.write(b"[")
    for batch in _batches(result.set_alias("icadb_row").project("to_json(icadb_row)::VARCHAR")):
        file.write((separator + ",\n".join(batch.to_series())).encode())
        separator = ",\n"
    file.write(b"\n]\n")


def _write_parquet(result: "DuckDBPyRelation", file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    batches = result.to_arrow_reader(_ROWS_A_BATCH)
    with pq.ParquetWriter(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _write_table(table: Callable[[Sequence[str], Rows], str], result: "DuckDBPyRelation", file: IO[bytes]) -> None:
    rows = result.limit(_MOST_DOCUMENT_ROWS + 1).fetchall()
    if len(rows) > _MOST_DOCUMENT_ROWS:
        raise InputError(f"A table for a document holds up to {_MOST_DOCUMENT_ROWS:,} rows. Add a LIMIT, or write CSV.")
    file.write(table(result.columns, rows).encode())


def _batches(result: "DuckDBPyRelation") -> Iterator[pl.DataFrame]:
    return (pl.DataFrame(batch) for batch in result.to_arrow_reader(_ROWS_A_BATCH))


_WRITERS: dict[str, Callable[["DuckDBPyRelation", IO[bytes]], None]] = {
    "csv": _write_csv,
    "json": _write_json,
    "parquet": _write_parquet,
    "latex": partial(_write_table, latex_table),
    "markdown": partial(_write_table, markdown_table),
}
