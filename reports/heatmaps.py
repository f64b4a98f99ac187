"""The paper's heatmap, for one layer or for all."""

from collections.abc import Sequence

import altair as alt
import polars as pl

from icadb.common.cells import UNSTABLE_NOTE
from icadb.common.errors import InputError
from icadb.common.layers import Layers
from icadb.common.stability import UNSTABLE_BELOW
from icadb.queries.named import require_axis
from icadb.reports.statements import fitted, statement
from icadb.reports.theme import BLUES, KIND_COLOURS, MUTED, PAPER, SMALLEST_TEXT, Chart, NothingToDraw, finish
from icadb.warehouse import Location, Warehouse, open_warehouse
from icadb.warehouse.manifest import TOP_WORDS

PAPER_AXES = PAPER_WORDS = 5


def heatmap_chart(
    warehouse: Location,
    layer: int,
    axes: int | Sequence[int] = PAPER_AXES,
    n_words: int = PAPER_WORDS,
    *,
    typical: bool = False,
    kind: str | None = None,
    min_stability: float | None = None,
) -> Chart:
    """The paper's heatmap: some axes' top words on each of those axes. `axes` is how many, or which.

    The most skewed axes are shown, or `typical` stable ones; `kind` and `min_stability` narrow the choice.
    """
    store = open_warehouse(warehouse)
    chosen = choose_axes(store, layer, axes, typical, kind, min_stability)
    rows, sql = heatmap_rows(store, {layer: chosen}, n_words)
    chart = _cells(column=36, row=19, font_size=13, word_width=110, x_title="Axis").properties(title=_footnote())
    return finish(chart, rows, "Heatmap of top words on a layer's axes", sql)


def grid_chart(
    warehouse: Location,
    layers: Layers = "all",
    axes: int | Sequence[int] = PAPER_AXES,
    n_words: int = PAPER_WORDS,
    *,
    typical: bool = False,
    kind: str | None = None,
    min_stability: float | None = None,
) -> Chart:
    """The paper's figure 3: a heatmap for each layer that has such axes. See `heatmap_chart`."""
    store = open_warehouse(warehouse)
    chosen = {layer: choose_axes(store, layer, axes, typical, kind, min_stability) for layer in fitted(store, layers)}
    rows, sql = heatmap_rows(store, chosen, n_words)
    panel = alt.Facet("layer:O").header(
        labelExpr="'Axes of layer ' + datum.value", labelAnchor="end", labelPadding=3, labelFontSize=12
    )
    # Tight enough for the paper's twelve layers to fit one page.
    chart = _cells(column=26, row=11.25, font_size=SMALLEST_TEXT, word_width=74, x_title=None)
    grid = chart.facet(panel, columns=4, data=alt.NamedData("rows"), spacing=6).properties(title=_footnote())
    return finish(grid, rows, "Heatmaps of top words, one for each layer", sql)


def choose_axes(
    store: Warehouse,
    layer: int,
    axes: int | Sequence[int],
    typical: bool = False,
    kind: str | None = None,
    min_stability: float | None = None,
) -> list[int]:
    store.require_fitted(layer)
    if (axes if isinstance(axes, int) else len(axes)) < 1:
        raise InputError("A heatmap needs an axis. Ask for one or more.")
    filtered = typical or kind is not None or min_stability is not None
    if not isinstance(axes, int):
        if filtered:
            raise InputError("Named axes are shown as they are. Leave out either the axes or the filter.")
        for axis in (min(axes), max(axes)):
            require_axis(store, layer, axis)
        return sorted(set(axes))
    if not filtered:
        return list(range(1, axes + 1))
    if kind is not None and kind not in KIND_COLOURS:
        raise InputError(f"There is no kind {kind!r}. The kinds are {', '.join(KIND_COLOURS)}.")
    measured = store.sql(f"SELECT count(stability) FROM axes WHERE layer = {layer:d}").item()
    if min_stability is not None and not measured:
        raise InputError(f"Layer {layer} has no stability to filter by. Measure it with `icadb validate`.")
    if typical and measured and min_stability is None:
        min_stability = UNSTABLE_BELOW
    query = f"FROM heatmap_axes({layer:d}, {axes:d}, typical := $typical, of_kind := $kind, min_stability := $least)"
    return store.sql(query, typical=typical, kind=kind, least=min_stability)["axis"].to_list()


def heatmap_rows(store: Warehouse, axes_by_layer: dict[int, list[int]], n_words: int) -> tuple[pl.DataFrame, str]:
    """The cells, with each axis's column and the heading of that column, and their SQL."""
    if not 1 <= n_words <= TOP_WORDS:
        raise InputError(f"Each axis stores {TOP_WORDS} top words; ask for 1-{TOP_WORDS}.")
    chosen = {layer: axes for layer, axes in axes_by_layer.items() if axes}
    if not chosen:
        raise NothingToDraw("No axis of these layers has that kind and stability. Loosen the filter.")
    parts = [statement("heatmap", layer=layer, axes=axes, n_words=n_words) for layer, axes in chosen.items()]
    sql = parts[0] if len(parts) == 1 else "\nUNION ALL\n".join(f"({part})" for part in parts)
    star = pl.when(pl.col("stability") < UNSTABLE_BELOW).then(pl.lit("*")).otherwise(pl.lit(""))
    column = pl.col("axis").rank("dense").over("layer")
    rows = pl.concat(store.sql(part) for part in parts)  # DuckDB takes half as long again for their union
    return rows.with_columns(column=column, heading=pl.col("axis").cast(pl.String) + star), sql


def _footnote() -> alt.Title:
    """An expression, since the page swaps the rows, and only some hold a star."""
    starred = "indexof(join(pluck(data('rows'), 'heading')), '*') >= 0"
    text = alt.ExprRef(f"{starred} ? '* {UNSTABLE_NOTE}' : ''")
    return alt.Title(
        text, orient="bottom", anchor="end", frame="bounds", color=MUTED, fontSize=SMALLEST_TEXT, fontWeight="normal"
    )


def _cells(column: int, row: float, font_size: int, word_width: int, x_title: str | None) -> alt.LayerChart:
    """Rows and columns are numbered and their labels are text marks, so no word is ever a scale's key."""
    x = alt.X("column:O", title=x_title).axis(labels=False, titlePadding=font_size + 8)
    rows = alt.Chart().encode(alt.Y("place:O", axis=None))
    shade = alt.Color("scaled:Q", title="Scaled score").scale(domain=[0, 1], range=BLUES, interpolate="lab")
    cells = rows.mark_rect(stroke=PAPER, strokeWidth=1, invalid="show").encode(
        x,
        color=alt.when("datum.scaled === null").then(alt.value(PAPER)).otherwise(shade),
        tooltip=["word:N", "lang:N", "axis:O", alt.Tooltip("value:Q", title="score", format=".1f")],
    )
    labels = rows.transform_filter("datum.column === 1")
    words = labels.mark_text(align="right", dx=-4, fontSize=font_size, limit=word_width)
    langs = labels.mark_text(align="left", dx=3, fontSize=SMALLEST_TEXT, color=MUTED)
    headings = alt.Chart().transform_filter("datum.place === 1").mark_text(baseline="top", dy=3, fontSize=font_size)
    layers = [
        cells,
        words.encode(x=alt.value(0), text="word:N").properties(name="words"),
        langs.encode(x=alt.value("width"), text="lang:N"),
        headings.encode(x, y=alt.value("height"), text="heading:N").properties(name="headings"),
    ]
    return alt.LayerChart(layer=layers, width=alt.Step(column), height=alt.Step(row))
