"""Prints results. Corpus text never reaches the terminal as a control sequence."""

import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import polars as pl

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_LIST_ITEMS_SHOWN = 6


def print_frame(frame: "pl.DataFrame", format: str = "table") -> None:
    if format == "table":
        print_table(frame.columns, frame.rows())
    else:
        from icadb.queries.exporting import export_frame

        export_frame(frame, binary_stdout(format), format)


def binary_stdout(format: str) -> Any:
    if format == "parquet" and sys.stdout.isatty():
        raise click.UsageError("Parquet is binary. Redirect it to a file: > result.parquet")
    return sys.stdout.buffer


def print_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    from rich.cells import cell_len

    cells = [[as_text(value) for value in row] for row in (columns, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row[i], int | float) for row in rows) for i in range(len(columns))]
    cells.insert(1, ["-" * min(width, 60) for width in widths])
    for row in cells:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric, strict=True))
        click.echo("  ".join(padded).rstrip())


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2e}"
    if isinstance(value, list) and len(value) > _LIST_ITEMS_SHOWN:
        return f"[{', '.join(map(as_text, value[:_LIST_ITEMS_SHOWN]))}, ... {len(value)} in all]"
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(value))
