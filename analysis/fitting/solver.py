"""One start of symmetric ICA with the logcosh contrast: FastICA's objective and constraint, in fewer passes."""

import math
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from icadb.analysis.fitting.logcosh import Slope, contrast_of_blocks, newton_angles, slope_at
from icadb.analysis.fitting.logcosh import contrast as contrast
from icadb.analysis.fitting.rotations import exact_rotation, nearest_rotation, turn
from icadb.analysis.rows import Rows, Workspace, aligned, group_sums
from icadb.common.device import cpu_threads
from icadb.common.progress import Advance, no_progress

_CLUSTER_ROUNDS, _CLUSTER_ROWS_AN_AXIS = 2, 26

_BATCH_ROWS_AN_AXIS = (12, 10, 9)  # in each third of the steps
_FEWEST_BATCH_ROWS, _MOST_BATCHES_AN_EPOCH = 512, 200
_ANNEALING_STEPS, _FEWEST_EPOCHS = 150, 4
_RATE, _MOMENTUM = 0.27, 0.87
# The first steps use a softer tanh, which has fewer local optima, moved toward the mode of a right-skewed source.
_WARM_UP, _FIRST_SHARPNESS, _FIRST_SHIFT = 0.5, 0.3, 0.6
# An axis with less curvature is weak: a minibatch's noise would shake it out of its optimum, were it not damped.
_WEAK = 0.05
_WEAK_MARGIN = 1.2  # for the noise of the curvature's estimate
_CHANCE_CURVATURE = 0.8  # times sqrt(axes / rows): what an axis can reach by fitting the sample's noise
_FLATTEST = 1e-3  # the least curvature assumed on all rows

_TOLERANCE = math.acos(1 - 1e-4)  # scikit-learn's own, as the angle by which a step may still turn an axis
_SMALL_TURN = 0.025  # turning every axis by this much gains about 0.1% of the contrast
_MOST_WEAK_STEPS, _WEAK_PATIENCE = 400, 25
_MOST_POLISHING_STEPS, _MOST_POLISHING_PATIENCE = 200, 10
_FIRST_POLISHING_RATE, _POLISHING_RATES = 0.7, (0.2, 3.0)
_NEARER = 0.6  # polishing makes progress while the largest turn falls to this share
_CHEAP_PRODUCTS = 1e9  # polishing waits for progress for as many steps as take this many multiplications

# With fewer axes, one poor axis costs over 1% of the contrast, but a fit is cheap: take the best of
# several unlike tries. Threads would mostly wait for each other.
FEW_AXES = 100
_FEW_AXES_SHIFTS, _FEW_AXES_STEPS = (_FIRST_SHIFT, 0, 0), 80


@dataclass(frozen=True)
class Solution:
    rotation: Tensor  # axes x whitened dimensions, float64, on the CPU
    converged: bool  # whether a further full step would turn no axis by more than scikit-learn's tolerance
    passes: float
    stability: NDArray[np.float64] | None = None  # of each row; None where no other start was made


class _Estimate(NamedTuple):
    rotation: Tensor
    curvature: Tensor
    gains: Tensor  # diag(G)
    passes: float


def solve(z: Rows, seed: int, dtype: torch.dtype = torch.float32, advance: Advance = no_progress) -> Solution:
    """`z` is white and in random order. `dtype` is that of the large products; sums stay float32."""
    generator = torch.Generator().manual_seed(seed)

    def attempt(shift: float, advance: Advance) -> Solution:
        annealed = _anneal(z, _cluster_start(z, generator, dtype), shift, generator, dtype, advance)
        return _polish(z, _separate_weak_axes(z, annealed, dtype), dtype)

    if z.width >= FEW_AXES:
        return attempt(_FIRST_SHIFT, advance)
    with cpu_threads(1):
        share = 1 / len(_FEW_AXES_SHIFTS)
        tries = [attempt(shift, lambda done: advance(done * share)) for shift in _FEW_AXES_SHIFTS]
        best = max(tries, key=lambda solution: _contrast_at(z, solution.rotation))
    return Solution(best.rotation, best.converged, sum(solution.passes for solution in tries))


def _contrast_at(z: Rows, rotation: Tensor) -> float:
    weights = rotation.T.float().to(z.device)
    return contrast_of_blocks(block @ weights for block in z.blocks())


def _cluster_start(z: Rows, generator: torch.Generator, dtype: torch.dtype) -> Tensor:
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


def _anneal(
    z: Rows, rotation: Tensor, first_shift: float, generator: torch.Generator, dtype: torch.dtype, advance: Advance
) -> _Estimate:
    """Minibatch steps with Nesterov momentum. Their noise carries axes over plateaus, and fades to nothing."""
    sizes = _batch_sizes(z.n_rows, z.width)
    first_row = int(torch.randint(z.n_rows, (), generator=generator))  # so that no two starts share their noise
    velocity = torch.zeros_like(rotation)
    curvature, gains = torch.zeros(2, z.width, device=z.device)
    for step, size in enumerate(sizes):
        elapsed = step / len(sizes)
        warm_up = max(1 - elapsed / _WARM_UP, 0)
        sharpness, shift = 1 - (1 - _FIRST_SHARPNESS) * warm_up, first_shift * warm_up
        slope = slope_at(z.blocks(first_row, first_row + size), rotation, gains, dtype, sharpness, shift)
        first_row = (first_row + size) % z.n_rows
        curvature, gains = curvature.lerp(slope.curvature, max(0.3, 1 / (step + 1))), slope.moments.diagonal()
        angles = newton_angles(Slope(slope.moments, curvature), _WEAK)
        velocity = angles.add(velocity, alpha=_MOMENTUM)
        rotation = turn(rotation, angles.add_(velocity, alpha=_MOMENTUM).mul_(_RATE * (1 - elapsed)), dtype)
        advance(1 / len(sizes))
    return _Estimate(rotation, curvature, gains, sum(sizes) / z.n_rows)


