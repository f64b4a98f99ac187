"""The measures of each axis. warehouse/measures.toml defines them and says what they cannot show."""

from typing import Any

import numpy as np
import polars as pl

from icadb.analysis.measuring.counting import Indices, Values, axes_of, commonest, effective_number, ratio
from icadb.analysis.measuring.meaning import NO_LINKS, aligned_score, top_links, translation_score
from icadb.analysis.measuring.survey import Survey, tail_size
from icadb.analysis.measuring.word_facts import WordFacts

DISTINCT_TOP_WORDS = 10


def measure_axes(survey: Survey, facts: WordFacts) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each axis, and the links of their top words."""
    top, n_axes = survey.top, len(survey.top)
    tails = survey.highest.word_ids[:, : tail_size(facts.n_words)]
    unmeasured = np.full(n_axes, np.nan)
    form_share, top_trigram = facts.trigrams.largest_share(facts.spelling[top])
    distinct = facts.spelling[survey.top_words.word_ids[:, :DISTINCT_TOP_WORDS]]
    top_lang = commonest(axes_of(top), facts.lang[top].ravel(), n_axes).code
    columns: dict[str, Any] = {
        "axis": np.arange(1, n_axes + 1),
        "skew": survey.order.skew.numpy(),
        "kurtosis": survey.order.kurtosis.numpy(),
        "form_share": form_share,
        "top_trigram": top_trigram,
        "spelling_share": facts.trigrams.largest_share(distinct)[0],
        "edge_share": facts.trigrams.largest_edge_share(distinct)[0],
        "word_share": word_shares(survey, facts).max(1),
        "n_langs": effective_number(facts.lang[top]),
        "top_lang": [facts.lang_names[code] for code in top_lang],
        "language_variance": survey.language_variance,
        "position_variance": survey.position_variance,
        "n_sentences": unmeasured if facts.passage is None else effective_number(facts.passage[top]),
        "translation_score": unmeasured,
        "aligned_score": unmeasured,
        "best_feature": pl.Series([None] * n_axes, dtype=pl.String),
        "feature_score": unmeasured,
        **_part_of_speech(top, facts),
    }
    if facts.features:
        columns |= facts.features.best(tails)
    links = NO_LINKS
    if facts.translations:
        links = top_links(top, tails, facts, facts.translations)
        columns["translation_score"] = translation_score(top, tails, facts, facts.translations)
        columns["aligned_score"] = aligned_score(links, n_axes)
    return pl.DataFrame(columns), links


def word_shares(survey: Survey, facts: WordFacts) -> Values:
    """For each occurrence in each axis's top: the share of the top's squared scores that its spelling has.

    A word with 30 occurrences far above the rest makes its axis, though it fills under a third of the top.
    """
    top = survey.top
    squares = np.square(survey.highest.values[:, : top.shape[1]] - survey.order.mean.numpy()[:, None])
    _, word = np.unique(axes_of(top) << 32 | facts.spelling[top].ravel(), return_inverse=True)
    return ratio(np.bincount(word, squares.ravel())[word].reshape(top.shape), squares.sum(1, keepdims=True))


def _part_of_speech(top: Indices, facts: WordFacts) -> dict[str, Any]:
    tags = facts.upos[top]
    found = commonest(np.nonzero(tags >= 0)[0], tags[tags >= 0], len(top))
    names = [facts.upos_names[code] if n else None for code, n in zip(*found, strict=True)]
    return {"pos_purity": ratio(found.n, (tags >= 0).sum(1)), "top_upos": pl.Series(names, dtype=pl.String)}
