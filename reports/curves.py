"""Form and meaning by layer, for one run or for several."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import altair as alt
import polars as pl

from icadb.common.layers import Layers, choose_layers
from icadb.common.progress import note
from icadb.queries import run_names
from icadb.queries.cautions import comparability
from icadb.reports.statements import fitted, statement
from icadb.reports.theme import BLUE, GREEN, HEIGHT, MUTED, ORANGE, PINK, PLUM, WIDTH, Chart, drawable, finish
from icadb.warehouse import Location, Warehouse, open_warehouse
from icadb.warehouse.tables.measures import MEASURES

# For each panel, its measure and the one that stands in where a run was measured before that existed.
_PANELS = {"Form": ("spelling_share", "form_share"), "Meaning": ("aligned_score", "translation_score")}
_BASELINE = "PCA axes (baseline)"
# What sets a run apart comes last in its name, so a long name is broken and not cut.
_WRAPPED_LABEL = "length(datum.label) > 44 ? split(datum.label, ', ') : datum.label"
# Lists of unlike length, so that a style repeats late. Dashes and shapes tell series apart in greyscale.
_COLOURS = [BLUE, ORANGE, GREEN, PINK, PLUM]
_DASHES = [[1, 0], [6, 3], [2, 2], [9, 2, 2, 2]]
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]


def trend_chart(warehouse: Location, layers: Layers = "all", against: Sequence[Location] = ()) -> Chart:
    """Form and meaning by layer, with 95% intervals, beside the PCA baseline and the runs in `against`."""
    store = open_warehouse(warehouse)
    chosen = fitted(store, layers)
    runs = _run_rows([store, *against]) if against else _measures(store, store.basis, f"{store.basis.upper()} axes")
    if store.basis != "pca":
        runs = pl.concat([runs, _measures(store, "pca", _BASELINE)])
    return curves(runs, chosen, several_runs=bool(against))


def runs_chart(runs: Sequence[Location], layers: Layers = "all") -> Chart:
    """Form and meaning by layer for any number of runs, each named by what sets it apart."""
    return curves(_run_rows(runs), layers, several_runs=True)


def run_cautions(runs: Sequence[Location]) -> list[str]:
    """What would set these runs' curves apart even if their models were the same."""
    return comparability(*((store, store.require_fitted()) for store in map(open_warehouse, runs))).cautions


def measures_drawn(rows: pl.DataFrame) -> dict[str, str]:
    """Each panel's measure. The older ones are drawn if any run has only those, since a panel must not mix two."""
    counts = Counter(rows["measure"])
    outdated = counts["spelling_share"] < counts["form_share"]
    best = {panel: newer if counts[newer] and not outdated else older for panel, (newer, older) in _PANELS.items()}
    return {panel: measure for panel, measure in best.items() if counts[measure]}


def curves(rows: pl.DataFrame, layers: Layers, several_runs: bool) -> Chart:
    """A panel for each measure. `rows` has the columns of `layer_measures`, and `series`."""
    chosen = choose_layers(layers, sorted(set(rows["layer"])), "the runs have fitted")
    rows = rows.filter(pl.col("layer").is_in(chosen))
    titles = {measure: f"{panel}: {MEASURES[measure].title.lower()}" for panel, measure in measures_drawn(rows).items()}
    rows = rows.filter(pl.col("measure").is_in(list(titles))).with_columns(panel=pl.col("measure").replace(titles))
    panel = lines(rows, "Mean over axes")
    facet = alt.Facet("panel:N", sort=list(titles.values())).header(labelAnchor="start", labelPadding=6)
    chart = panel.facet(facet, columns=2, data=alt.NamedData("rows"), spacing=20)
    sql = statement("trend", layers=chosen, measures=titles) + "\n-- Run it in each warehouse." * several_runs
    return finish(chart.resolve_axis(x="independent", y="independent"), rows, "Form and meaning by layer", sql)


def lines(rows: pl.DataFrame, y_title: str) -> alt.LayerChart:
    """A line for each `series` through its `mean` at each `layer`, in a band from `low` to `high`."""
    layers = sorted(set(rows["layer"]))
    series = drawable(rows["series"]).unique(maintain_order=True).to_list()

    def scale(styles: Sequence[Any]) -> alt.Scale:
        return alt.Scale(domain=series, range=[style for style, _ in zip(cycle(styles), series)])

    run_colours = cycle(_COLOURS)
    colours = [MUTED if name == _BASELINE else next(run_colours) for name in series]
    base = alt.Chart().encode(
        alt.X("layer:Q", title="Layer")
        .scale(domain=[layers[0] - 0.4, layers[-1] + 0.4], nice=False, zero=False)
        .axis(values=layers, format="d", tickCount=len(layers) + 1),
        alt.Color("series:N", title=None, scale=scale(colours)).legend(
            direction="vertical", labelExpr=_WRAPPED_LABEL, labelLimit=270, symbolOpacity=1, symbolStrokeWidth=0
        ),
    )
    interval = base.encode(alt.Y("low:Q", title=y_title), alt.Y2("high"))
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


def _run_rows(runs: Sequence[Location]) -> pl.DataFrame:
    stores = [open_warehouse(run) for run in runs]
    for caution in run_cautions(stores):
        note(caution)
    return pl.concat(_measures(store, store.basis, name) for store, name in zip(stores, run_names(stores), strict=True))


def _measures(store: Warehouse, basis: str, series: str) -> pl.DataFrame:
    return store.sql("SELECT *, $series AS series FROM layer_measures WHERE basis = $basis", basis=basis, series=series)
