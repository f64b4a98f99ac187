"""The one way to correlate two sets of axes, and to match them one to one."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from icadb.lens.lens import Matrix


class Matches(NamedTuple):
    rows: NDArray[np.int64]  # ascending
    columns: NDArray[np.int64]
    correlations: NDArray[Any]


def correlate(blocks: Iterable[tuple[Matrix, Matrix]]) -> NDArray[np.float64]:
    """Pearson's r of each axis of one set with each of another, from blocks of the same words' scores on both.

    Each block is words x axes. An axis that never varies correlates 0.
    """
    n_words = 0
    totals: list[Any] = [0.0] * 5
    for a, b in blocks:
        n_words += len(a)
        moments = a.sum(0), b.sum(0), np.einsum("wa,wa->a", a, a), np.einsum("wa,wa->a", b, b), a.T @ b
        totals = [total + moment.astype(float) for total, moment in zip(totals, moments, strict=True)]
    mean_a, mean_b, square_a, square_b, products = (total / n_words for total in totals)
    spread = np.sqrt(np.outer((square_a - mean_a**2).clip(0), (square_b - mean_b**2).clip(0)))
    correlations: NDArray[np.float64] = (products - np.outer(mean_a, mean_b)) / np.where(spread > 0, spread, np.inf)
    return correlations


def match_axes(correlations: NDArray[Any]) -> Matches:
    """The pairing of rows with columns that has the largest total |r|."""
    rows, columns = linear_sum_assignment(np.abs(correlations), maximize=True)
    return Matches(rows, columns, correlations[rows, columns].clip(-1, 1))
