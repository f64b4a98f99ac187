"""The lists of words that are stored to show an axis."""

import numpy as np
import polars as pl

from icadb.analysis.measuring.counting import Indices
from icadb.analysis.measuring.highest_scores import Occurrences
from icadb.analysis.measuring.survey import as_stored, ordered_sample, tail_size
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.ordering import AxisOrder
from icadb.analysis.rows import Rows

_WORDS_A_LANGUAGE = 5
_EXAMPLE_QUANTILES = (0.999, 0.99, 0.9, 0.5, 0.01)
_AXES_A_BATCH = 64


def ranked(occurrences: Occurrences) -> pl.DataFrame:
    axes, ranks = np.indices(occurrences.word_ids.shape).reshape(2, -1) + 1
    columns = {"word_id": occurrences.word_ids.ravel(), "value": occurrences.values.ravel()}
    return pl.DataFrame({"axis": axes, "rank": ranks, **columns})


def language_top_words(highest: Occurrences, facts: WordFacts) -> pl.DataFrame:
    frames = []
    for first in range(0, len(highest.word_ids), _AXES_A_BATCH):
        batch = np.s_[first : first + _AXES_A_BATCH, : tail_size(facts.n_words)]
        tail = ranked(Occurrences(highest.word_ids[batch], highest.values[batch]))
        ids = tail["word_id"].to_numpy()
        group = tail["axis"].to_numpy() * len(facts.lang_names) + facts.lang[ids]
        frames.append(
            tail.with_columns(pl.col("axis") + first, group=group, word=group << 32 | facts.spelling[ids])
            .filter(pl.col("word").is_first_distinct())
            .with_columns(rank=pl.col("word_id").cum_count().over("group"))
            .filter(pl.col("rank") <= _WORDS_A_LANGUAGE)
            .drop("group", "word")
        )
    return pl.concat(frames)


def examples(scores: Rows, order: AxisOrder, row_of_word: Indices) -> pl.DataFrame:
    """Two occurrences at each of several quantiles."""
    sample = ordered_sample(scores, order).T.contiguous().cpu()
    quantiles = np.repeat(_EXAMPLE_QUANTILES, 2)
    places = np.round(quantiles * (sample.shape[1] - 2)).astype(int) + np.tile([1, 0], len(_EXAMPLE_QUANTILES))
    rows = np.argsort(sample.numpy())[:, places]
    values = np.take_along_axis(as_stored(sample).numpy(), rows, 1)
    found = ranked(Occurrences(np.argsort(row_of_word)[rows], values))
    return found.with_columns(quantile=np.tile(quantiles, len(sample))).drop("rank")
