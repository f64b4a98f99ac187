"""The command that saves a chart for a paper."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from icadb.cli import options

if TYPE_CHECKING:
    from icadb.reports.theme import Chart
    from icadb.warehouse import Location

_HEATMAP_OPTIONS = {"axes", "axis", "words", "typical", "kind", "stability"}
_PLAIN = ("kinds", "skewness", "languages", "language-pairs", "effects", "links", "lineages", "lifespans", "similarity")
# Each figure, and the options that it takes besides --layers and --width.
_FIGURES = {
    "heatmap": _HEATMAP_OPTIONS,
    "grid": _HEATMAP_OPTIONS,
    "distribution": {"axis"},
    "trend": {"against"},
    "comparison": {"against"},
    "shared-axes": {"against"},
    **{name: set() for name in _PLAIN},
}
_OF_ONE_LAYER = ("heatmap", "distribution", "language-pairs")


@click.command(epilog=f"NAME is one of {', '.join(_FIGURES)}.")
@click.argument("name", type=click.Choice(list(_FIGURES)), metavar="NAME")
@options.warehouse
@click.option("--out", required=True, metavar="FILE", help="Ending in .svg, .png, .pdf or .json (Vega-Lite).")
@click.option("--width", metavar="WIDTH", help="column, page or a number of points.  [default: column, if it fits]")
@click.option("--layers", "--layer", default="all", help=f"Which fitted layers; one for {', '.join(_OF_ONE_LAYER)}.")
@click.option("--axes", type=click.IntRange(1), default=5, help="How many axes a heatmap shows.")
@click.option("--axis", type=int, multiple=True, help="Show this axis instead; may be repeated for a heatmap.")
@click.option("--words", type=click.IntRange(1), default=5, help="How many words of each axis a heatmap shows.")
@click.option("--typical", is_flag=True, help="Show typical stable axes in a heatmap, not the most skewed.")
@click.option("--kind", help="Show only axes of this kind in a heatmap, such as meaning.")
@click.option("--stability", type=click.FloatRange(0, 1), help="Show only axes at least this stable in a heatmap.")
@click.option(
    "--against", metavar="DIR", multiple=True, help="Another run, DIR or DIR@FIT; may be repeated for curves."
)
def figure(name: str, warehouse: "Location", out: str, width: str | None, **choices: Any) -> None:
    """Save a chart as SVG, PNG, PDF or Vega-Lite JSON, with text of 7 points or more."""
    _refuse_unused_options(name)
    from icadb import reports

    click.echo(reports.save_figure(_chart(name, warehouse, **choices), out, width))


def _chart(
    name: str,
    warehouse: "Location",
    layers: str,
    axes: int,
    axis: tuple[int, ...],
    words: int,
    typical: bool,
    kind: str | None,
    stability: float | None,
    against: tuple[str, ...],
) -> "Chart":
    from icadb import queries, reports
    from icadb.reports.statements import fitted

    if name == "comparison":
        if not against:
            raise click.UsageError("comparison needs another run. Name it with --against.")
        return reports.runs_chart([warehouse, *against], layers)
    chosen = fitted(warehouse, layers)
    if name in _OF_ONE_LAYER and len(chosen) > 1:
        raise click.UsageError(f"{name} shows one layer. Name it, as in --layer {chosen[-1]}.")
    where = chosen[0] if name in _OF_ONE_LAYER else chosen
    if name == "shared-axes":
        if len(against) != 1:
            raise click.UsageError("shared-axes needs exactly one other run. Name it with --against.")
        return reports.shared_axes_chart(queries.compare(warehouse, against[0], chosen))
    arguments: dict[str, Any] = {}
    if name in ("heatmap", "grid"):
        arguments = {
            "axes": axis or axes,
            "n_words": words,
            "typical": typical,
            "kind": kind,
            "min_stability": stability,
        }
    elif name == "trend":
        arguments = {"against": against}
    elif name == "distribution":
        if len(axis) != 1:
            raise click.UsageError("distribution shows one axis. Name it, as in --axis 1.")
        arguments = {"axis": axis[0]}
    chart: Chart = getattr(reports, f"{name.replace('-', '_')}_chart")(warehouse, where, **arguments)
    return chart


def _refuse_unused_options(name: str) -> None:
    source = click.get_current_context().get_parameter_source
    given = {option for option in set[str]().union(*_FIGURES.values()) if source(option) != ParameterSource.DEFAULT}
    if unused := given - _FIGURES[name]:
        raise click.UsageError(f"--{min(unused)} does not apply to {name}. Leave it out.")
    if {"axes", "axis"} <= given:
        raise click.UsageError("--axes counts the axes and --axis names one. Give only one of the two.")


COMMANDS = [figure]
