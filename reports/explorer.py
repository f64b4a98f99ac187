"""`icadb report --html`: the finding, the paper's figures and every axis, in one file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from icadb.common.layers import format_layers
from icadb.common.stability import UNSTABLE_BELOW
from icadb.queries import finding
from icadb.reports.axis_charts import distribution_chart
from icadb.reports.curves import measures_drawn, run_cautions, trend_chart
from icadb.reports.evidence_charts import effects_chart, language_pairs_chart, languages_chart
from icadb.reports.explorer_data import explorer_data
from icadb.reports.explorer_text import EVIDENCE, SHOWN_MEASURES, provenance_lines, table_columns
from icadb.reports.heatmaps import PAPER_AXES, PAPER_WORDS, choose_axes, grid_chart, heatmap_chart, heatmap_rows
from icadb.reports.layer_charts import kinds_chart, skewness_chart
from icadb.reports.lineage_charts import lifespans_chart, lineages_chart, links_chart, similarity_chart
from icadb.reports.pages import Destination, write_page
from icadb.reports.statements import statement
from icadb.reports.theme import Chart, NothingToDraw, chart_values
from icadb.warehouse import Location, Warehouse, open_warehouse
from icadb.warehouse.definitions import describe
from icadb.warehouse.manifest import TOP_WORDS
from icadb.warehouse.tables.measures import KINDS


def write_report(
    warehouse: Location, out: Destination, *, sentences: bool = True, against: Sequence[Location] = ()
) -> Path:
    """Write the explorer. With `sentences=False` it holds single words only, and nothing of their places.

    The curves of the runs in `against`, such as an untrained control, are drawn beside this one's.
    """
    store = open_warehouse(warehouse)
    layers = store.require_fitted()
    others = [open_warehouse(run) for run in against]
    facts = store.provenance
    sentences = sentences and store.dataset.has_sentences and not facts.get("sentences_left_out")
    axes = store.sql(statement("page_axes"))
    summary = store.sql(statement("page_layers"), least=UNSTABLE_BELOW)
    drawn = measures_drawn(pl.concat(run.sql("FROM layer_measures") for run in [store, *others]))
    # The heatmap opens where meaning peaks or, if that is not measured, at the last layer.
    opening_layer = summary.sort(drawn.get("Meaning", "layer"))["layer"][-1]
    charts, missing = _charts(store, opening_layer, others)
    found = finding(store)
    unlike = run_cautions([store, *others]) if others else []
    return write_page(
        "report",
        out,
        charts,
        missing=missing,
        data={**explorer_data(store, axes, sentences), **_heatmap_data(store), "openingLayer": opening_layer},
        model=store.title,
        fit=store.fit,
        basis=store.basis.upper(),
        facts=facts,
        provenance=provenance_lines(store, summary),
        finding=found,
        cautions=[*found.cautions, *(f"Beside the other runs: {caution}" for caution in unlike)],
        outdated=axes["word_share"].is_null().all(),
        has_control=any(run.dataset.is_untrained for run in others),
        drawn=drawn,
        example=store.sql(statement("page_example", layer=opening_layer), least=UNSTABLE_BELOW).row(0, named=True),
        layers=layers,
        layer_ranges=format_layers(layers).replace("-", "–").replace(",", ", "),
        summary=summary.to_dicts(),
        n_axes=len(axes),
        n_stable=None if summary["n_stable"].has_nulls() else summary["n_stable"].sum(),
        n_top_words=TOP_WORDS,
        sentences=sentences,
        columns=table_columns(axes, drawn),
        features=axes["best_feature"].drop_nulls().unique().sort().to_list(),
        measures=SHOWN_MEASURES,
        evidence=EVIDENCE,
        kinds=KINDS,
        views={name: describe(name)[0] for name in ("lineages", "language_pairs")},
    )


def _charts(store: Warehouse, layer: int, against: Sequence[Location]) -> tuple[dict[str, Chart], dict[str, str]]:
    """The charts, and for each that cannot be drawn, the reason."""
    makers: dict[str, Callable[[Warehouse], Chart]] = {
        "trend": partial(trend_chart, against=against),
        "heatmap": partial(heatmap_chart, layer=layer),
        "grid": grid_chart,
        "languages": languages_chart,
        "pairs": partial(language_pairs_chart, layer=layer),
        "distribution": partial(distribution_chart, layer=layer, axis=1),
        "kinds": kinds_chart,
        "skewness": skewness_chart,
        "effects": effects_chart,
        "links": links_chart,
        "lineages": lineages_chart,
        "lifespans": lifespans_chart,
        "similarity": similarity_chart,
    }
    charts, missing = {}, {}
    for name, make in makers.items():
        try:
            charts[name] = make(store)
        except NothingToDraw as reason:
            missing[name] = str(reason)
    return charts, missing


def _heatmap_data(store: Warehouse) -> dict[str, Any]:
    """The cells of the typical axes, and the SQL of what the page draws for any layer or axis."""
    typical = {layer: choose_axes(store, layer, PAPER_AXES, typical=True) for layer in store.fitted_layers}
    cells, grid_sql = heatmap_rows(store, typical, PAPER_WORDS) if any(typical.values()) else (pl.DataFrame(), "")
    names = ("heatmap", "distribution", "axis_sentences", "axis_quantiles")
    sql = {name: statement(name, n_words=PAPER_WORDS) for name in names}
    return {"typicalCells": chart_values(cells), "sql": {**sql, "typicalGrid": grid_sql}}
