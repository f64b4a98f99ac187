"""Charts that relate layers to one another: links, lineages and similarity."""

import altair as alt
import polars as pl

from icadb.common.layers import Layers
from icadb.reports.shapes import bars, matrix
from icadb.reports.statements import fitted, run_on_layers
from icadb.reports.theme import BLUE, BLUES, GREY, ORANGE, RULE, Chart, NothingToDraw, colours, finish
from icadb.warehouse import Location


def links_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """How closely the axes of each layer match those of the next."""
    rows, sql = _across_layers("links", warehouse, layers)
    rows = rows.with_columns(pair=pl.format("{}–{}", "layer", "next_layer"))
    strengths = {"0.9–1.0": BLUES[3], "0.7–0.9": BLUES[2], "0.5–0.7": BLUES[1], "0.0–0.5": RULE}
    chart = bars(rows["pair"].n_unique()).encode(
        alt.X("pair:O", title="Layers", sort=rows["pair"].unique(maintain_order=True).to_list()),
        alt.Y("links:Q", title="Matched axes"),
        alt.Color("strength:N", title="|r| of the match", scale=colours(strengths)).legend(columnPadding=4),
        alt.Order("strength:N", sort="descending"),
        tooltip=["layer:O", "next_layer:O", "strength:N", "links:Q"],
    )
    return finish(chart, rows, "Strength of the links between neighbouring layers", sql)


def lineages_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """How many axes are born in each layer, continue from the one before, and end there."""
    rows, sql = _across_layers("lineages", warehouse, layers)
    fates = {"continued": BLUE, "born": ORANGE, "ended": GREY}
    chart = (
        bars(len(rows))
        .transform_fold(list(fates), as_=["fate", "axes"])
        .transform_calculate(height="datum.fate === 'ended' ? -datum.axes : datum.axes")
        .encode(
            alt.X("layer:O", title="Layer"),
            alt.Y("height:Q", title="Axes").axis(labelExpr="abs(datum.value)"),
            alt.Color("fate:N", title=None, scale=colours(fates)),
            alt.Order("fate:N", sort="descending"),
            tooltip=["layer:O", "fate:N", "axes:Q"],
        )
    )
    return finish(chart, rows, "Axes born, continued and ended by layer", sql)


def lifespans_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """How many lineages run from each layer to each later one."""
    rows, sql = _across_layers("lifespans", warehouse, layers)
    base = alt.Chart().encode(
        alt.X("last_layer:O", title="Last layer"),
        alt.Y("first_layer:O", title="Born in layer"),
        tooltip=["first_layer:O", "last_layer:O", "lineages:Q"],
    )
    chart = matrix(base, "lineages", "Lineages", max(rows["lineages"]), _height(rows["last_layer"]), counts=True)
    return finish(chart, rows, "Lineages by first and last layer", sql)


def similarity_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """CKA and SVCCA between every two layers."""
    rows, sql = _across_layers("similarity", warehouse, layers)
    rows = rows.unpivot(["CKA", "SVCCA"], index=["layer", "other_layer"], variable_name="measure")
    base = alt.Chart().encode(
        alt.X("other_layer:O", title="Layer"),
        alt.Y("layer:O", title="Layer"),
        tooltip=["measure:N", "layer:O", "other_layer:O", alt.Tooltip("value:Q", format=".3f")],
    )
    panel = matrix(base, "value", "Similarity", 1, _height(rows["layer"]))
    measure = alt.Facet("measure:N").header(labelAnchor="start")
    chart = panel.facet(measure, columns=2, data=alt.NamedData("rows"), spacing=28)
    return finish(chart.resolve_axis(x="independent", y="independent"), rows, "Similarity of every two layers", sql)


def _across_layers(name: str, warehouse: Location, layers: Layers) -> tuple[pl.DataFrame, str]:
    if len(fitted(warehouse, layers)) < 2:
        raise NothingToDraw("This chart needs two or more layers. Choose more, or fit more with `icadb ica --layers`.")
    rows, sql = run_on_layers(name, warehouse, layers)
    if rows.is_empty():
        raise NothingToDraw("These layers are not linked. Choose neighbouring ones, or repeat `icadb ica`.")
    return rows, sql


def _height(layers: pl.Series) -> int:
    return min(260, 56 * layers.n_unique())
