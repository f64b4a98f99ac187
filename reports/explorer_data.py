"""What the explorer knows of each axis, as columns. Its size follows the number of axes, not of words."""

from typing import Any

import polars as pl

from icadb.common.stability import UNSTABLE_BELOW
from icadb.reports.statements import statement
from icadb.reports.theme import rounded
from icadb.warehouse import Warehouse

_LANGUAGE_WORDS_AN_AXIS = 54
_EFFECTS_AN_AXIS = 7
_TOP_EXAMPLES = 10
_TEXT_BYTES = 12_000_000  # about 6 MB once packed
_PASSAGE_CHARS = 320
_PASSAGE_STEP = 120
_CHARS_BEFORE_WORD = 80


def explorer_data(store: Warehouse, axes: pl.DataFrame, sentences: bool) -> dict[str, Any]:
    """Words appear by their place in a sorted vocabulary, which tells nothing of where they stood."""
    examples, passages = _examples(store, sentences)
    lists = {
        "topWords": store.sql(statement("page_top_words")),
        "languageWords": store.sql(statement("page_language_words", most=_LANGUAGE_WORDS_AN_AXIS)),
        "examples": examples,
        "outputs": store.sql(statement("page_outputs")),
        "translations": store.sql(statement("page_translations")),
    }
    words = [rows.select("word", "lang") for rows in lists.values()]
    words.append(lists["translations"].select(word="other_word", lang="other_lang"))
    vocabulary = pl.concat(rows.unique() for rows in words).unique().sort(pl.all())
    lists = {name: _with_entries(rows, vocabulary) for name, rows in lists.items()}
    lists["translations"] = _with_entries(lists["translations"], vocabulary, "other_")
    lists["neighbours"] = store.sql(statement("page_neighbours"))
    lists["effects"] = store.sql(statement("page_effects", most=_EFFECTS_AN_AXIS))
    return {
        "axes": _columns(axes),
        "vocabulary": vocabulary.to_dict(as_series=False),
        "passages": passages,
        "lists": {name: _by_axis(rows, axes) for name, rows in lists.items()},
        "unlinkedLayers": store.dataset.unlinked_layers(),
        "unstableBelow": UNSTABLE_BELOW,
    }


def _with_entries(rows: pl.DataFrame, vocabulary: pl.DataFrame, prefix: str = "") -> pl.DataFrame:
    """Each word and its language become a place in the vocabulary."""
    entries = vocabulary.with_row_index("entry").select(pl.all().name.prefix(prefix))
    key = [f"{prefix}word", f"{prefix}lang"]
    return rows.join(entries, on=key, maintain_order="left").drop(key)


def _by_axis(rows: pl.DataFrame, axes: pl.DataFrame) -> dict[str, Any]:
    """Rows `starts[i]` up to `starts[i + 1]` belong to the i-th axis. A `value` is in tenths."""
    key = ["layer", "axis"]
    counts = axes.select(key).join(rows.group_by(key).len(), on=key, how="left", maintain_order="left")["len"]
    tenths = (pl.col("^value$") * 10).round().cast(pl.Int32)
    return {"starts": [0, *counts.fill_null(0).cum_sum()], "columns": _columns(rows.drop(key).with_columns(tenths))}


def _columns(rows: pl.DataFrame) -> dict[str, list[Any]]:
    return rounded(rows).to_dict(as_series=False)


def _examples(store: Warehouse, sentences: bool) -> tuple[pl.DataFrame, list[str]]:
    """The occurrences to show and the text around them; fewer an axis where that text would be too much."""
    rows = store.sql(statement("page_examples", most=_TOP_EXAMPLES))
    shown = ["layer", "axis", "quantile", "word", "lang", "value"]
    if not sentences:
        return rows.filter(pl.col("quantile") < 1).select(shown), []
    texts = store.sql(statement("page_sentences")).with_columns(length=pl.col("text").str.len_chars())
    rows = _with_cuts(rows.join(texts.drop("text"), on="sentence_id", maintain_order="left"))
    key = ["sentence_id", "cut"]
    passages = _with_passages(rows.group_by(key).agg(pl.col("priority").min()).join(texts, on="sentence_id"))
    for priority in range(_TOP_EXAMPLES, 0, -1):
        passages = passages.filter(pl.col("priority") <= priority)
        if passages["text"].str.len_bytes().cast(pl.Int64).sum() <= _TEXT_BYTES:
            break
    passages = passages.sort(key).with_row_index("passage")
    rows = rows.filter(pl.col("priority") <= priority).join(passages, on=key, maintain_order="left")
    return rows.select(*shown, "passage", "start"), passages["text"].to_list()


def _with_cuts(rows: pl.DataFrame) -> pl.DataFrame:
    """Where each passage begins, in steps so that near words share one, and where the word starts in it."""
    stepped = (pl.col("char_start").cast(pl.Int64) - _CHARS_BEFORE_WORD) // _PASSAGE_STEP * _PASSAGE_STEP
    cut = pl.when(pl.col("length") > _PASSAGE_CHARS).then(stepped.clip(0)).otherwise(0)
    return rows.with_columns(cut=cut, start=pl.col("char_start") - cut + (cut > 0))  # after the ellipsis


def _with_passages(cuts: pl.DataFrame) -> pl.DataFrame:
    def ellipsis(where: pl.Expr) -> pl.Expr:
        return pl.when(where).then(pl.lit("…")).otherwise(pl.lit(""))

    cut = pl.col("cut")
    passage = pl.col("text").str.slice(cut, _PASSAGE_CHARS)
    return cuts.with_columns(text=ellipsis(cut > 0) + passage + ellipsis(cut + _PASSAGE_CHARS < pl.col("length")))
