"""Charts of how the axes of a layer differ from those of another: their kinds and their skewness."""

import altair as alt
import polars as pl

from icadb.common.layers import Layers
from icadb.reports.shapes import bars
from icadb.reports.statements import run_on_layers
from icadb.reports.theme import BLUES, HEIGHT, KIND_COLOURS, MUTED, WIDTH, Chart, finish, kind_colour
from icadb.warehouse import Location


def kinds_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """The share of each kind of axis in each layer."""
    rows, sql = run_on_layers("kinds", warehouse, layers)
    rows = rows.with_columns(order=pl.col("kind").replace_strict({kind: i for i, kind in enumerate(KIND_COLOURS)}))
    chart = bars(rows["layer"].n_unique()).encode(
        alt.X("layer:O", title="Layer"),
        alt.Y("share:Q", title="Share of axes").scale(domain=[0, 1]).axis(format="%"),
        kind_colour(rows),
        alt.Order("order:Q"),
        tooltip=["layer:O", "kind:N", "axes:Q", alt.Tooltip("share:Q", format=".1%")],
    )
    return finish(chart, rows, "Share of each kind of axis by layer", sql)


def skewness_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """The skewness of each layer's axes: median, quartiles, and 5th to 95th percentile."""
    rows, sql = run_on_layers("skewness", warehouse, layers)
    numbers = [alt.Tooltip(f"{name}:Q", format=".2f") for name in rows.columns[1:]]
    base = alt.Chart().encode(alt.X("layer:O", title="Layer"), tooltip=["layer:O", *numbers])
    size = min(18, 200 // len(rows))
    marks = [
        base.mark_rule(color=MUTED).encode(alt.Y("p5:Q", title="Skewness"), alt.Y2("p95")),
        base.mark_bar(color=BLUES[1], size=size).encode(alt.Y("p25:Q"), alt.Y2("p75")),
        base.mark_tick(color=BLUES[3], size=size, thickness=2, opacity=1).encode(alt.Y("median:Q")),
    ]
    return finish(alt.LayerChart(layer=marks, width=WIDTH, height=HEIGHT), rows, "Skewness of axes by layer", sql)
