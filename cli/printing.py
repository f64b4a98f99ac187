"""Prints results. Corpus text never reaches the terminal as a control sequence."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from icadb.common.cells import UNSTABLE_NOTE, as_text, numeric_columns, unstable_cells

if TYPE_CHECKING:
    import polars as pl

__all__ = ["FORMATS", "READABLE_FORMATS", "as_text", "binary_stdout", "print_frame", "print_table"]

FORMATS = ("table", "csv", "json", "parquet", "latex", "markdown")
READABLE_FORMATS = ("table", "latex", "markdown")  # for people, who want fewer columns than programs do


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

    cells = [[as_text(value) for value in row] for row in rows]
    unstable = unstable_cells(columns, rows)
    for place in {place for _, place in unstable}:
        for number, texts in enumerate(cells):
            texts[place] += "*" if (number, place) in unstable else " "
    cells.insert(0, [as_text(name) for name in columns])
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    numeric = numeric_columns(columns, rows)
    cells.insert(1, ["-" * min(width, 60) for width in widths])
    for row in cells:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (gap + cell if right else cell + gap for cell, gap, right in zip(row, gaps, numeric, strict=True))
        click.echo("  ".join(padded).rstrip())
    if unstable:
        click.echo(f"* {UNSTABLE_NOTE}")
