"""How each axis's scores are distributed, and which axes are large on the same words."""

import numpy as np
import polars as pl
import torch
from scipy.cluster import hierarchy
from torch import Tensor

from icadb.analysis.measuring.counting import Indices, Vectors
from icadb.analysis.measuring.highest_scores import Occurrences
from icadb.analysis.measuring.survey import as_stored
from icadb.analysis.measuring.word_lists import ranked
from icadb.analysis.ordering import AxisOrder
from icadb.analysis.rows import Rows, native

_BINS = 40
_NEIGHBOURS = 5


class Histograms:
    def __init__(self, order: AxisOrder, device: torch.device) -> None:
        # Step 5 of the paper, min-max scaling, uses these bounds.
        self.low, self.high = as_stored(order.low), as_stored(order.high)
        self._scale = (_BINS / (self.high - self.low).clamp(min=1e-30)).to(device)
        self._counts = torch.zeros(len(self.low) * _BINS, dtype=torch.int64, device=device)

    def add(self, block: Tensor) -> None:
        bins = (block - self.low.to(block.device)).mul_(self._scale).clamp_(0, _BINS - 1).int()
        bins += torch.arange(0, len(self._counts), _BINS, dtype=torch.int32, device=block.device)
        self._counts += torch.bincount(bins.ravel(), minlength=len(self._counts))

    def counts(self) -> pl.Series:
        return pl.Series(self._counts.view(-1, _BINS).tolist())


def dependence(scores: Rows, order: AxisOrder) -> Vectors:
    """E[s_i^2 s_j^2] of every two ordered axes' standardised scores; 0 on the diagonal."""
    places = order.columns.argsort()
    mean = native((order.mean * order.signs)[places].float().to(scores.device))
    scale = native((1 / order.deviation[places]).float().to(scores.device))
    sums = torch.zeros(scores.width, scores.width, device=scores.device)
    for block in map(native, scores.blocks()):
        squares = block - mean
        squares *= scale
        squares *= squares
        native(sums)[:] += squares.T @ squares
    means = (sums / scores.n_rows).fill_diagonal_(0).cpu()
    return means[order.columns][:, order.columns].numpy()


def neighbours(dependence: Vectors) -> pl.DataFrame:
    nearest = np.argsort(-dependence)[:, : min(_NEIGHBOURS, len(dependence) - 1)]
    found = ranked(Occurrences(nearest + 1, np.take_along_axis(dependence, nearest, 1)))
    return found.rename({"word_id": "neighbour", "value": "dependence"})


def related_order(dependence: Vectors) -> Indices:
    """Each axis's place, from 1, among the leaves of an average-linkage tree on log dependence."""
    closeness = np.log(dependence[np.triu_indices(len(dependence), 1)].clip(1e-6))
    leaves = hierarchy.leaves_list(hierarchy.linkage(closeness.max() - closeness, "average"))
    return np.argsort(leaves) + 1
