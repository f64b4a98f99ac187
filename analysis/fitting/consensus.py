"""What several independent starts say about an axis: how well they find it again, and their average."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from icadb.analysis.fitting.solver import Solution
from icadb.lens.matching import match_axes


def combine(starts: Sequence[Solution]) -> Solution:
    return graded(starts[0], starts[1:])


def graded(solution: Solution, witnesses: Sequence[Solution]) -> Solution:
    """The solution with its axes unchanged, and their stability if there is a witness."""
    if not witnesses:
        return solution
    return replace(
        solution,
        passes=solution.passes + sum(witness.passes for witness in witnesses),
        stability=stability(solution.rotation, [witness.rotation for witness in witnesses]),
    )


def stability(axes: Tensor, witnesses: Sequence[Tensor]) -> NDArray[np.float64]:
    """Each axis's mean |r| with its one-to-one match in each witness.

    All rows are unit vectors of one whitened space, where a dot product is a correlation of scores.
    """
    total = np.zeros(len(axes))
    for witness in witnesses:
        matches = match_axes((axes @ witness.T).numpy())
        total[matches.rows] += np.abs(matches.correlations)
    return total / len(witnesses)
