"""The commands that edit the model as it runs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from icadb.cli import options
from icadb.cli.printing import as_text, print_frame

if TYPE_CHECKING:
    import polars as pl

    from icadb.warehouse import Location

_lang = click.option("--lang", required=True, help="The text's language.")
_to = click.option("--to", metavar="LANG", help="The language that a translation model is to write.")
_model = click.option("--model", metavar="DIR", help="Where the ingested model is now, if its folder has moved.")


def _pairs(convert: Callable[[str], Any]) -> Callable[..., list[tuple[str, Any]]]:
    def parse(context: click.Context, option: click.Option, values: tuple[str, ...]) -> list[tuple[str, Any]]:
        try:
            return [(axis, convert(second)) for axis, second in (value.rsplit(":", 1) for value in values)]
        except ValueError:
            raise click.BadParameter(f"write it as {option.metavar}.") from None

    return parse


@click.command()
@click.argument("text")
@options.warehouse
@_lang
@_to
@click.option("--layer", type=int, required=True, help="The fitted layer to edit.")
@click.option("--ablate", metavar="AXIS", multiple=True, help="Remove this axis.")
@click.option("--add", metavar="AXIS:AMOUNT", multiple=True, callback=_pairs(float), help="Raise its score; try 10.")
@click.option("--swap", metavar="AXIS:AXIS", multiple=True, callback=_pairs(str), help="Move its score to the second.")
@click.option("--word", "words", multiple=True, help="Edit only this word of the text.")
@click.option("--lineage", is_flag=True, help="Edit each axis at every layer of its lineage.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Chooses the control's random direction.")
@options.encoding
@_model
@options.device
@options.output_format
@options.html
@options.html_out
def steer(text: str, warehouse: "Location", format: str, html: bool, out: str | None, **arguments: Any) -> None:
    """Edit axes, and show the model's output before, after, and under a random edit of the same size.

    TEXT is a sentence or a file of sentences; for a masked model, write [MASK] in it. An AXIS is a number, a label,
    or a word, which stands for the axis where it scores highest. --ablate, --add, --swap and --word may be repeated.
    """
    if not any(arguments[edit] for edit in ("ablate", "add", "swap")):
        raise click.UsageError("Name an edit with --ablate, --add or --swap.")
    from icadb import interventions

    is_file = os.path.isfile(text)  # noqa: PTH113 (Path.is_file raises for a text too long to be a name)
    found = interventions.steer(warehouse, Path(text) if is_file else text, **arguments)
    if html or out:
        from icadb import reports

        click.echo(reports.write_steering(warehouse, found, out or "icadb-steer.html"))
    elif format == "table":
        _print_outputs(found)
    else:
        print_frame(found, format)


def _print_outputs(found: "pl.DataFrame") -> None:
    click.echo(f"edit      {as_text(found['edit'][0])}")
    for row in found.iter_rows(named=True):
        click.echo(f"\ntext      {as_text(row['text'])}\noriginal  {as_text(row['original'])}")
        click.echo(f"edited    {as_text(row['edited'])}\ncontrol   {as_text(row['control'])}")
        click.echo(f"effect    {row['effect']:z.2f} nats; control {row['effect_control']:z.2f}")


@click.command()
@click.argument("text")
@options.warehouse
@_lang
@_to
@click.option("--word", required=True, help="A word of the output; for a masked model, of the text or for its [MASK].")
@click.option("--layers", default="all", help="Which fitted layers to search.")
@click.option("-n", type=click.IntRange(1), default=10, help="How many axes to show.")
@_model
@options.device
@options.output_format
@options.html
@options.html_out
def why(warehouse: "Location", format: str, html: bool, out: str | None, **arguments: Any) -> None:
    """Show the axes, layers and source words that made the model write a word.

    An effect is the log-probability, in nats, that the word loses when the axis is ablated.
    """
    from icadb import interventions

    found = interventions.why(warehouse, **arguments)
    if html or out:
        from icadb import reports

        click.echo(reports.write_attribution(warehouse, found, out or "icadb-why.html"))
    elif format == "table":
        click.echo(f"output: {as_text(found['output'][0])}\n")
        print_frame(found.drop("char_start", "char_end", "text", "output", "word"))
    else:
        print_frame(found, format)


@click.command()
@options.warehouse
@click.option("--layers", default="all", help="Which fitted layers.")
@click.option("--axes", default="all", help="Such as 1-20 or 3,37.")
@click.option("--langs", metavar="en,fr", help="Try only these languages' words.  [default: all]")
@click.option(
    "--to", metavar="LANG", help="The language to translate into.  [default: English, or another of the corpus]"
)
@click.option("--words", type=click.IntRange(1), default=3, help="How many words to try for each axis and language.")
@_model
@options.device
@options.precision
@options.memory_limit
@options.scheduler
@click.option("--overwrite", is_flag=True, help="Replace effects that were measured with other settings.")
@options.output_format
def ablate(format: str, **arguments: Any) -> None:
    """Measure and store each axis's effect on the model's output.

    It says at the start how long it will take, and a repeated command resumes. It prints the axes that matter most;
    all results are in the views axis_effects, axis_outputs and axes.
    """
    from icadb import interventions

    store = interventions.ablate(**arguments)
    print_frame(store.sql("FROM largest_effects()"), format)


COMMANDS = [steer, ablate, why]
