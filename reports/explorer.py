"""`icadb report --html`: the finding, the paper's figures and every axis, in one file."""

from pathlib import Path

from icadb.common.layers import format_layers
from icadb.queries import finding, layer_summary
from icadb.reports.axis_charts import distribution_chart
from icadb.reports.curves import trend_chart
from icadb.reports.explorer_data import explorer_data
from icadb.reports.heatmaps import PAPER_WORDS, grid_chart, heatmap_chart
from icadb.reports.layer_charts import kinds_chart, skewness_chart
from icadb.reports.lineage_charts import lifespans_chart, lineages_chart, links_chart, similarity_chart
from icadb.reports.pages import Destination, write_page
from icadb.reports.statements import statement
from icadb.reports.theme import NothingToDraw
from icadb.warehouse import Location, open_warehouse
from icadb.warehouse.manifest import TOP_WORDS

_LAYER_CHARTS = {
    "trend": trend_chart,
    "grid": grid_chart,
    "kinds": kinds_chart,
    "skewness": skewness_chart,
    "links": links_chart,
    "lineages": lineages_chart,
    "lifespans": lifespans_chart,
    "similarity": similarity_chart,
}


def write_report(warehouse: Location, out: Destination, *, sentences: bool = True) -> Path:
    """Write the explorer. With `sentences=False` it holds single words only, and nothing of their places."""
    from icadb.warehouse.definitions import describe

    store = open_warehouse(warehouse)
    layers = store.require_fitted()
    summary = layer_summary(store)
    # The heatmap opens where meaning peaks or, if that is not measured, at the last layer.
    opening_layer = summary.sort("translation_score", "layer")["layer"][-1]
    charts = {
        "heatmap": heatmap_chart(store, opening_layer),
        "distribution": distribution_chart(store, opening_layer, 1),
    }
    missing = {}
    for name, draw in _LAYER_CHARTS.items():
        try:
            charts[name] = draw(store)
        except NothingToDraw as reason:
            missing[name] = str(reason)
    data = explorer_data(store, sentences)
    data["openingLayer"] = opening_layer
    data["unlinkedLayers"] = store.dataset.unlinked_layers()
    data["sql"] = {
        name: statement(name, n_words=PAPER_WORDS)
        for name in ("heatmap", "distribution", "axis_sentences", "axis_quantiles")
    }
    return write_page(
        "report",
        out,
        charts,
        missing=missing,
        data=data,
        model=store.title,
        facts=store.provenance,
        finding=finding(store),
        layers=layers,
        layer_ranges=format_layers(layers).replace("-", "–").replace(",", ", "),
        summary=summary.to_dicts(),
        n_axes=summary["n_axes"].sum(),
        n_top_words=TOP_WORDS,
        validated=bool(store.dataset.of_kind("validation")),
        sentences=sentences,
        definitions=describe("axes")[1],
    )
