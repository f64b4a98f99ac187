"""What several independent starts say about an axis: how well they find it again, and their consensus.

All rows are unit vectors of one whitened space, where a dot product is a correlation of scores.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from icadb.analysis.fitting.rotations import exact_rotation, turn
from icadb.analysis.fitting.solver import Solution
from icadb.lens.matching import match_axes

_STEPS, _MOMENTUM = 60, 0.9


def combine(starts: Sequence[Solution], device: torch.device, dtype: torch.dtype) -> Solution:
    """The first of one or two starts, or the consensus of more."""
    if len(starts) <= 2:
        return graded(starts[0], starts[1:])
    rotations = [start.rotation.float().to(device) for start in starts]
    axes, one_half, other_half = (consensus(some, dtype) for some in (rotations, rotations[0::2], rotations[1::2]))
    # A start is no witness for a consensus that holds it. So an axis is only as stable as its
    # counterpart in one half's consensus is in the other half's, and as it is near that counterpart.
    counterparts = match_axes((axes @ one_half.T).numpy())
    grades = np.minimum(stability(one_half, [other_half])[counterparts.columns], np.abs(counterparts.correlations))
    return Solution(axes, all(start.converged for start in starts), sum(start.passes for start in starts), grades)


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
    """Each axis's mean |r| with its one-to-one match in each witness."""
    total = np.zeros(len(axes))
    for witness in witnesses:
        matches = match_axes((axes @ witness.T).numpy())
        total[matches.rows] += np.abs(matches.correlations)
    return total / len(witnesses)


def consensus(rotations: Sequence[Tensor], dtype: torch.dtype) -> Tensor:
    """The rotation with the largest sum of r^4 between its axes and all the starts' axes, climbed to from the first.

    The sum needs no matching of axes, so an axis can move to where most starts agree, whichever it began near.
    """
    axes, velocity = rotations[0], torch.zeros_like(rotations[0])
    starts = [rotation.to(dtype) for rotation in rotations]
    for _ in range(_STEPS):
        moments = torch.zeros_like(axes)
        for start in starts:
            correlations = axes.to(dtype) @ start.T
            moments += correlations.square().mul_(correlations) @ correlations.T
        angles = (moments - moments.T) / (moments.diagonal()[:, None] + moments.diagonal())
        velocity = angles.add(velocity, alpha=_MOMENTUM)
        axes = turn(axes, angles.add_(velocity, alpha=_MOMENTUM), dtype)
    return exact_rotation(axes)
