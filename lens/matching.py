"""One-to-one matching of two sets of axes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment


class Matches(NamedTuple):
    rows: NDArray[np.int64]  # ascending
    columns: NDArray[np.int64]
    correlations: NDArray[Any]


def match_axes(correlations: NDArray[Any]) -> Matches:
    """The pairing of rows with columns that has the largest total |r|."""
    rows, columns = linear_sum_assignment(np.abs(correlations), maximize=True)
    return Matches(rows, columns, correlations[rows, columns].clip(-1, 1))
