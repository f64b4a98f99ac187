"""The commands that take a fit out of a warehouse."""

from typing import TYPE_CHECKING, Literal

import click

from icadb.cli import options

if TYPE_CHECKING:
    from icadb.warehouse import Location


@click.command()
@click.argument("out", metavar="DIR")
@options.warehouse
@click.option(
    "--format",
    type=click.Choice(["icadb", "saelens", "icalens"]),
    default="icadb",
    help="A small warehouse with a model card, or the files of SAELens or ICA Lens.",
)
@click.option("--no-sentences", is_flag=True, help="Keep single words only, for a corpus that may not be shared.")
def export(out: str, warehouse: "Location", format: Literal["icadb", "saelens", "icalens"], no_sentences: bool) -> None:
    """Write a fit into a new folder, to send or to publish.

    The word vectors and most scores stay behind.
    """
    from icadb import queries

    click.echo(queries.export_fit(warehouse, out, format=format, sentences=not no_sentences))


@click.command()
@options.folder
@click.option("--fit", metavar="NAME", help="Delete this fit. Its labels wait for a new fit of that name.")
@click.option("--unfinished", is_flag=True, help="Delete what an interrupted `ingest --overwrite` has written.")
def delete(warehouse: str, fit: str | None, unfinished: bool) -> None:
    """Delete a fit, and free its disk space."""
    from icadb.common.sizes import format_size
    from icadb.warehouse import removal

    if (fit is not None) == unfinished:
        raise click.UsageError("Say what to delete: --fit NAME, or --unfinished.")
    freed = removal.delete_unfinished(warehouse) if fit is None else removal.delete_fit(warehouse, fit)
    click.echo(f"Freed {format_size(freed)}.")


COMMANDS = [export, delete]
