"""What a reader must know before trusting or comparing layers' measures."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from icadb.common.layers import format_layers
from icadb.warehouse import Warehouse
from icadb.warehouse.manifest import fitting_method
from icadb.warehouse.misalignment import describe_misalignment

_FEW_WORDS = 20_000
_FEW_LINES = 30
_MANY_DROPPED, _MOST_DROPPED = 0.1, 0.5  # shares of a language's words
_UNSHARED, _SHARED = 0.1, 0.3  # scores of language pairs
_ALIKE_AXES, _ALIKE_WORDS = 0.9, 0.5  # the smallest over the largest


class Comparability(NamedTuple):
    alike: bool  # if not, a difference in a measure says nothing about the layers
    cautions: list[str]


def comparability(*sides: tuple[Warehouse, Sequence[int]]) -> Comparability:
    """Whether the measures of these warehouses' layers can be set against one another, and what differs if not."""
    n_axes = {
        n
        for store, layers in sides
        for layer, n in store.sql("SELECT layer, n_axes FROM layers").rows()
        if layer in layers
    }
    n_words = [store.provenance["n_words"] for store, _ in sides]
    langs = sorted({", ".join(store.provenance["langs"]) for store, _ in sides})
    methods = sorted(
        {fitting_method(store.dataset.of_kind("fit")[layer].settings) for store, layers in sides for layer in layers}
    )
    differences = []
    if min(n_axes) < _ALIKE_AXES * max(n_axes):
        differences.append(
            f"The layers have from {min(n_axes)} to {max(n_axes)} axes, and the number of axes alone moves every "
            f"measure. Fit them alike, with --components {min(n_axes)}."
        )
    if min(n_words) < _ALIKE_WORDS * max(n_words):
        differences.append(
            f"The corpora have from {min(n_words):,} to {max(n_words):,} words, and size alone moves every measure."
        )
    if len(langs) > 1:
        differences.append(f"The languages differ ({' against '.join(langs)}), and that alone moves every measure.")
    if len(methods) > 1:
        differences.append(
            f"The axes came about in unlike ways ({' against '.join(methods)}), which moves every measure."
        )
    return Comparability(not differences, differences)


def cautions(store: Warehouse) -> list[str]:
    """What weakens the measures of this warehouse's fit."""
    misaligned = describe_misalignment(store.sql("FROM misaligned_lines"))
    return [*misaligned, *_corpus_cautions(store), *_language_cautions(store), *_unshared(store), *_fit_cautions(store)]


def usable_languages(store: Warehouse) -> list[str]:
    """The languages that kept most of their words, and have enough translated lines to measure meaning."""
    usable = _languages(store).filter(pl.col("dropped") < _MOST_DROPPED, ~pl.col("has_few_lines"))
    return usable["lang"].to_list()


def _languages(store: Warehouse) -> pl.DataFrame:
    """Each language's share of `dropped` words, and its number of `translated` lines and whether that is too few."""
    sentences = store.sql(
        "SELECT lang, line, count(*) AS n FROM words JOIN sentences USING (sentence_id, lang) GROUP BY ALL"
    )
    kept = sentences.group_by("lang").agg(pl.sum("n"))
    translated = sentences.filter(pl.len().over("line") > 1).group_by("lang").len("translated")
    lines_are_known = store.provenance["parallel"] and not store.provenance.get("sentences_left_out")
    lost = store.provenance["dropped_words"]
    return (
        pl.DataFrame({"lang": list(lost), "lost": list(lost.values())}, {"lang": pl.String, "lost": pl.Int64})
        .join(kept, on="lang", how="left")
        .join(translated, on="lang", how="left")
        .fill_null(0)
        .select("lang", "translated", dropped=pl.col("lost") / (pl.col("lost") + pl.col("n")).clip(1))
        .with_columns(has_few_lines=(pl.col("translated") < _FEW_LINES) & lines_are_known)
        .sort("lang")
    )


def _corpus_cautions(store: Warehouse) -> list[str]:
    found = []
    if store.dataset.is_untrained:
        found.append("The model is untrained: these measures are the control, which a trained model should beat.")
    if (n_words := store.provenance["n_words"]) < _FEW_WORDS:
        found.append(f"With only {n_words:,} words, an axis's top 100 reach past its tail: the measures are rough.")
    return found


def _language_cautions(store: Warehouse) -> list[str]:
    found = []
    for lang, translated, dropped, has_few_lines in _languages(store).rows():
        if dropped >= _MANY_DROPPED:
            found.append(f"{lang} lost {dropped:.0%} of its words for lack of a token; the measures hold for the rest.")
        elif has_few_lines:
            found.append(f"{lang} has only {translated} translated lines, so the finding says little about it.")
    return found


def _unshared(store: Warehouse) -> list[str]:
    """The languages that share next to nothing with any other, where others do."""
    best = store.sql("SELECT lang, max(score) AS score FROM language_pairs GROUP BY lang ORDER BY lang")
    apart = best.filter(pl.col("score") < _UNSHARED, pl.max("score") >= _SHARED)
    return [
        f"{lang} shares almost no axes with the other languages, which lowers the measures of meaning. Either the "
        "model does not know it, or its text does not translate theirs."
        for lang in apart["lang"]
    ]


def _fit_cautions(store: Warehouse) -> list[str]:
    layers = store.sql("SELECT layer, scores_kept FROM layers")
    found = []
    if tails := layers.filter(scores_kept="tails")["layer"].to_list():
        found.append(
            f"Layers {format_layers(tails)} keep only the highest and lowest 1% of each axis's scores. "
            "The measures were taken from all scores; heatmap cells outside the tails are empty."
        )
    if unlinked := store.dataset.unlinked_layers():
        found.append(
            f"Layers {format_layers(unlinked)} are not linked to the next yet, so lineages are cut short there. "
            "Repeat `icadb ica`."
        )
    return found
