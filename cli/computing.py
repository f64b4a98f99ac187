"""The commands that fill a warehouse."""

from typing import Any

import click

from icadb.cli import options
from icadb.cli.reporting import print_summary


@click.command()
@options.warehouse
@click.option(
    "--model",
    default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    metavar="NAME_OR_DIR",
    help="The model to analyse.",
)
@click.option("--out", default=options.REPORT, metavar="FILE", help="Where to write the report.")
@options.device
@click.option("--overwrite", is_flag=True, help="Replace what the warehouse holds, if that is not this demo.")
def demo(warehouse: str, model: str, out: str, device: str, overwrite: bool) -> None:
    """Ingest, fit and report on the bundled model-written sample."""
    from icadb import analysis, reports
    from icadb.ingest import ingest

    store = ingest(warehouse, "sample", model=model, device=device, overwrite=overwrite)
    analysis.ica(store, device=device, overwrite=overwrite)
    print_summary(store)
    click.echo(f"\nOpen {reports.write_report(store, out)}")


@click.command()
@options.warehouse
@click.option("--layers", help="Such as 1-12, 1,6,12 or all.  [default: every ingested layer above 0]")
@click.option("--components", type=int, help="Axes a layer.  [default: min(rank, words // 50)]")
@click.option("--seed", type=int, default=0, help="The solver's seed.")
@click.option(
    "--solver",
    type=click.Choice(["fast", "sklearn"]),
    default="fast",
    help="sklearn is the paper's literal FastICA.",
)
@click.option(
    "--scores",
    type=click.Choice(["all", "tails"]),
    default="all",
    help="tails keeps only each axis's highest and lowest 1%.",
)
@options.device
@options.precision
@options.memory_limit
@options.scheduler
@click.option("--overwrite", is_flag=True, help="Replace fits that had other settings.")
def ica(**arguments: Any) -> None:
    """Find each layer's axes, with their scores, measures and links.

    A repeated command resumes.
    """
    from icadb import analysis
    from icadb.common.layers import format_layers

    store = analysis.ica(**arguments)
    click.echo(f"Fitted layers: {format_layers(store.fitted_layers)}. Next: icadb report --html")


@click.command()
@options.warehouse
@click.option("--layers", default="all", help="Which fitted layers to check.")
@click.option("--restarts", type=click.IntRange(1), default=3, help="How many other seeds to fit.")
@options.device
@options.memory_limit
@options.scheduler
def validate(**arguments: Any) -> None:
    """Check which axes return under other seeds and on unseen text."""
    from icadb import analysis
    from icadb.cli.printing import print_frame

    print_frame(analysis.validate(**arguments).sql("FROM validation_summary()"))


COMMANDS = [demo, ica, validate]
