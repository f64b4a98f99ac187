"""Charts of single axes: the paper's heatmap, alone or for all layers, and an axis's distribution."""

from collections.abc import Sequence

import altair as alt

from icadb.common.errors import InputError
from icadb.common.layers import Layers
from icadb.queries.named import require_axis
from icadb.reports.statements import fitted, statement
from icadb.reports.theme import BLUE, BLUES, MUTED, WIDTH, Chart, finish
from icadb.warehouse import Location, Warehouse, open_warehouse
from icadb.warehouse.manifest import TOP_WORDS

PAPER_AXES = PAPER_WORDS = 5


def heatmap_chart(
    warehouse: Location, layer: int, axes: int | Sequence[int] = PAPER_AXES, n_words: int = PAPER_WORDS
) -> Chart:
    """The paper's heatmap: some axes' top words on each of those axes. `axes` is how many, or which."""
    store = open_warehouse(warehouse)
    sql = _heatmap_sql(store, layer, axes, n_words)
    chart = _cells(column=36, row=19, font_size=13)
    return finish(chart, store.sql(sql), "Heatmap of top words on a layer's axes", sql)


def grid_chart(
    warehouse: Location, layers: Layers = "all", axes: int | Sequence[int] = PAPER_AXES, n_words: int = PAPER_WORDS
) -> Chart:
    """The paper's figure 3: a heatmap for each layer."""
    store = open_warehouse(warehouse)
    parts = [_heatmap_sql(store, layer, axes, n_words) for layer in fitted(store, layers)]
    sql = "\nUNION ALL\n".join(f"({part})" for part in parts)
    panel = alt.Facet("layer:O").header(labelExpr="'Layer ' + datum.value", labelAnchor="end")
    chart = _cells(column=26, row=14, font_size=11).facet(panel, columns=4, data=alt.NamedData("rows"), spacing=24)
    chart = chart.resolve_axis(x="independent")
    return finish(chart, store.sql(sql), "Heatmaps of top words, one for each layer", sql)


def distribution_chart(warehouse: Location, layer: int, axis: int) -> Chart:
    """An axis's scores over all words, on a logarithmic count so that the tail shows."""
    sql = statement("distribution", layer=layer, axis=axis)
    chart = (
        alt.Chart(width=WIDTH, height=150)
        .transform_calculate(step="(datum.max - datum.min) / length(datum.histogram)")
        .transform_flatten(["histogram"], as_=["words"])
        .transform_window(bin="row_number()")
        .transform_calculate(low="datum.min + (datum.bin - 1) * datum.step", high="datum.min + datum.bin * datum.step")
        .mark_bar(color=BLUE, binSpacing=1)
        .encode(
            alt.X("low:Q", bin="binned", title="Score (standard deviations)").axis(tickCount=6, format="~r"),
            alt.X2("high"),
            alt.Y("words:Q", title="Words", stack=None)
            .scale(type="symlog", nice=False)
            .axis(values=[10**power for power in range(1, 10)], labelExpr="format(datum.value, '~s')", tickCount=20),
            tooltip=[
                alt.Tooltip("low:Q", title="from", format=".1f"),
                alt.Tooltip("high:Q", title="to", format=".1f"),
                alt.Tooltip("words:Q", format=","),
            ],
        )
    )
    return finish(chart, require_axis(warehouse, layer, axis).sql(sql), "Histogram of the axis's scores", sql)


def _heatmap_sql(store: Warehouse, layer: int, axes: int | Sequence[int], n_words: int) -> str:
    store.require_fitted(layer)
    if not 1 <= n_words <= TOP_WORDS:
        raise InputError(f"Each axis stores {TOP_WORDS} top words; ask for 1-{TOP_WORDS}.")
    if (axes if isinstance(axes, int) else len(axes)) < 1:
        raise InputError("A heatmap needs an axis. Ask for one or more.")
    if isinstance(axes, int):
        return statement("heatmap", layer=layer, n_axes=axes, n_words=n_words)
    for axis in (min(axes), max(axes)):
        require_axis(store, layer, axis)
    return statement("chosen_heatmap", layer=layer, axes=sorted(set(axes)), n_words=n_words)


def _cells(column: int, row: int, font_size: int) -> alt.LayerChart:
    """Rows are numbered and the words are text marks, so no word is ever a scale's key."""
    rows = alt.Chart().encode(alt.Y("place:O", axis=None))
    cells = rows.mark_rect(stroke="white", strokeWidth=1, invalid="show").encode(
        alt.X("axis:O", title="Axis").axis(labelFontSize=font_size - 1, labelOverlap=False),
        alt.Color("scaled:Q", title="Scaled score").scale(domain=[0, 1], range=BLUES, interpolate="lab"),
        tooltip=["word:N", "lang:N", "axis:O", alt.Tooltip("value:Q", title="score", format=".1f")],
    )
    cells.encoding.color = alt.when("datum.scaled === null").then(alt.value("white")).otherwise(cells.encoding.color)
    labels = rows.transform_aggregate(groupby=["place", "word", "lang"], cells="count()").encode(x=alt.value(0))
    words = labels.mark_text(align="right", dx=-6, fontSize=font_size, limit=font_size * 10).encode(text="word:N")
    langs = labels.mark_text(align="left", dx=6, fontSize=font_size - 2, color=MUTED)
    langs = langs.encode(x=alt.value("width"), text="lang:N")
    return alt.LayerChart(layer=[cells, words, langs], width=alt.Step(column), height=alt.Step(row))
