"""Charts of the evidence beyond top words: how languages are joined, and what ablating axes costs."""

import altair as alt
import polars as pl

from icadb.common.layers import Layers
from icadb.reports.curves import lines
from icadb.reports.shapes import matrix
from icadb.reports.statements import run_on_layers
from icadb.reports.theme import Chart, NothingToDraw, finish
from icadb.warehouse import Location

_ROW_HEIGHT, _LOWEST_ROW, _HEIGHT = 34, 14, 260


def languages_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """Each language's mean score with the others, by layer. The least joined language comes last."""
    rows, sql = _language_rows("languages", warehouse, layers)
    order = rows.group_by("lang").agg(pl.col("score").mean()).sort("score", "lang", descending=[True, False])
    base = alt.Chart().encode(
        alt.X("layer:O", title="Layer"),
        alt.Y("lang:N", title=None, sort=order["lang"].to_list()),
        tooltip=["lang:N", "layer:O", alt.Tooltip("score:Q", format=".3f")],
    )
    chart = matrix(base, "score", "Mean with the other languages", max(*rows["score"], 0.1), _height(rows))
    return finish(chart, rows, "How well each language is joined to the others, by layer", sql)


def language_pairs_chart(warehouse: Location, layer: int) -> Chart:
    """The score of every pair of languages at one layer."""
    rows, sql = _language_rows("language_pairs", warehouse, layer)
    base = alt.Chart().encode(
        alt.X("other_lang:N", title=None).axis(
            labelAngle=0 if rows["lang"].n_unique() <= 8 else -90, labelOverlap=False
        ),
        alt.Y("lang:N", title=None),
        tooltip=["lang:N", "other_lang:N", alt.Tooltip("score:Q", format=".3f"), "n_links:Q"],
    )
    chart = matrix(base, "score", "Score of the pair", max(*rows["score"], 0.1), _height(rows))
    return finish(chart, rows, "Score of each pair of languages", sql)


def effects_chart(warehouse: Location, layers: Layers = "all") -> Chart:
    """The mean loss from ablating an axis, and from its control, by layer, with 95% intervals over axes."""
    rows, sql = run_on_layers("effects", warehouse, layers)
    if rows.is_empty():
        raise NothingToDraw("No effect is measured at these layers. Run `icadb ablate` first.")
    return finish(lines(rows, "Mean loss (nats)"), rows, "Effect of axes and of their controls by layer", sql)


def _language_rows(name: str, warehouse: Location, layers: Layers) -> tuple[pl.DataFrame, str]:
    rows, sql = run_on_layers(name, warehouse, layers)
    rows = rows.fill_nan(None).drop_nulls("score")
    if rows.is_empty():
        raise NothingToDraw(
            "Language pairs need a parallel corpus. If this is one, repeat `icadb ica` to measure them."
        )
    return rows, sql


def _height(rows: pl.DataFrame) -> int:
    n_langs = rows["lang"].n_unique()
    return max(min(_HEIGHT, _ROW_HEIGHT * n_langs), _LOWEST_ROW * n_langs)
