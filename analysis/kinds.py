"""Sorts axes into kinds by their measures, names them, and sums up a layer."""

import numpy as np
import polars as pl

KINDS = ("form", "meaning", "language", "position", "narrow", "mixed")
_MEASURES = [
    "skew",
    "kurtosis",
    "form_share",
    "n_langs",
    "translation_score",
    "language_variance",
    "position_variance",
    "n_sentences",
    "pos_purity",
    "intruder_ratio",
]
_RESAMPLES = 1000


def with_kinds(axes: pl.DataFrame) -> pl.DataFrame:
    """The first rule that holds decides. docs/method.md gives the reason for each."""
    kind = (
        pl.when(pl.col("language_variance") >= 0.3)
        .then(pl.lit("language"))
        .when(pl.col("position_variance") >= 0.15)
        .then(pl.lit("position"))
        .when(pl.col("n_sentences") < 10)
        .then(pl.lit("narrow"))
        .when(pl.col("translation_score") >= 0.3)
        .then(pl.lit("meaning"))
        .when(pl.col("form_share") >= 0.5)
        .then(pl.lit("form"))
        .otherwise(pl.lit("mixed"))
    )
    return axes.with_columns(kind=kind)


def with_names(axes: pl.DataFrame, leading_words: list[list[str]]) -> pl.DataFrame:
    words = pl.lit(pl.Series(leading_words)).list.join(" / ")
    trigram = pl.concat_str(pl.lit("-"), "top_trigram", pl.lit("-")).str.replace_all("^-<|>-$", "")
    kind = pl.col("kind")
    name = (
        pl.when(kind == "form")
        .then(pl.format("{}: {}", trigram, words))
        .when(kind == "language")
        .then(pl.format("{}: {}", "top_lang", words))
        .otherwise(words)
    )
    return axes.with_columns(name=name)


def layer_measures(axes: pl.DataFrame, basis: str) -> pl.DataFrame:
    """Each measure's mean and each kind's share, with a percentile bootstrap over axes."""
    series = {name: axes[name].drop_nulls().to_numpy() for name in _MEASURES}
    for kind in KINDS:
        if kind != "meaning" or len(series["translation_score"]):  # unmeasured is not zero
            series[f"kind_{kind}"] = (axes["kind"] == kind).to_numpy()
    generator = np.random.default_rng(0)
    draws = {n: generator.integers(n, size=(_RESAMPLES, n)) for n in sorted({len(v) for v in series.values()} - {0})}
    rows = [
        (basis, name, float(values.mean()), *np.quantile(values[draws[len(values)]].mean(1), [0.025, 0.975]))
        for name, values in series.items()
        if len(values)
    ]
    return pl.DataFrame(rows, ["basis", "measure", "mean", "low", "high"], orient="row")
