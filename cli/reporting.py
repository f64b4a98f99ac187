"""The commands that present results, in the terminal or as files."""

from typing import TYPE_CHECKING

import click

from icadb.cli import options
from icadb.cli.printing import print_frame

if TYPE_CHECKING:
    from icadb.warehouse import Warehouse


def print_summary(store: "Warehouse") -> None:
    from icadb import queries

    found, facts = queries.finding(store), store.provenance
    click.echo(f"{store.title} on {facts['corpus']}: {facts['n_words']:,} words in {', '.join(facts['langs'])}\n")
    click.secho(found.headline, bold=True)
    click.echo(click.wrap_text(" ".join(found.details)))
    for caution in found.cautions:
        click.echo(click.wrap_text(f"Caution: {caution}"))
    click.echo()
    print_frame(queries.layer_summary(store))
    click.echo()
    print_frame(store.sql("SELECT layer, axis, skew, kind, name FROM axes WHERE axis <= 3 ORDER BY layer, axis"))


@click.command()
@options.warehouse
@options.html
@options.html_out
@click.option("--no-sentences", is_flag=True, help="Leave the corpus's sentences out of the HTML.")
@options.memory_limit
def report(warehouse: str, html: bool, out: str | None, no_sentences: bool, memory_limit: str | None) -> None:
    """Sum up the result in the terminal, or write it as one HTML file (icadb-report.html)."""
    from icadb.warehouse import Warehouse

    store = Warehouse(warehouse, memory_limit=memory_limit)
    if html or out:
        from icadb import reports

        click.echo(reports.write_report(store, out or options.REPORT, sentences=not no_sentences))
    else:
        print_summary(store)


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
    warehouse: str,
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
        print_frame(found.drop("char_start", "char_end", "rank") if format == "table" else found, format)


COMMANDS = [report, explain]
