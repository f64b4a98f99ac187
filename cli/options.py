"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

from icadb.cli.printing import FORMATS

REPORT = "icadb-report.html"

folder = click.option(
    "-w",
    "--warehouse",
    envvar="ICADB_WAREHOUSE",
    show_envvar=True,
    default="icadb-warehouse",
    metavar="DIR",
    help="The warehouse folder.",
)
device = click.option("--device", default="auto", help="auto, cpu, cuda, cuda:1 or mps.")
precision = click.option(
    "--precision",
    type=click.Choice(["auto", "fp32"]),
    default="auto",
    help="auto uses bfloat16 products where the hardware has them.",
)
memory_limit = click.option(
    "--memory-limit", metavar="SIZE", help="Such as 3GB.  [default: three quarters of the machine's memory]"
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
encoding = click.option("--encoding", help="Of files that are not UTF-8 or UTF-16, such as shift_jis.")
output_format = click.option(
    "--format",
    type=click.Choice(FORMATS),
    default="table",
    help="How to print the rows.",
)
html = click.option("--html", is_flag=True, help="Write one HTML file that works offline.")
html_out = click.option("--out", metavar="FILE", help="Where to write the HTML; implies --html.")
layer = click.argument("layer", type=int)
axis = click.argument("axis", type=int)


def warehouse(command: Callable[..., None]) -> Callable[..., None]:
    """Adds -w and --fit, and gives the command both as one location, `warehouse`."""

    @folder
    @click.option("--fit", metavar="NAME", help="Which of the warehouse's fits.  [default: main]")
    @functools.wraps(command)
    def with_location(warehouse: str, fit: str | None, **arguments: Any) -> None:
        from icadb.warehouse.locations import locate

        command(warehouse=locate(warehouse, fit), **arguments)

    return with_location
