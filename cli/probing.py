"""The command that finds the axes for a feature."""

from typing import TYPE_CHECKING

import click

from icadb.cli import options
from icadb.cli.printing import print_frame

if TYPE_CHECKING:
    from icadb.warehouse import Location


@click.command()
@click.argument("label")
@options.warehouse
@click.option("--among", metavar="LABEL", help="Leave out the words that lack this second label.")
@click.option("--labels", metavar="FILE", help="A table of words or lines, whose columns LABEL may name.")
@click.option("--langs", help="Choose the axes on these languages only, such as en,fr. All are measured.")
@click.option("--layers", default="all", help="Such as 1-12 or 4,8.")
@click.option("-n", type=click.IntRange(1), default=1, help="How many axes a layer.")
@options.encoding
@options.output_format
def probe(
    label: str,
    warehouse: "Location",
    among: str | None,
    labels: str | None,
    langs: str | None,
    layers: str,
    n: int,
    encoding: str | None,
    format: str,
) -> None:
    """Find the axes that best separate a feature.

    LABEL is a feature (Number=Plur), a part of speech (upos=VERB), words (not,never or a file of them), or a SQL
    condition ("word LIKE '%ing'"). Axes are chosen on half of the lines. Their AUC on the other half stands beside
    that of the best principal component and of a linear probe.
    """
    from icadb.queries.probing import probe

    found = probe(warehouse, label, among=among, labels=labels, langs=langs, layers=layers, n=n, encoding=encoding)
    print_frame(found, format)


COMMANDS: list[click.Command] = [probe]
