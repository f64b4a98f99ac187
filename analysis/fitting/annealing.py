"""The search for a good optimum: a start from clusters, then noisy steps on minibatches."""

from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from icadb.analysis.fitting.logcosh import Slope, newton_angles, slope_at
from icadb.analysis.fitting.rotations import nearest_rotation, turn
from icadb.analysis.rows import Rows, aligned, group_sums
from icadb.common.progress import Advance

# An axis with less curvature is weak: a minibatch's noise would shake it out of its optimum, were it not damped.
WEAK_CURVATURE = 0.05

_CLUSTER_ROUNDS, _CLUSTER_ROWS_AN_AXIS = 2, 26
_BATCH_ROWS_AN_AXIS = (12, 10, 9)  # in each third of the steps
_FEWEST_BATCH_ROWS, _MOST_BATCHES_AN_EPOCH, _FEWEST_EPOCHS = 512, 200, 4
_RATE, _MOMENTUM = 0.27, 0.87
# The first steps use a softer tanh, which has fewer local optima.
_WARM_UP, _FIRST_SHARPNESS = 0.5, 0.3


class Schedule(NamedTuple):
    fewest_steps: int
    first_shift: float  # moves the first steps' tanh toward the mode of a right-skewed source


class Estimate(NamedTuple):
    rotation: Tensor
    curvature: Tensor
    gains: Tensor  # diag(G)
    passes: float


def cluster_start(z: Rows, generator: torch.Generator, dtype: torch.dtype) -> Tensor:
    """Spherical k-means with orthogonal centres: a sparse source is a cluster of directions."""
    centres = z.take(torch.randperm(z.n_rows, generator=generator)[: z.width].numpy())
    centres = normalize(centres + 0.01 * torch.randn(centres.shape, generator=generator).to(z.device))
    size = min(_CLUSTER_ROWS_AN_AXIS * z.width, z.n_rows)
    for start in torch.randint(z.n_rows - size + 1, (_CLUSTER_ROUNDS,), generator=generator).tolist():
        sums = 1e-3 * centres  # what an empty cluster keeps
        weights = aligned(centres.T).to(dtype)
        for block in z.blocks(start, start + size):
            nearest = (block.to(dtype) @ weights)[:, : z.width].max(1).indices
            sums += group_sums(normalize(block), nearest, z.width)
        centres = nearest_rotation(normalize(sums))
    return centres


def anneal(
    z: Rows, rotation: Tensor, schedule: Schedule, generator: torch.Generator, dtype: torch.dtype, advance: Advance
) -> Estimate:
    """Minibatch steps with Nesterov momentum. Their noise carries axes over plateaus, and fades to nothing."""
    sizes = _batch_sizes(z.n_rows, z.width, schedule.fewest_steps)
    first_row = int(torch.randint(z.n_rows, (), generator=generator))  # so that no two starts share their noise
    velocity = torch.zeros_like(rotation)
    curvature, gains = torch.zeros(2, z.width, device=z.device)
    for step, size in enumerate(sizes):
        elapsed = step / len(sizes)
        warm_up = max(1 - elapsed / _WARM_UP, 0)
        sharpness, shift = 1 - (1 - _FIRST_SHARPNESS) * warm_up, schedule.first_shift * warm_up
        slope = slope_at(z.blocks(first_row, first_row + size), rotation, gains, dtype, sharpness, shift)
        first_row = (first_row + size) % z.n_rows
        curvature, gains = curvature.lerp(slope.curvature, max(0.3, 1 / (step + 1))), slope.moments.diagonal()
        angles = newton_angles(Slope(slope.moments, curvature), WEAK_CURVATURE)
        velocity = angles.add(velocity, alpha=_MOMENTUM)
        rotation = turn(rotation, angles.add_(velocity, alpha=_MOMENTUM).mul_(_RATE * (1 - elapsed)), dtype)
        advance(1 / len(sizes))
    return Estimate(rotation, curvature, gains, sum(sizes) / z.n_rows)


def _batch_sizes(n_rows: int, n_axes: int, fewest_steps: int) -> list[int]:
    """The rows of each annealing step. Few sizes occur, because each new shape of product compiles a kernel."""
    fewest = max(_FEWEST_BATCH_ROWS, n_rows // _MOST_BATCHES_AN_EPOCH)
    sizes = [min(max(rows * n_axes, fewest), n_rows) for rows in _BATCH_ROWS_AN_AXIS]
    n_steps = max(fewest_steps, round(_FEWEST_EPOCHS * n_rows / fmean(sizes)))
    return [sizes[step * len(sizes) // n_steps] for step in range(n_steps)]
