"""Form and meaning by layer, for one run or for several."""

from collections.abc import Sequence
from itertools import cycle

import altair as alt
import polars as pl

from icadb.common.layers import Layers, choose_layers
from icadb.reports.statements import fitted, statement
from icadb.reports.theme import BLUE, GREEN, HEIGHT, MUTED, ORANGE, PINK, PLUM, WIDTH, Chart, drawable, finish
from icadb.warehouse import Location, open_warehouse

# For each panel, its measure and the one that stands in where a run was measured before that existed.
_PANELS = {"Spelling": ("spelling_share", "form_share"), "Meaning": ("aligned_score", "translation_score")}
_BASELINE = "PCA axes (baseline)"
# Lists of unlike length, so that a style repeats late. Dashes and shapes tell series apart in greyscale.
_COLOURS = [BLUE, ORANGE, GREEN, PINK, PLUM]
_DASHES = [[1, 0], [6, 3], [2, 2], [9, 2, 2, 2]]
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]


def trend_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """Form and meaning by layer, with 95% intervals, beside the PCA baseline."""
    store = open_warehouse(warehouse)
    rows = store.sql("FROM layer_measures ORDER BY basis").filter(pl.col("layer").is_in(fitted(store, layers)))
    return curves(rows.with_columns(series=pl.col("basis").replace({"ica": "ICA axes", "pca": _BASELINE})), "all")


def measures_drawn(rows: pl.DataFrame) -> dict[str, str]:
    """Each panel's measure: the newer one if every curve has it, since a panel must not mix two."""
    counts = dict(rows.group_by("measure").len().rows())
    best = {panel: max(measures, key=lambda measure: counts.get(measure, 0)) for panel, measures in _PANELS.items()}
    return {panel: measure for panel, measure in best.items() if measure in counts}


def curves(rows: pl.DataFrame, layers: Layers, note: str = "") -> Chart:
    """A panel for each measure. `rows` has the columns of `layer_measures`, and `series`; `note` ends the SQL."""
    chosen = choose_layers(layers, sorted(set(rows["layer"])), "the runs have fitted")
    rows = rows.filter(pl.col("layer").is_in(chosen))
    titles = {measure: f"{panel}: {measure.replace('_', ' ')}" for panel, measure in measures_drawn(rows).items()}
    rows = rows.filter(pl.col("measure").is_in(list(titles))).with_columns(panel=pl.col("measure").replace(titles))
    panel = _panel(chosen, drawable(rows["series"]).unique(maintain_order=True).to_list())
    facet = alt.Facet("panel:N", sort=list(titles.values())).header(labelAnchor="start", labelPadding=6)
    chart = panel.facet(facet, columns=2, data=alt.NamedData("rows"), spacing=20)
    sql = statement("trend", layers=chosen, measures=titles) + note
    return finish(chart.resolve_axis(x="independent", y="independent"), rows, "Form and meaning by layer", sql)


def _panel(layers: Sequence[int], series: list[str]) -> alt.LayerChart:
    def scale(styles: Sequence[object]) -> alt.Scale:
        return alt.Scale(domain=series, range=[style for style, _ in zip(cycle(styles), series)])  # type: ignore[arg-type]

    run_colours = cycle(_COLOURS)
    colours = [MUTED if name == _BASELINE else next(run_colours) for name in series]
    base = alt.Chart().encode(
        alt.X("layer:Q", title="Layer")
        .scale(domain=[layers[0] - 0.4, layers[-1] + 0.4], nice=False, zero=False)
        .axis(values=list(layers), format="d", tickCount=len(layers) + 1),
        alt.Color("series:N", title=None, scale=scale(colours)).legend(
            direction="vertical", labelLimit=260, symbolOpacity=1, symbolStrokeWidth=0
        ),
    )
    interval = base.encode(alt.Y("low:Q", title="Mean over axes"), alt.Y2("high"))
    means = base.encode(alt.Y("mean:Q"))
    numbers = [alt.Tooltip(f"{name}:Q", format=".3f") for name in ("mean", "low", "high")]
    marks = [
        interval.mark_area(opacity=0.16),
        interval.mark_rule(),
        means.mark_line(strokeWidth=1.6).encode(alt.StrokeDash("series:N", scale=scale(_DASHES))),
        means.mark_point(size=44, filled=True, opacity=1).encode(alt.Shape("series:N", scale=scale(_SHAPES))),
        # Unseen, and large enough for a finger.
        means.mark_circle(size=600, opacity=0).encode(tooltip=["series:N", "layer:O", *numbers]),
    ]
    return alt.LayerChart(layer=marks, width=WIDTH, height=HEIGHT)
