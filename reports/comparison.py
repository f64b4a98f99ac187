"""`icadb compare --html`: two warehouses' curves side by side, and the axes that they share."""

from pathlib import Path

import altair as alt
import polars as pl

from icadb.common.layers import Layers
from icadb.queries.comparison import SHARED_CORRELATION, Comparison
from icadb.reports.curves import curves, measures_drawn
from icadb.reports.pages import Destination, write_page
from icadb.reports.shapes import bars
from icadb.reports.theme import BLUE, Chart, finish
from icadb.warehouse.tables.measures import MEASURES

_MATCHES_SHOWN = 50


def comparison_chart(comparison: Comparison, layers: Layers = "all") -> Chart:
    """Both runs' form and meaning by layer."""
    return curves(_curve_rows(comparison), layers, several_runs=True)


def shared_axes_chart(comparison: Comparison) -> Chart:
    """For each pair of layers, the share of matched axes that the two warehouses have in common."""
    rows = comparison.layers.with_columns(share=pl.col("shared_axes") / pl.col("matched_axes"))
    chart = bars(len(rows)).encode(
        alt.X("layer_a:O", title="Layer of A"),
        alt.Y("share:Q", title="Shared axes").scale(domain=[0, 1]).axis(format="%"),
        color=alt.value(BLUE),
        tooltip=["layer_a:O", "layer_b:O", "shared_axes:Q", "matched_axes:Q"],
    )
    return finish(chart, rows, "Share of axes in common, by layer")


def write_comparison(comparison: Comparison, out: Destination) -> Path:
    """Write what `queries.compare` found as one HTML file."""
    shared = comparison.axes.filter(pl.col("correlation").abs() >= SHARED_CORRELATION)
    pairs = [
        {**pair, "matches": shared.filter(layer_a=pair["layer_a"]).head(_MATCHES_SHOWN).to_dicts()}
        for pair in comparison.layers.to_dicts()
    ]
    return write_page(
        "comparison",
        out,
        {"comparison": comparison_chart(comparison), "shared": shared_axes_chart(comparison)},
        comparison=comparison,
        pairs=pairs,
        threshold=SHARED_CORRELATION,
        drawn={panel: MEASURES[name] for panel, name in measures_drawn(_curve_rows(comparison)).items()},
    )


def _curve_rows(comparison: Comparison) -> pl.DataFrame:
    return pl.concat(
        comparison.curves.filter(side=side, basis=basis).with_columns(series=pl.lit(f"{side.upper()}: {name}"))
        for side, name, basis in zip("ab", comparison.names, comparison.bases, strict=True)
    )
