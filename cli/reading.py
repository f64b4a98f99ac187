"""The commands that look things up, and `label`."""

from typing import TYPE_CHECKING

import click

from icadb.cli import options
from icadb.cli.free_text import FreeTextCommand
from icadb.cli.printing import as_text, binary_stdout, print_frame, print_table

if TYPE_CHECKING:
    from icadb.warehouse import Location

_TABLE_ROWS = 1000


@click.command()
@options.warehouse
def info(warehouse: "Location") -> None:
    """Show what is stored, and how it was made."""
    from icadb.warehouse import contents

    for key, value in contents.info(warehouse).items():
        if isinstance(value, dict):
            value = [f"{name} {item}" for name, item in value.items()]
        click.echo(f"{key:<19}{as_text(', '.join(value) if isinstance(value, list) else value)}")


@click.command()
@options.layer
@options.axis
@options.warehouse
@click.option("-n", type=int, default=20, help="How many words, up to 30.")
@options.output_format
def top(layer: int, axis: int, warehouse: "Location", n: int, format: str) -> None:
    """List an axis's highest words, with their sentences."""
    from icadb import queries

    print_frame(queries.top(warehouse, layer, axis, n), format)


@click.command()
@click.argument("word")
@options.warehouse
@click.option("--lang", help="Only its occurrences in this language.")
@click.option("-n", type=click.IntRange(1), default=3, help="How many axes a layer.")
@options.output_format
def word(word: str, warehouse: "Location", lang: str | None, n: int, format: str) -> None:
    """List a word's strongest axes at each layer."""
    from icadb import queries

    print_frame(queries.word(warehouse, word, lang, n), format)


@click.command()
@options.layer
@options.axis
@options.warehouse
@options.output_format
def trace(layer: int, axis: int, warehouse: "Location", format: str) -> None:
    """Follow an axis through the layers, from its birth to its end."""
    from icadb import queries

    print_frame(queries.trace(warehouse, layer, axis), format)


@click.command(cls=FreeTextCommand)  # a query may open with a -- comment
@click.argument("query")
@options.warehouse
@options.output_format
@click.option("--out", metavar="FILE", help="Write to a file, in the format of its ending unless --format says.")
def sql(query: str, warehouse: "Location", format: str, out: str | None) -> None:
    """Run a query. `icadb sql "SHOW TABLES"` lists the views."""
    from icadb.warehouse import Warehouse

    if format != "table" or out:
        from icadb import queries

        queries.export(warehouse, query, out or binary_stdout(format), None if format == "table" else format)
        return
    with Warehouse(warehouse).running(query) as result:
        if result is not None:
            rows = result.limit(_TABLE_ROWS + 1).fetchall()
            print_table(result.columns, rows[:_TABLE_ROWS])
            if len(rows) > _TABLE_ROWS:
                click.echo(f"... only the first {_TABLE_ROWS:,} rows; --format csv, json or parquet gives all.")


@click.command(cls=FreeTextCommand, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@options.warehouse
def shell(arguments: tuple[str, ...], warehouse: "Location") -> None:
    """Open the warehouse in the duckdb shell, passing ARGUMENTS on to it."""
    import os
    import runpy
    import sys

    from icadb.warehouse import Warehouse
    from icadb.warehouse.checks import require_known_fit

    store = Warehouse(warehouse)
    require_known_fit(store.dataset)
    catalog = store.catalog_path()
    read_only = [] if os.access(catalog, os.W_OK) and os.access(catalog.parent, os.W_OK) else ["-readonly"]
    sys.argv = ["duckdb", *read_only, "-cmd", f"SET VARIABLE icadb_fit = '{store.fit}'", str(catalog), *arguments]
    runpy.run_module("duckdb_cli", run_name="__main__")


@click.command(cls=FreeTextCommand)
@click.argument("layer", type=int, required=False)
@click.argument("axis", type=int, required=False)
@click.argument("text", required=False)
@options.warehouse
@click.option("--note", help="A longer remark to keep with the label.")
@click.option("--forget", metavar="TEXT", help="Remove the labels with this text that match no axis.")
@click.option("--export", "export_to", metavar="FILE", help="Write all labels as CSV.")
@click.option("--import", "import_from", metavar="FILE", help="Read labels from CSV, TSV or xlsx.")
@options.encoding
@options.output_format
def label(
    layer: int | None,
    axis: int | None,
    text: str | None,
    warehouse: "Location",
    note: str | None,
    forget: str | None,
    export_to: str | None,
    import_from: str | None,
    encoding: str | None,
    format: str,
) -> None:
    """Name an axis, or list, export or import the labels.

    An empty TEXT removes the axis's label.
    """
    from icadb import queries

    if layer is not None:
        if axis is None or text is None:
            raise click.UsageError('Give LAYER, AXIS and TEXT, as in: icadb label 8 12 "weather"')
        queries.label(warehouse, layer, axis, text, note)
    if forget is not None:
        queries.forget_label(warehouse, forget)
    if import_from:
        queries.import_labels(warehouse, import_from, encoding)
    if export_to:
        queries.export_labels(warehouse, export_to)
    else:
        print_frame(queries.labels(warehouse), format)


COMMANDS = [info, top, word, trace, sql, shell, label]
