"""One pass over a set of ordered axes, in word order, that gathers all that the measures need."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from icadb.analysis.measuring.counting import Indices, Values
from icadb.analysis.measuring.highest_scores import HighestScores, Occurrences
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.ordering import AxisOrder
from icadb.analysis.rows import Rows, group_sums
from icadb.warehouse.manifest import TOP_WORDS

TOP_OCCURRENCES = 100
_BLOCK_WORDS, _SAMPLE_WORDS = 2048, 4096
_LARGEST_SCORE = torch.finfo(torch.float16).max


def tail_size(n_words: int) -> int:
    return math.ceil(n_words / 100)


def as_stored(scores: Tensor) -> Tensor:
    """Rounded to float16, so that every table agrees with the view `scores`."""
    return scores.clamp(-_LARGEST_SCORE, _LARGEST_SCORE).half().float()


def ordered_sample(scores: Rows, order: AxisOrder) -> Tensor:
    """The first rows, which are a random sample of the words."""
    return order.of_scores(scores.read(0, min(_SAMPLE_WORDS, scores.n_rows)))


def _ordered_blocks(scores: Rows, order: AxisOrder, row_of_word: Indices) -> Iterator[tuple[int, Tensor]]:
    """(first word_id, words x axes)."""
    for first in range(0, len(row_of_word), _BLOCK_WORDS):
        yield first, as_stored(order.of_scores(scores.take(row_of_word[first : first + _BLOCK_WORDS])))


@dataclass(frozen=True)
class Survey:
    order: AxisOrder
    highest: Occurrences  # the top 1%, and no fewer than 100
    top_words: Occurrences  # of distinct spellings
    language_variance: Values
    position_variance: Values
    top_position: Indices  # the class of positions with the highest mean score

    @property
    def top(self) -> Indices:
        """The word_ids of each axis's 100 highest occurrences."""
        return self.highest.word_ids[:, :TOP_OCCURRENCES]


def survey(
    scores: Rows, order: AxisOrder, row_of_word: Indices, facts: WordFacts, *also: Callable[[int, Tensor], None]
) -> Survey:
    """Each of `also` is given every block too, as (first word_id, words x axes)."""

    def read(*readers: Callable[[int, Tensor], None]) -> None:
        for first, block in _ordered_blocks(scores, order, row_of_word):
            for reader in readers:
                reader(first, block)

    n_axes, n_highest = len(order.skew), max(tail_size(facts.n_words), TOP_OCCURRENCES)
    highest = HighestScores(n_highest, n_axes)
    highest.guess_floors(as_stored(ordered_sample(scores, order)), facts.n_words)
    top_words = HighestScores(TOP_WORDS, n_axes, facts.spelling)
    by_language = _GroupMeans(facts.lang, n_axes)
    by_position = _GroupMeans(
        np.zeros_like(facts.lang) if facts.position_class is None else facts.position_class, n_axes
    )
    read(*also, highest.add, top_words.add, by_language.add, by_position.add)
    if highest.guessed_too_high():
        highest = HighestScores(n_highest, n_axes)
        read(highest.add)
    return Survey(
        order,
        highest.occurrences(),
        top_words.occurrences(),
        by_language.explained_variance(order),
        by_position.explained_variance(order),
        by_position.highest_group(),
    )


class _GroupMeans:
    """Each axis's mean score in each group of words."""

    def __init__(self, groups: Indices, n_axes: int) -> None:
        self._groups, self._sizes = groups, np.bincount(groups)
        self._sums = torch.zeros(len(self._sizes), n_axes, dtype=torch.float64)

    def add(self, first: int, block: Tensor) -> None:
        groups = torch.tensor(self._groups[first : first + len(block)], dtype=torch.int64, device=block.device)
        self._sums += group_sums(block, groups, len(self._sums)).cpu()

    def highest_group(self) -> Indices:
        groups: Indices = np.flatnonzero(self._sizes)[self._means().argmax(0)]
        return groups

    def explained_variance(self, order: AxisOrder) -> Values:
        """R^2 of the group means, less what so many groups would explain by chance. NaN for a single group."""
        n, n_groups = len(self._groups), np.count_nonzero(self._sizes)
        if not 1 < n_groups < n:
            return np.full(len(order.skew), np.nan)
        shares, means = self._sizes[self._sizes > 0] / n, self._means()
        explained = shares @ (means - shares @ means) ** 2 / order.deviation.numpy() ** 2
        adjusted: Values = np.clip(1 - (1 - explained) * (n - 1) / (n - n_groups), 0, 1)
        return adjusted

    def _means(self) -> Values:
        present = self._sizes > 0
        means: Values = self._sums.numpy()[present] / self._sizes[present, None]
        return means
