"""`icadb compare --html`: two warehouses' curves side by side, and the axes that they share."""

from pathlib import Path

import altair as alt
import polars as pl

from icadb.common.layers import Layers
from icadb.queries.comparison import SHARED_CORRELATION, Comparison
from icadb.reports.curves import curves
from icadb.reports.pages import Destination, write_page
from icadb.reports.shapes import bars
from icadb.reports.theme import BLUE, Chart, finish

_MATCHES_SHOWN = 25


def comparison_chart(comparison: Comparison, layers: Layers = "all") -> Chart:
    """Both warehouses' form share and translation score by layer."""
    names = {"a": f"A: {comparison.names[0]}", "b": f"B: {comparison.names[1]}"}
    rows = comparison.curves.filter(basis="ica").with_columns(series=pl.col("side").replace(names))
    return curves(rows, layers, "\n-- Run it in each warehouse.")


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
    pairs = [
        {**pair, "matches": comparison.axes.filter(layer_a=pair["layer_a"]).head(_MATCHES_SHOWN).to_dicts()}
        for pair in comparison.layers.to_dicts()
    ]
    charts = {"comparison": comparison_chart(comparison), "shared": shared_axes_chart(comparison)}
    return write_page("comparison", out, charts, comparison=comparison, pairs=pairs, threshold=SHARED_CORRELATION)
