"""What is stored to show an axis: its words, its distribution and its dependent neighbours."""

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from torch import Tensor

from icadb.analysis.measuring.leaders import Occurrences
from icadb.analysis.measuring.survey import tail_size
from icadb.analysis.measuring.word_facts import Codes, WordFacts
from icadb.analysis.ordering import AxisOrder
from icadb.analysis.rows import Rows, aligned

_BINS = 40
_NEIGHBOURS = 5
_WORDS_A_LANGUAGE = 5
_EXAMPLE_SAMPLE = 4096
_EXAMPLE_QUANTILES = (0.999, 0.99, 0.9, 0.5, 0.01)
_AXES_A_BATCH = 64


class Distributions:
    """Gathers each axis's histogram, and E[s_i^2 s_j^2] for every two axes."""

    def __init__(self, order: AxisOrder, device: torch.device) -> None:
        n_axes = len(order.skew)
        # Step 5 of the paper, min-max scaling, uses these bounds; rounded as the scores are.
        self.low, self.high = order.low.half().float(), order.high.half().float()
        self._counts = torch.zeros(n_axes * _BINS, dtype=torch.int64, device=device)
        self._energies = torch.zeros(n_axes, n_axes, device=device)
        self._n_words = 0

    def add(self, block: Tensor) -> None:
        low, high = self.low.to(block.device), self.high.to(block.device)
        bins = (block - low).mul_(_BINS / (high - low)).clamp_(0, _BINS - 1).int()
        bins += torch.arange(0, len(self._counts), _BINS, dtype=torch.int32, device=block.device)
        self._counts += torch.bincount(bins.ravel(), minlength=len(self._counts))
        squares = aligned(block.square())
        self._energies += (squares.T @ squares)[: block.shape[1], : block.shape[1]]
        self._n_words += len(block)

    def histograms(self) -> pl.Series:
        return pl.Series(self._counts.view(-1, _BINS).tolist())

    def dependence(self) -> NDArray[np.float32]:
        return (self._energies / self._n_words).fill_diagonal_(0).cpu().numpy()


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
        frames.append(
            tail.with_columns(pl.col("axis") + first, lang=facts.lang[ids], spelling=facts.spelling[ids])
            .unique(["axis", "lang", "spelling"], keep="first", maintain_order=True)
            .with_columns(rank=pl.col("word_id").cum_count().over("axis", "lang"))
            .filter(pl.col("rank") <= _WORDS_A_LANGUAGE)
        )
    return pl.concat(frames)


def examples(scores: Rows, order: AxisOrder, row_of_word: Codes) -> pl.DataFrame:
    """Two occurrences at each of several quantiles. The first rows are a random sample of the words."""
    size = min(_EXAMPLE_SAMPLE, scores.n_rows)
    sample = order.of_scores(scores.read(0, size)).T.contiguous().cpu().numpy()
    quantiles = np.repeat(_EXAMPLE_QUANTILES, 2)
    places = np.round(quantiles * (size - 2)).astype(int) + np.tile([1, 0], len(_EXAMPLE_QUANTILES))
    rows = np.argsort(sample)[:, places]
    values = np.take_along_axis(sample, rows, 1).astype(np.float16).astype(np.float32)
    found = ranked(Occurrences(np.argsort(row_of_word)[rows], values))
    return found.with_columns(quantile=np.tile(quantiles, len(sample)))


def neighbours(dependence: NDArray[np.float32]) -> pl.DataFrame:
    nearest = np.argsort(-dependence)[:, : min(_NEIGHBOURS, len(dependence) - 1)]
    found = ranked(Occurrences(nearest + 1, np.take_along_axis(dependence, nearest, 1)))
    return found.rename({"word_id": "neighbour", "value": "dependence"})


def related_order(dependence: NDArray[np.float32]) -> Codes:
    """Each axis's place, from 1, among the leaves of an average-linkage tree on log dependence."""
    closeness = np.log(dependence[np.triu_indices(len(dependence), 1)].clip(1e-6))
    leaves = hierarchy.leaves_list(hierarchy.linkage(closeness.max() - closeness, "average"))
    return np.argsort(leaves) + 1
