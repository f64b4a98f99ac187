"""Step 4 of the paper: point each axis at its heavy tail, and order the axes by skewness."""

from dataclasses import dataclass, fields, replace

import torch
from torch import Tensor

from icadb.analysis.rows import Rows


@dataclass(frozen=True)
class AxisOrder:
    """Axis i + 1 is `signs[i]` times column `columns[i]`. The other fields describe the ordered axes."""

    columns: Tensor
    signs: Tensor
    mean: Tensor
    deviation: Tensor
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
    """Step 4: each axis points at its heavy tail, and the most skewed comes first."""
    given = keep_order(scores)
    flipped = given.skew < 0
    pointed = replace(
        given,
        signs=torch.where(flipped, -1.0, 1.0),
        mean=torch.where(flipped, -given.mean, given.mean),
        skew=given.skew.abs(),
        low=torch.where(flipped, -given.high, given.low),
        high=torch.where(flipped, -given.low, given.high),
    )
    columns = pointed.skew.argsort(descending=True, stable=True)
    return AxisOrder(*(getattr(pointed, field.name)[columns] for field in fields(AxisOrder)))


def keep_order(scores: Rows) -> AxisOrder:
    """Describe the columns as they stand, whatever their mean and variance."""
    sums = torch.zeros(4, scores.width, dtype=torch.float64)
    low, high = torch.full((scores.width,), torch.inf), torch.full((scores.width,), -torch.inf)
    origin = scores.read(0, min(scores.n_rows, 256)).mean(0)  # near the mean, so that float32 powers stay exact
    for block in scores.blocks():
        shifted = block - origin
        squares = shifted.square()
        powers = [shifted.sum(0), squares.sum(0), shifted.mul_(squares).sum(0), squares.square_().sum(0)]
        sums += torch.stack(powers).cpu()
        low, high = low.minimum(block.amin(0).cpu()), high.maximum(block.amax(0).cpu())
    first, second, third, fourth = sums / scores.n_rows
    variance = (second - first**2).clamp(min=1e-30)
    return AxisOrder(
        columns=torch.arange(scores.width),
        signs=torch.ones(scores.width),
        mean=first + origin.cpu(),
        deviation=variance.sqrt(),
        skew=(third - 3 * first * second + 2 * first**3) / variance**1.5,
        kurtosis=(fourth - 4 * first * third + 6 * first**2 * second - 3 * first**4) / variance**2 - 3,
        low=low,
        high=high,
    )
