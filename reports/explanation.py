"""`icadb explain --html`: a text, and each word's strongest axes at each layer."""

from pathlib import Path
from typing import Any

import altair as alt
import polars as pl

from icadb.reports.pages import Destination, write_page
from icadb.reports.theme import Chart, finish, kind_colour
from icadb.warehouse import Location, open_warehouse


def explanation_chart(frame: pl.DataFrame) -> Chart:
    """The kind and score of each word's strongest axis at each layer, from what `ingest.explain` returns."""
    rows = frame.filter(rank=1).select("position", "word", "layer", "axis", "value", "kind", "name")
    base = alt.Chart().encode(alt.Y("position:O", axis=None))
    dots = base.mark_circle(opacity=1).encode(
        alt.X("layer:O", title="Layer").axis(orient="top"),
        alt.Size("value:Q", legend=None).scale(range=[0, 420]),
        kind_colour(rows),
        tooltip=["word:N", "layer:O", "axis:O", "name:N", "kind:N", alt.Tooltip("value:Q", format=".1f")],
    )
    words = base.transform_aggregate(groupby=["position", "word"], layers="count()")
    words = words.mark_text(align="right", dx=-6, fontSize=13, limit=130).encode(x=alt.value(0), text="word:N")
    chart = alt.LayerChart(layer=[dots, words], width=alt.Step(34), height=alt.Step(26))
    return finish(chart, rows, "Each word's strongest axis at each layer")


def write_explanation(warehouse: Location, text: str, frame: pl.DataFrame, out: Destination) -> Path:
    """Write what `ingest.explain` found for `text` as one HTML file."""
    store = open_warehouse(warehouse)
    words: list[dict[str, Any]] = []
    end = 0
    for rows in frame.sort("position", "layer", "rank").partition_by("position"):
        word = rows.row(0, named=True)
        layers = [layer.to_dicts() for layer in rows.partition_by("layer")]
        words.append({**word, "before": text[end : word["char_start"]], "layers": layers})
        end = word["char_end"]
    return write_page(
        "explanation",
        out,
        {"explanation": explanation_chart(frame)},
        model=store.title,
        corpus=store.provenance["corpus"],
        words=words,
        after=text[end:],
        highest=max(*frame["value"], 1),
    )
