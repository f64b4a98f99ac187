"""Sorts axes into kinds by their measures, names them, and sums up a layer."""

from collections import Counter

import numpy as np
import polars as pl

from icadb.analysis.measuring.word_facts import Codes, WordFacts

KINDS = ("form", "meaning", "language", "position", "narrow", "mixed")

_RESAMPLES = 1000
_WORDS_IN_A_NAME = 3


def with_kinds(axes: pl.DataFrame, facts: WordFacts) -> pl.DataFrame:
    """The first rule that holds decides. docs/method.md gives the reason for each."""
    # One concept in L languages fills the top 100 from as few as 100 / L lines.
    few_sentences = 10 if facts.translations is None else min(10, 50 / len(facts.lang_names))
    kind = (
        pl.when(pl.col("language_variance") >= 0.1)
        .then(pl.lit("language"))
        .when(pl.col("position_variance") >= 0.1)
        .then(pl.lit("position"))
        .when(pl.col("n_sentences") < few_sentences)
        .then(pl.lit("narrow"))
        .when(pl.col("translation_score") >= 0.3, pl.col("n_langs") >= 1.5)
        .then(pl.lit("meaning"))
        .when(pl.col("form_share") >= 0.5)
        .then(pl.lit("form"))
        .otherwise(pl.lit("mixed"))
    )
    return axes.with_columns(kind=kind)


def axis_names(axes: pl.DataFrame, top: Codes, facts: WordFacts) -> pl.Series:
    """The commonest words among each axis's top occurrences, after the trigram or language that unites them."""
    names = []
    for axis, word_ids in zip(axes.iter_rows(named=True), top, strict=True):
        spellings = facts.spelling[word_ids].tolist()
        common = Counter(spellings).most_common(_WORDS_IN_A_NAME)
        most = common[0][1]
        shown = [int(word_ids[spellings.index(spelling)]) for spelling, count in common if count >= most / 10]
        name = " / ".join(facts.written[word_id] for word_id in shown)
        if axis["kind"] == "language":
            name = f"{axis['top_lang']}: {name}"
        elif axis["kind"] == "form" and most < 0.8 * axis["form_share"] * len(word_ids):
            affix = f"-{axis['top_trigram']}-".removeprefix("-<").removesuffix(">-")
            name = f"{affix}: {name}"
        names.append(name)
    return pl.Series(names)


def layer_measures(axes: pl.DataFrame, basis: str) -> pl.DataFrame:
    """Each measure's mean and each kind's share, with a percentile bootstrap over axes."""
    series = {column.name: column.drop_nulls().to_numpy() for column in axes if column.dtype.is_float()}
    for kind in KINDS:
        if kind != "meaning" or len(series["translation_score"]):  # unmeasured is not zero
            series[f"kind_{kind}"] = (axes["kind"] == kind).to_numpy()
    rows = []
    for name, values in series.items():
        if len(values):
            resamples = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values)))
            rows.append((basis, name, float(values.mean()), *np.quantile(resamples.mean(1), [0.025, 0.975])))
    return pl.DataFrame(rows, ["basis", "measure", "mean", "low", "high"], orient="row")
