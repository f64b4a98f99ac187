"""Step 4 of the paper: point each axis at its heavy tail, and order the axes by skewness."""

from dataclasses import dataclass

import torch
from torch import Tensor

from icadb.analysis.rows import Rows


@dataclass(frozen=True)
class AxisOrder:
    """Axis i + 1 is `signs[i]` times column `columns[i]`. The other fields describe the ordered axes."""

    columns: Tensor
    signs: Tensor
    skew: Tensor
    kurtosis: Tensor
    low: Tensor
    high: Tensor

    def of_scores(self, block: Tensor) -> Tensor:
        columns = self.columns.to(block.device).expand_as(block)
        return block.gather(1, columns).mul_(self.signs.to(block.device))

    def of_matrix(self, matrix: Tensor) -> Tensor:
        return matrix[self.columns] * self.signs[:, None]


def order_by_skewness(scores: Rows) -> AxisOrder:
    """`scores` has mean 0 and variance 1, so its third moment is its skewness."""
    third, fourth = torch.zeros(2, scores.width, dtype=torch.float64)
    low, high = torch.zeros(2, scores.width)
    for block in scores.blocks():
        powers = block.square().mul_(block)
        third += powers.sum(0).cpu()
        fourth += powers.mul_(block).sum(0).cpu()
        low, high = low.minimum(block.amin(0).cpu()), high.maximum(block.amax(0).cpu())
    columns = third.abs().argsort(descending=True, stable=True)
    flipped = third < 0
    return AxisOrder(
        columns,
        signs=torch.where(flipped, -1.0, 1.0)[columns],
        skew=third.abs()[columns] / scores.n_rows,
        kurtosis=fourth[columns] / scores.n_rows - 3,
        low=torch.where(flipped, -high, low)[columns],
        high=torch.where(flipped, -low, high)[columns],
    )
