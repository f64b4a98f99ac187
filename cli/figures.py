"""The command that saves a chart for a paper."""

import click
from click.core import ParameterSource

from icadb.cli import options

_HEATMAP_OPTIONS = {"axes", "axis", "words", "typical", "kind", "stability"}
# Each figure, and the options that it takes besides --layers and --width.
_FIGURES = {
    "heatmap": _HEATMAP_OPTIONS,
    "grid": _HEATMAP_OPTIONS,
    "distribution": {"axis"},
    "comparison": {"against"},
    "shared-axes": {"against"},
    **{name: set() for name in ("trend", "kinds", "skewness", "links", "lineages", "lifespans", "similarity")},
}


@click.command()
@click.argument("name", type=click.Choice(list(_FIGURES)), metavar="NAME")
@options.warehouse
@click.option("--out", required=True, metavar="FILE", help="Ending in .svg, .png, .pdf or .json (Vega-Lite).")
@click.option("--width", metavar="WIDTH", help="column, page or a number of points.  [default: column, if it fits]")
@click.option("--layers", "--layer", default="all", help="Which fitted layers; one for heatmap and distribution.")
@click.option("--axes", type=click.IntRange(1), default=5, help="How many leading axes a heatmap shows.")
@click.option("--axis", type=int, multiple=True, help="Show this axis instead; may be repeated for a heatmap.")
@click.option("--words", type=click.IntRange(1), default=5, help="How many words of each axis a heatmap shows.")
@click.option("--typical", is_flag=True, help="Show typical stable axes in a heatmap, not the most skewed.")
@click.option("--kind", help="Show only axes of this kind in a heatmap, such as meaning.")
@click.option("--stability", type=click.FloatRange(0, 1), help="Show only axes at least this stable in a heatmap.")
@click.option("--against", metavar="DIR", help="The second warehouse of comparison and shared-axes.")
def figure(
    name: str,
    warehouse: str,
    out: str,
    width: str | None,
    layers: str,
    axes: int,
    axis: tuple[int, ...],
    words: int,
    typical: bool,
    kind: str | None,
    stability: float | None,
    against: str | None,
) -> None:
    """Save a chart as SVG, PNG, PDF or Vega-Lite JSON.

    NAME is heatmap, grid, distribution, trend, kinds, skewness, links, lineages, lifespans, similarity,
    comparison or shared-axes.
    """
    _refuse_unused_options(name)
    from icadb import queries, reports
    from icadb.reports.statements import fitted

    chosen = fitted(warehouse, layers)
    if name in ("heatmap", "distribution") and len(chosen) > 1:
        raise click.UsageError(f"{name} shows one layer. Name it, as in --layer {chosen[-1]}.")
    if name == "heatmap":
        chart = reports.heatmap_chart(
            warehouse, chosen[0], axis or axes, words, typical=typical, kind=kind, min_stability=stability
        )
    elif name == "grid":
        chart = reports.grid_chart(
            warehouse, chosen, axis or axes, words, typical=typical, kind=kind, min_stability=stability
        )
    elif name == "distribution":
        if len(axis) != 1:
            raise click.UsageError("distribution shows one axis. Name it, as in --axis 1.")
        chart = reports.distribution_chart(warehouse, chosen[0], axis[0])
    elif "against" in _FIGURES[name]:
        if against is None:
            raise click.UsageError(f"{name} needs a second warehouse. Name it with --against.")
        # The curves cover every layer whichever are matched, and matching is the slow part.
        found = queries.compare(warehouse, against, chosen[:1] if name == "comparison" else chosen)
        chart = reports.comparison_chart(found, layers) if name == "comparison" else reports.shared_axes_chart(found)
    else:
        chart = getattr(reports, f"{name}_chart")(warehouse, chosen)
    click.echo(reports.save_figure(chart, out, width))


def _refuse_unused_options(name: str) -> None:
    source = click.get_current_context().get_parameter_source
    given = {option for option in set[str]().union(*_FIGURES.values()) if source(option) != ParameterSource.DEFAULT}
    if unused := given - _FIGURES[name]:
        raise click.UsageError(f"--{min(unused)} does not apply to {name}. Leave it out.")
    if {"axes", "axis"} <= given:
        raise click.UsageError("--axes counts the leading axes and --axis names one. Give only one of the two.")


COMMANDS = [figure]
