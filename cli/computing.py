"""The commands that fill a warehouse."""

from typing import TYPE_CHECKING, Any

import click

from icadb.cli import options
from icadb.cli.reporting import print_summary

if TYPE_CHECKING:
    from icadb.warehouse import Warehouse

_scores = click.option(
    "--scores",
    type=click.Choice(["all", "tails"]),
    default="all",
    help="tails keeps only each axis's highest and lowest 1%.",
)


@click.command()
@options.folder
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
@click.option("--langs", metavar="en,fr", help="Fit on these languages' words, and score all.  [default: all]")
@click.option("--components", type=int, help="Axes a layer.  [default: min(rank, words // 50)]")
@click.option("--seed", type=int, default=0, help="The solver's seed.")
@click.option(
    "--starts",
    type=click.IntRange(1),
    default=2,
    help="Independent starts. The second grades each axis's stability; more give their consensus.",
)
@click.option(
    "--solver",
    type=click.Choice(["fast", "sklearn", "pca"]),
    default="fast",
    help="sklearn is the paper's literal FastICA; pca gives principal components.",
)
@_scores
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

    _print_next_step(analysis.ica(**arguments))


@click.command()
@click.argument("source")
@options.warehouse
@click.option("--layers", help="Such as 1-12 or 1,6,12.  [default: all that both have]")
@_scores
@options.device
@options.memory_limit
@options.scheduler
@click.option("--overwrite", is_flag=True, help="Replace other axes that the fit holds.")
def apply(**arguments: Any) -> None:
    """Score and measure this warehouse's words on another fit's axes.

    SOURCE is DIR, DIR@FIT or hf:NAME, and must be of the same model. Its axes keep their numbers and labels.
    """
    from icadb import analysis

    _print_next_step(analysis.apply(**arguments))


@click.command()
@options.warehouse
@click.option("--layers", default="all", help="Which fitted layers to check.")
@click.option("--restarts", type=click.IntRange(1), default=3, help="How many other seeds to fit.")
@options.device
@options.memory_limit
@options.scheduler
@options.output_format
def validate(format: str, **arguments: Any) -> None:
    """Check which axes return under other seeds and on unseen text."""
    from icadb import analysis
    from icadb.cli.printing import print_frame

    print_frame(analysis.validate(**arguments).sql("FROM validation_summary()"), format)


def _print_next_step(store: "Warehouse") -> None:
    from icadb.common.layers import format_layers
    from icadb.warehouse.layout import MAIN_FIT

    fit = "" if store.fit == MAIN_FIT else f" --fit {store.fit}"
    click.echo(f"Fitted layers: {format_layers(store.fitted_layers)}. Next: icadb report --html{fit}")


COMMANDS = [demo, ica, apply, validate]