def _batch_sizes(n_rows: int, n_axes: int) -> list[int]:
    """The rows of each annealing step. Few sizes occur, because each new shape of product compiles a kernel."""
    fewest = max(_FEWEST_BATCH_ROWS, n_rows // _MOST_BATCHES_AN_EPOCH)
    sizes = [min(max(rows * n_axes, fewest), n_rows) for rows in _BATCH_ROWS_AN_AXIS]
    usual = _FEW_AXES_STEPS if n_axes < FEW_AXES else _ANNEALING_STEPS
    n_steps = max(usual, round(_FEWEST_EPOCHS * n_rows / fmean(sizes)))
    return [sizes[step * len(sizes) // n_steps] for step in range(n_steps)]


def _separate_weak_axes(z: Rows, estimate: _Estimate, dtype: torch.dtype) -> _Estimate:
    """FastICA's own iteration, on all rows, among axes that annealing could hardly move or fitted to noise.

    Its steps grow as the curvature falls, and it oscillates only on heavy tails, which these axes lack.
    """
    by_chance = _CHANCE_CURVATURE * math.sqrt(z.width / z.n_rows)
    weak = (estimate.curvature.abs() < max(_WEAK_MARGIN * _WEAK, by_chance)).nonzero()[:, 0]
    if len(weak) < 2:
        return estimate
    basis, gains = estimate.rotation[weak], estimate.gains[weak]
    rows, axes = _narrowed(z, basis, dtype)
    rotation = best = torch.eye(len(weak), device=z.device)
    strengths: list[float] = []
    for _ in range(_MOST_WEAK_STEPS):
        slope = slope_at(rows.blocks(), rotation @ axes, gains, dtype)
        strengths.append(float(slope.curvature.square().sum()))
        if strengths[-1] == max(strengths):
            best = rotation
        # E[g(y) y^T] - E[g'(y)], with each row's sign turned so that no axis flips.
        fixed_point = slope.moments.diagonal_scatter(-slope.curvature) * -slope.curvature.sign()[:, None]
        step = nearest_rotation(fixed_point)
        rotation, gains = step @ rotation, slope.moments.diagonal()
        if step.diagonal().min() > math.cos(_TOLERANCE):
            best = rotation
            break
        creeping = step.diagonal().mean() > math.cos(_SMALL_TURN)
        if creeping and max(strengths) < 1.01 * max(strengths[:-_WEAK_PATIENCE], default=0):
            break
    passes = estimate.passes + len(strengths) * len(weak) * rows.width / z.width**2
    return estimate._replace(rotation=estimate.rotation.index_copy(0, weak, best @ basis), passes=passes)


def _narrowed(z: Rows, basis: Tensor, dtype: torch.dtype) -> tuple[Rows, Tensor]:
    """Rows and axes that give the scores z @ basis.T: a narrow copy, if it fits in a fit's working memory."""
    if len(basis) > z.width / 8:
        return z, basis
    narrow, start = Workspace(z.device).matrix(z.n_rows, len(basis)), 0
    weights = aligned(basis.T).to(dtype)
    for block in z.blocks():
        narrow.put(np.arange(start, start + len(block)), (block.to(dtype) @ weights)[:, : len(basis)].float())
        start += len(block)
    return narrow, torch.eye(len(basis), device=z.device)


def _polish(z: Rows, estimate: _Estimate, dtype: torch.dtype) -> Solution:
    """Steps on all rows, until the axes rest, or only creep and come no nearer to rest.

    Both tests read the whole Newton step, so that a low rate cannot make them pass.
    """
    patience = min(math.ceil(_CHEAP_PRODUCTS / (z.n_rows * z.width**2)), _MOST_POLISHING_PATIENCE)
    rotation, gains = estimate.rotation, estimate.gains
    rate, last_angles = _FIRST_POLISHING_RATE, None
    largest: list[float] = []
    for _ in range(_MOST_POLISHING_STEPS):
        slope = slope_at(z.blocks(), rotation, gains, dtype)
        angles, gains = newton_angles(slope, _FLATTEST), slope.moments.diagonal()
        turns, weights = angles.norm(dim=1), slope.curvature.abs()
        if last_angles is not None:
            rate = _secant_rate(rate * last_angles, last_angles - angles, weights)
        rotation, last_angles = turn(rotation, rate * angles, dtype), angles
        largest.append(float(turns.max()))
        creeping = weights @ turns.square() < _SMALL_TURN**2 * weights.sum()
        nearing = min(largest) < _NEARER * min(largest[:-patience], default=math.inf)
        if largest[-1] < _TOLERANCE or (creeping and not nearing):
            break
    return Solution(exact_rotation(rotation), largest[-1] < _TOLERANCE, estimate.passes + len(largest))


def _secant_rate(step: Tensor, change: Tensor, weights: Tensor) -> float:
    """Barzilai and Borwein's rate, from the last step and the change that it made to the Newton step."""
    along, size = float(weights @ (step * change).sum(1)), float(weights @ change.square().sum(1))
    lowest, highest = _POLISHING_RATES
    return min(max(along / size, lowest), highest) if along > 0 else highest
