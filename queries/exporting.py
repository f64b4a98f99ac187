"""Streams a query's result to a file as CSV, JSON or Parquet, however large it is."""

import os
import re
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

import polars as pl

from icadb.common.errors import InputError
from icadb.common.output import output_file
from icadb.warehouse import Location, open_warehouse

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_ROWS_A_BATCH = 100_000
# A spreadsheet runs such a cell unless an apostrophe leads it. Apostrophes already there get one more.
_FORMULA = r"'*[=+\-@\t\r＝＋－＠]"
_NUMERIC_TYPE = re.compile(r"u?(tiny|small|big)?int(eger)?|float|double|decimal|boolean")


def export(warehouse: Location, query: str, out: str | os.PathLike[str] | IO[bytes], format: str = "csv") -> None:
    """Write a query's rows. CSV is made for spreadsheets; JSON and Parquet hold the text unchanged."""
    if format not in _WRITERS:
        raise InputError(f"The format is csv, json or parquet, not {format!r}.")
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


def _batches(result: "DuckDBPyRelation") -> Iterator[pl.DataFrame]:
    return (pl.DataFrame(batch) for batch in result.to_arrow_reader(_ROWS_A_BATCH))


_WRITERS = {"csv": _write_csv, "json": _write_json, "parquet": _write_parquet}
