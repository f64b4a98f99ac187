"""Sorts axes into kinds by their measures, and sums up a layer."""

import numpy as np
import polars as pl

from icadb.analysis.measuring.word_facts import WordFacts
from icadb.warehouse.tables.measures import KINDS

_RESAMPLES = 1000


def with_kinds(axes: pl.DataFrame, facts: WordFacts) -> pl.DataFrame:
    """The first rule in measures.toml that holds decides. A rule on a NULL measure does not hold."""
    first_that_holds = pl.coalesce(pl.when(pl.sql_expr(kind.rule)).then(pl.lit(name)) for name, kind in KINDS.items())
    languages = len(facts.lang_names) if facts.translations else 1
    return axes.with_columns(languages=float(languages)).with_columns(kind=first_that_holds).drop("languages")


def layer_measures(axes: pl.DataFrame, basis: str) -> pl.DataFrame:
    """Each measure's mean and each kind's share, with a percentile bootstrap over axes."""
    series = {column.name: column.drop_nulls().to_numpy() for column in axes if column.dtype.is_float()}
    for kind in KINDS:
        if kind != "meaning" or len(series["aligned_score"]):  # unmeasured is not zero
            series[f"kind_{kind}"] = (axes["kind"] == kind).to_numpy()
    rows = []
    for name, values in series.items():
        if len(values):
            resamples = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values)))
            rows.append((basis, name, float(values.mean()), *np.quantile(resamples.mean(1), [0.025, 0.975])))
    return pl.DataFrame(rows, ["basis", "measure", "mean", "low", "high"], orient="row")
