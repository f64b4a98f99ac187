"""From one layer's scores to the tables that describe its axes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from torch import Tensor

from icadb.analysis.measuring import distributions, word_lists
from icadb.analysis.measuring.counting import Indices, Values, Vectors
from icadb.analysis.measuring.geometry import geometric_measures
from icadb.analysis.measuring.kinds import layer_measures, with_kinds
from icadb.analysis.measuring.meaning import axis_translations, language_pairs
from icadb.analysis.measuring.measures import measure_axes
from icadb.analysis.measuring.names import axis_names
from icadb.analysis.measuring.survey import Survey, survey
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.ordering import AxisOrder, order_by_skewness
from icadb.analysis.rows import Rows


@dataclass(frozen=True)
class LayerWords:
    """The words whose scores are measured."""

    facts: WordFacts
    row_of_word: NDArray[np.int64]  # in the scores; any run of rows is a random sample
    vectors_of: Callable[[Indices], Vectors]  # of distinct word_ids; a call may read the whole layer


def survey_baseline(whitened: Rows, words: LayerWords) -> Survey:
    """Of the principal components, before their rows are overwritten."""
    return survey(whitened, order_by_skewness(whitened), words.row_of_word, words.facts)


def layer_tables(
    scores: Rows, order: AxisOrder, words: LayerWords, baseline: Survey | None, on_block: Callable[[int, Tensor], None]
) -> dict[str, pl.DataFrame]:
    """Every table of measures, without its layer column. With no `baseline`, the axes are principal components.

    `on_block(first word_id, words x axes)` sees each block of ordered scores, so that storing them needs no pass.
    """
    facts = words.facts
    histograms = distributions.Histograms(order, scores.device)
    found = survey(scores, order, words.row_of_word, facts, on_block, lambda first, block: histograms.add(block))
    surveys = {"ica": found, "pca": baseline} if baseline else {"pca": found}
    geometry = geometric_measures(list(surveys.values()), facts.n_words, words.vectors_of)
    measured = [_measured(each, columns, facts) for each, columns in zip(surveys.values(), geometry, strict=True)]
    axes, links = measured[0]
    pairs = axis_translations(links, facts)
    dependence = distributions.dependence(scores, order)
    return {
        "axes": axes.with_columns(
            name=axis_names(axes, found, pairs, facts),
            min=histograms.low.numpy(),
            max=histograms.high.numpy(),
            histogram=histograms.counts(),
            related_order=distributions.related_order(dependence),
        ),
        "top_words": word_lists.ranked(found.top_words),
        "language_top_words": word_lists.language_top_words(found.highest, facts),
        "axis_examples": word_lists.examples(scores, order, words.row_of_word),
        "axis_neighbours": distributions.neighbours(dependence),
        "axis_translations": pairs,
        "language_pairs": language_pairs(links, facts),
        "layer_measures": pl.concat(
            layer_measures(each, basis) for basis, (each, _) in zip(surveys, measured, strict=True)
        ),
    }


def _measured(found: Survey, geometry: dict[str, Values], facts: WordFacts) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The axes with their measures and kinds, and the links of their top words."""
    axes, links = measure_axes(found, facts)
    return with_kinds(axes.with_columns(**geometry).fill_nan(None), facts), links
