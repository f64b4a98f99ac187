"""One pass over a set of ordered axes, in word order, that gathers all that the measures need."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from icadb.analysis.measuring.leaders import Leaders, Occurrences
from icadb.analysis.measuring.word_facts import Codes, WordFacts
from icadb.analysis.ordering import AxisOrder
from icadb.analysis.rows import Rows, group_sums
from icadb.warehouse.manifest import TOP_WORDS

TOP_OCCURRENCES = 100
_BLOCK_WORDS = 4096


def tail_size(n_words: int) -> int:
    return math.ceil(n_words / 100)


def ordered_blocks(scores: Rows, order: AxisOrder, row_of_word: Codes) -> Iterator[tuple[int, Tensor]]:
    """(first word_id, words x axes), rounded to float16 as stored, so that every table agrees with `scores`."""
    for first in range(0, len(row_of_word), _BLOCK_WORDS):
        yield first, order.of_scores(scores.take(row_of_word[first : first + _BLOCK_WORDS])).half().float()


@dataclass(frozen=True)
class Survey:
    order: AxisOrder
    highest: Occurrences  # the top 1%, and no fewer than 100
    top_words: Occurrences  # of distinct spellings
    language_variance: NDArray[np.float64]
    position_variance: NDArray[np.float64]

    @property
    def top(self) -> Codes:
        """The word_ids of each axis's 100 highest occurrences."""
        return self.highest.word_ids[:, :TOP_OCCURRENCES]


class Surveyor:
    def __init__(self, facts: WordFacts, order: AxisOrder) -> None:
        self._order, n_axes = order, len(order.skew)
        self._highest = Leaders(max(tail_size(facts.n_words), TOP_OCCURRENCES), n_axes)
        self._top_words = Leaders(TOP_WORDS, n_axes, facts.spelling)
        self._groupings = (facts.lang, facts.position_class)
        self._sums = [torch.zeros(codes.max() + 1, n_axes, dtype=torch.float64) for codes in self._groupings]

    def add(self, first: int, block: Tensor) -> None:
        for codes, sums in zip(self._groupings, self._sums, strict=True):
            groups = torch.tensor(codes[first : first + len(block)], dtype=torch.int64, device=block.device)
            sums += group_sums(block, groups, len(sums)).cpu()
        self._highest.add(first, block)
        self._top_words.add(first, block)

    def finish(self) -> Survey:
        language, position = map(_explained_variance, self._groupings, self._sums)
        return Survey(self._order, self._highest.occurrences(), self._top_words.occurrences(), language, position)


def _explained_variance(groups: Codes, sums: Tensor) -> NDArray[np.float64]:
    """R^2 of the group means, less what so many groups would explain by chance. NaN for a single group."""
    counts, n = np.bincount(groups), len(groups)
    n_groups = np.count_nonzero(counts)
    if not 1 < n_groups < n:
        return np.full(sums.shape[1], np.nan)
    explained = (sums.numpy() ** 2 / np.maximum(counts, 1)[:, None]).sum(0) / n
    adjusted: NDArray[np.float64] = np.clip(1 - (1 - explained) * (n - 1) / (n - n_groups), 0, 1)
    return adjusted
