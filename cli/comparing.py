"""The command that sets two fits side by side."""

import click

from icadb.cli import options
from icadb.cli.printing import as_text, print_frame

_SHARED_AXES_SHOWN = 3


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--layers", default="all", help="Which of A's fitted layers to match.")
@options.output_format
@options.html
@options.html_out
def compare(a: str, b: str, layers: str, format: str, html: bool, out: str | None) -> None:
    """Set two warehouses on one corpus side by side, and match their axes.

    With --format csv, json or parquet, print every matched pair of axes.
    """
    from icadb import queries

    found = queries.compare(a, b, layers)
    if html or out:
        from icadb import reports

        click.echo(reports.write_comparison(found, out or "icadb-compare.html"))
    elif format != "table":
        print_frame(found.axes, format)
    else:
        click.echo(f"a: {as_text(found.names[0])}\nb: {as_text(found.names[1])}\n{found.n_matched:,} words in both\n")
        print_frame(found.layers)
        click.echo()
        print_frame(found.axes.group_by("layer_a", maintain_order=True).head(_SHARED_AXES_SHOWN))


COMMANDS = [compare]
