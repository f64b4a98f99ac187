"""Charts of how the axes of a layer differ from those of another: form and meaning, kinds, skewness."""

import altair as alt
import polars as pl

from icadb.common.layers import Layers
from icadb.reports.statements import run_on_layers
from icadb.reports.theme import BLUE, BLUES, HEIGHT, KIND_COLOURS, MUTED, WIDTH, Chart, colours, finish, kind_colour
from icadb.warehouse import Location

_MEASURE_TITLES = {"form_share": "Spelling: form share", "translation_score": "Meaning: translation score"}


def trend_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """Form share and translation score by layer, with 95% intervals, for ICA and for PCA."""
    rows, sql = run_on_layers("trend", warehouse, layers)
    rows = rows.with_columns(series=pl.col("basis").replace({"ica": "ICA axes", "pca": "PCA axes (baseline)"}))
    return curves(rows, {"ICA axes": BLUE, "PCA axes (baseline)": MUTED}, sql)


def curves(rows: pl.DataFrame, series_colours: dict[str, str], sql: str) -> Chart:
    """A panel for each measure. `rows` has the columns of `layer_measures`, and `series`."""
    rows = rows.filter(pl.col("measure").is_in(list(_MEASURE_TITLES)))
    rows = rows.with_columns(pl.col("measure").replace(_MEASURE_TITLES))
    layers = sorted(set(rows["layer"]))
    base = alt.Chart().encode(
        alt.X("layer:Q", title="Layer")
        .scale(domain=[layers[0] - 0.4, layers[-1] + 0.4], nice=False, zero=False)
        .axis(values=layers, format="d", tickCount=len(layers) + 1),
        alt.Color("series:N", title=None, scale=colours(series_colours)).legend(
            labelLimit=300, symbolOpacity=1, symbolType="stroke", symbolSize=500, symbolStrokeWidth=2
        ),
    )
    interval = base.encode(alt.Y("low:Q", title="Mean over axes"), alt.Y2("high"))
    means = base.encode(alt.Y("mean:Q"))
    dashes = alt.StrokeDash("series:N", title=None).scale(domain=list(series_colours), range=[[1, 0], [5, 3]])
    numbers = [alt.Tooltip(f"{name}:Q", format=".3f") for name in ("mean", "low", "high")]
    panel = alt.LayerChart(
        layer=[
            interval.mark_area(opacity=0.16),
            interval.mark_rule(),
            means.mark_line(strokeWidth=2).encode(dashes),
            means.mark_circle(size=36, opacity=1).encode(tooltip=["series:N", "layer:O", *numbers]),
        ],
        width=WIDTH,
        height=HEIGHT,
    )
    measure = alt.Facet("measure:N", sort=list(_MEASURE_TITLES.values())).header(labelAnchor="start")
    chart = panel.facet(measure, columns=2, data=alt.NamedData("rows"), spacing=28)
    chart = chart.resolve_axis(x="independent", y="independent")
    return finish(chart, rows, "Form share and translation score by layer", sql)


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


def bars(count: int) -> alt.Chart:
    """A bar chart whose bars stay slim when there are few."""
    width = alt.RelativeBandSize(min(0.85, 0.14 * count))
    return alt.Chart(mark=alt.MarkDef("bar", width=width, stroke="white", strokeWidth=0.5), width=WIDTH, height=HEIGHT)
