"""The pages of `icadb steer` and `icadb why`."""

from difflib import SequenceMatcher
from pathlib import Path

import polars as pl
import regex

from icadb.reports.pages import Destination, write_page
from icadb.warehouse import Location, open_warehouse

Pieces = list[tuple[str, bool]]  # a text in order, and whether each piece is marked

_MOST_SENTENCES = 500
# A word, or one character of a script that has no spaces.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}"
_UNIT = regex.compile(rf"(?:(?![{_UNSPACED}])\w)+|\X")


def write_steering(warehouse: Location, frame: pl.DataFrame, out: Destination) -> Path:
    """Write what `interventions.steer` returned as one HTML file, with the changed words marked."""
    store = open_warehouse(warehouse)
    rows = frame.head(_MOST_SENTENCES).to_dicts()
    for row in rows:
        row["pieces"] = {side: _changes(row[side], row["original"]) for side in ("edited", "control")}
        row["pieces"]["original"] = _changes(row["original"], row["edited"])
    return write_page(
        "steering",
        out,
        {},
        styles="text_pages",
        model=store.title,
        corpus=store.provenance["corpus"],
        edit=frame["edit"][0],
        rows=rows,
        n_rows=len(frame),
        n_edited=(frame["edited"] != frame["original"]).sum(),
        n_control=(frame["control"] != frame["original"]).sum(),
    )


def write_attribution(warehouse: Location, frame: pl.DataFrame, out: Destination) -> Path:
    """Write what `interventions.why` returned as one HTML file."""
    store = open_warehouse(warehouse)
    rows = frame.to_dicts()
    for row in rows:
        row["source"] = _marked(row["text"], row["char_start"] or 0, row["char_end"] or 0)
    word, output = rows[0]["word"], rows[0]["output"]
    escaped = regex.escape(word)
    place = regex.search(rf"(?i)\b{escaped}\b", output) or regex.search(rf"(?i){escaped}", output)
    return write_page(
        "attribution",
        out,
        {},
        styles="text_pages",
        model=store.title,
        corpus=store.provenance["corpus"],
        first=rows[0],
        output=_marked(output, *(place.span() if place else (0, 0))),
        rows=rows,
        highest=max([*frame["effect"].drop_nulls(), *frame["effect_control"].drop_nulls(), 0.01]),
    )


def _changes(text: str, other: str) -> Pieces:
    """`text`, with what `other` lacks marked."""
    units = _UNIT.findall(text)
    steps = SequenceMatcher(a=units, b=_UNIT.findall(other), autojunk=False).get_opcodes()
    return [("".join(units[start:end]), step != "equal") for step, start, end, _, _ in steps if start < end]


def _marked(text: str, start: int, end: int) -> Pieces:
    pieces = [(text[:start], False), (text[start:end], True), (text[end:], False)]
    return [piece for piece in pieces if piece[0]]
