"""From one layer's scores to the tables that describe its axes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from torch import Tensor

from icadb.analysis.measuring import portraits
from icadb.analysis.measuring.kinds import axis_names, layer_measures, with_kinds
from icadb.analysis.measuring.measures import INTRUDER_TOP_WORDS, intruder_ratio, measure_axes
from icadb.analysis.measuring.survey import Survey, Surveyor, ordered_blocks
from icadb.analysis.measuring.word_facts import Codes, WordFacts
from icadb.analysis.ordering import AxisOrder, order_by_skewness
from icadb.analysis.rows import Rows
from icadb.lens.lens import Matrix

_INTRUDERS = 200


@dataclass(frozen=True)
class LayerWords:
    """The words whose scores are measured."""

    facts: WordFacts
    row_of_word: Codes  # in the scores; any run of rows is a random sample
    vectors_of: Callable[[Codes], Matrix]  # reads the layer once, for these distinct word_ids


def survey_baseline(whitened: Rows, words: LayerWords) -> Survey:
    """Of the principal components, before their rows are overwritten."""
    order = order_by_skewness(whitened)
    surveyor = Surveyor(words.facts, order)
    for first, block in ordered_blocks(whitened, order, words.row_of_word):
        surveyor.add(first, block)
    return surveyor.finish()


def layer_tables(
    scores: Rows, order: AxisOrder, words: LayerWords, baseline: Survey | None, on_block: Callable[[int, Tensor], None]
) -> dict[str, pl.DataFrame]:
    """Every table of measures, without its layer column. With no `baseline`, the axes are principal components.

    `on_block(first word_id, words x axes)` sees each block of ordered scores, so that storing them needs no pass.
    """
    facts = words.facts
    surveyor = Surveyor(facts, order)
    distributions = portraits.Distributions(order, scores.device)
    for first, block in ordered_blocks(scores, order, words.row_of_word):
        surveyor.add(first, block)
        distributions.add(block)
        on_block(first, block)
    survey = surveyor.finish()
    surveys = {"ica": survey, "pca": baseline} if baseline else {"pca": survey}
    measured = _measured(words, *surveys.values())
    axes, dependence = measured[0], distributions.dependence()
    return {
        "axes": axes.with_columns(
            name=axis_names(axes, survey.top, facts),
            min=distributions.low.numpy(),
            max=distributions.high.numpy(),
            histogram=distributions.histograms(),
            related_order=portraits.related_order(dependence),
        ),
        "top_words": portraits.ranked(survey.top_words),
        "language_top_words": portraits.language_top_words(survey.highest, facts).drop("lang", "spelling"),
        "axis_examples": portraits.examples(scores, order, words.row_of_word).drop("rank"),
        "axis_neighbours": portraits.neighbours(dependence),
        "layer_measures": pl.concat(map(layer_measures, measured, surveys)),
    }


def _measured(words: LayerWords, *surveys: Survey) -> list[pl.DataFrame]:
    """Each survey's axes with measures and kinds. One read of the layer serves them all."""
    facts = words.facts
    intruders = np.random.default_rng(0).integers(facts.n_words, size=_INTRUDERS)
    tops = [survey.top_words.word_ids[:, :INTRUDER_TOP_WORDS] for survey in surveys]
    needed = np.union1d(np.concatenate(tops), intruders)
    vectors = words.vectors_of(needed)
    vectors -= vectors.mean(0)  # distances stay, and float32 rounds less
    ratios = (
        intruder_ratio(vectors[np.searchsorted(needed, top)], vectors[np.searchsorted(needed, intruders)])
        for top in tops
    )
    return [
        with_kinds(measure_axes(survey, facts, ratio), facts) for survey, ratio in zip(surveys, ratios, strict=True)
    ]
