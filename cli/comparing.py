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
    """Set two fits side by side, and match their axes.

    A and B are DIR, DIR@FIT or hf:NAME: two models on one corpus, or one model on any two. With --format csv, json
    or parquet, print every matched pair of axes.
    """
    import polars as pl

    from icadb import queries
    from icadb.common.progress import note
    from icadb.queries.comparison import SHARED_CORRELATION

    found = queries.compare(a, b, layers)
    if html or out:
        from icadb import reports

        click.echo(reports.write_comparison(found, out or "icadb-compare.html"))
    elif format != "table":
        print_frame(found.layers if format in ("latex", "markdown") else found.axes, format)
    else:
        click.echo(f"a: {as_text(found.names[0])}\nb: {as_text(found.names[1])}\n{as_text(found.scope)}\n")
        print_frame(found.layers.select(pl.exclude("^(form_share|translation_score)_.$")))
        click.echo(f"\nThe closest shared axes (|correlation| of {SHARED_CORRELATION} or more) of each layer:")
        shared = found.axes.filter(pl.col("correlation").abs() >= SHARED_CORRELATION)
        print_frame(shared.group_by("layer_a", maintain_order=True).head(_SHARED_AXES_SHOWN))
    for caution in found.cautions:
        note(as_text(caution))


COMMANDS = [compare]
