"""One start of symmetric ICA with the logcosh contrast: FastICA's objective and constraint, in fewer passes."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from icadb.analysis.fitting.annealing import Schedule, anneal, cluster_start
from icadb.analysis.fitting.logcosh import contrast_of_blocks
from icadb.analysis.fitting.polishing import polish, separate_weak_axes
from icadb.analysis.fitting.rotations import exact_rotation
from icadb.analysis.rows import Rows
from icadb.common.device import cpu_threads
from icadb.common.progress import Advance, no_progress

_ANNEALING_STEPS, _FIRST_SHIFT = 150, 0.6
# With fewer axes, one poor axis costs over 1% of the contrast, but a fit is cheap: take the best of
# several unlike tries. Threads would mostly wait for each other.
FEW_AXES = 100
_FEW_AXES_SCHEDULES = [Schedule(fewest_steps=80, first_shift=shift) for shift in (_FIRST_SHIFT, 0, 0)]


@dataclass(frozen=True)
class Solution:
    rotation: Tensor  # axes x whitened dimensions, float64, on the CPU
    converged: bool  # whether a further full step would turn no axis by more than scikit-learn's tolerance
    passes: float
    stability: NDArray[np.float64] | None = None  # of each row; None where no other start was made


def solve(z: Rows, seed: int, dtype: torch.dtype = torch.float32, advance: Advance = no_progress) -> Solution:
    """`z` is white and in random order. `dtype` is that of the large products; sums stay float32."""
    generator = torch.Generator().manual_seed(seed)

    def attempt(schedule: Schedule, advance: Advance) -> Solution:
        estimate = anneal(z, cluster_start(z, generator, dtype), schedule, generator, dtype, advance)
        estimate, converged = polish(z, separate_weak_axes(z, estimate, dtype), dtype)
        return Solution(exact_rotation(estimate.rotation), converged, estimate.passes)

    if z.width >= FEW_AXES:
        return attempt(Schedule(_ANNEALING_STEPS, _FIRST_SHIFT), advance)
    with cpu_threads(1):
        share = 1 / len(_FEW_AXES_SCHEDULES)
        tries = [attempt(schedule, lambda done: advance(done * share)) for schedule in _FEW_AXES_SCHEDULES]
        best = max(tries, key=lambda solution: _contrast_at(z, solution.rotation))
    return replace(best, passes=sum(solution.passes for solution in tries))


def _contrast_at(z: Rows, rotation: Tensor) -> float:
    weights = rotation.T.float().to(z.device)
    return contrast_of_blocks(block @ weights for block in z.blocks())
