"""The commands that present results, in the terminal or as files."""

from typing import TYPE_CHECKING

import click

from icadb.cli import options
from icadb.cli.printing import READABLE_FORMATS, as_text, print_frame

if TYPE_CHECKING:
    from icadb.warehouse import Location, Warehouse


def print_summary(store: "Warehouse") -> None:
    from icadb import queries
    from icadb.warehouse.manifest import fitting_method

    found, facts = queries.finding(store), store.provenance
    click.echo(f"{store.title} on {facts['corpus']}: {facts['n_words']:,} words in {', '.join(facts['langs'])}")
    method = fitting_method(store.dataset.of_kind("fit")[store.fitted_layers[0]].settings)
    click.echo(as_text(f"Fit {store.fit}: {method}") + "\n")
    click.secho(found.headline, bold=True)
    click.echo(click.wrap_text(" ".join(found.details)))
    for caution in found.cautions:
        click.echo(click.wrap_text(f"Caution: {caution}"))
    click.echo()
    print_frame(queries.layer_summary(store))
    click.echo()
    print_frame(
        store.sql("SELECT layer, axis, stability, skew, kind, name FROM axes WHERE axis <= 3 ORDER BY layer, axis")
    )


@click.command()
@options.warehouse
@options.output_format
@options.html
@options.html_out
@click.option("--no-sentences", is_flag=True, help="Leave the corpus's sentences out of the HTML.")
@click.option(
    "--against",
    metavar="DIR",
    multiple=True,
    help="Draw this run's curves too, such as an untrained control's; implies --html.",
)
@options.memory_limit
def report(
    warehouse: "Location",
    format: str,
    html: bool,
    out: str | None,
    no_sentences: bool,
    against: tuple[str, ...],
    memory_limit: str | None,
) -> None:
    """Sum up the result in the terminal, or write it as one HTML file (icadb-report.html).

    With --format, print only the table of layers.
    """
    from icadb import queries
    from icadb.warehouse import Warehouse

    store = Warehouse(warehouse, memory_limit=memory_limit)
    if html or out or against:
        from icadb import reports

        click.echo(reports.write_report(store, out or options.REPORT, sentences=not no_sentences, against=against))
    elif format == "table":
        print_summary(store)
    else:
        store.require_fitted()
        print_frame(queries.layer_summary(store), format)


@click.command()
@click.argument("text")
@options.warehouse
@click.option("--lang", required=True, help="The text's language.")
@click.option("--layers", default="all", help="Which fitted layers to show.")
@click.option("--word", "words", multiple=True, help="Show only this word; may be repeated.")
@click.option("-n", type=click.IntRange(1), default=3, help="How many axes for each word and layer.")
@click.option("--model", metavar="DIR", help="Where the ingested model is now, if its folder has moved.")
@options.device
@options.output_format
@options.html
@options.html_out
def explain(
    text: str,
    warehouse: "Location",
    lang: str,
    layers: str,
    words: tuple[str, ...],
    n: int,
    model: str | None,
    device: str,
    format: str,
    html: bool,
    out: str | None,
) -> None:
    """Score new text, and show each word's strongest axes at each layer."""
    from icadb import ingest

    found = ingest.explain(warehouse, text, lang, layers=layers, words=words, n=n, model=model, device=device)
    if html or out:
        from icadb import reports

        click.echo(reports.write_explanation(warehouse, text, found, out or "icadb-explain.html"))
    else:
        for_people = found.drop("char_start", "char_end", "rank", "shares_token")
        print_frame(for_people if format in READABLE_FORMATS else found, format)
        if format == "table" and (
            sharing := found.filter("shares_token")["word"].unique(maintain_order=True).to_list()
        ):
            click.echo(f"These words share a token with a neighbour: {as_text(' '.join(sharing))}")


COMMANDS = [report, explain]
