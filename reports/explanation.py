"""`icadb explain --html`: a text, and each word's strongest axes at each layer."""

from pathlib import Path

import altair as alt
import polars as pl

from icadb.reports.pages import Destination, write_page
from icadb.reports.theme import WIDTH, Chart, finish, kind_colour
from icadb.warehouse import Location, open_warehouse


def explanation_chart(frame: pl.DataFrame) -> Chart:
    """The kind and score of each word's strongest axis at each layer, from what `ingest.explain` returns."""
    rows = frame.filter(rank=1).select("position", "word", "layer", "axis", "value", "kind", "name")
    base = alt.Chart().encode(alt.Y("position:O", axis=None))
    dots = base.mark_circle(opacity=1).encode(
        alt.X("layer:O", title="Layer").axis(orient="top"),
        alt.Size("value:Q", legend=None).scale(range=[0, alt.ExprRef("pow(min(22, width / domain('x').length), 2)")]),
        kind_colour(rows),
        tooltip=["word:N", "layer:O", "axis:O", "name:N", "kind:N", alt.Tooltip("value:Q", format=".1f")],
    )
    words = base.transform_aggregate(groupby=["position", "word"], layers="count()")
    words = words.mark_text(align="right", dx=-6, fontSize=13, limit=90).encode(x=alt.value(0), text="word:N")
    chart = alt.LayerChart(
        layer=[dots, words.properties(name="words")], width=WIDTH, height=26 * rows["position"].n_unique()
    )
    return finish(chart, rows, "Each word's strongest axis at each layer")


def write_explanation(warehouse: Location, text: str, frame: pl.DataFrame, out: Destination) -> Path:
    """Write what `ingest.explain` found for `text` as one HTML file."""
    store = open_warehouse(warehouse)
    frame = frame.sort("layer", "position", "rank")
    words = frame.unique("position").sort("position").to_dicts()
    sharing = {word["position"]: word["word"] for word in words if word["shares_token"]}
    end = 0
    for word in words:
        word["before"], end = text[end : word["char_start"]], word["char_end"]
        word["sharers"] = [sharing[place] for place in (word["position"] - 1, word["position"] + 1) if place in sharing]
    layers = {
        layer: [axes.to_dicts() for axes in rows.partition_by("position")]
        for (layer,), rows in frame.partition_by("layer", as_dict=True).items()
    }
    return write_page(
        "explanation",
        out,
        {"explanation": explanation_chart(frame)},
        styles="text_pages",
        model=store.title,
        corpus=store.provenance["corpus"],
        text=text,
        words=words,
        after=text[end:],
        layers=layers,
        highest=max(*frame["value"], 1),
    )
