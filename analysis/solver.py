"""Symmetric ICA with the logcosh contrast: FastICA's objective and constraint, reached in fewer passes.

The unknown is a rotation W of whitened rows z, and y = W z are the scores. With
G = E[tanh(y) y^T] and k = E[tanh'(y)] - diag(G), turning axes i and j by the angle
(s_j G_ji - s_i G_ij) / (|k_i| + |k_j|) is a Newton step for independent sources, where s is +1 for a
super-Gaussian axis and -1 for a sub-Gaussian one (the preconditioner of Ablin et al.'s Picard-O).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize, softplus

from icadb.analysis.rows import Rows, group_sums
from icadb.common.device import cpu_threads
from icadb.common.progress import Advance, no_progress

GAUSSIAN_LOGCOSH = 0.374567207491438

_CLUSTER_ROUNDS, _CLUSTER_ROWS_AN_AXIS = 4, 26
_BATCH_ROWS_AN_AXIS, _FEWEST_BATCH_ROWS = 11, 512
_ANNEALING_STEPS, _FEWEST_EPOCHS = 196, 4
_RATE, _MOMENTUM = 0.2, 0.87
# With fewer axes, one poor axis costs over 1% of the contrast, but a fit is cheap: take the best of
# several, more closely polished. Threads would mostly wait for each other.
_FEW_AXES = 100
_SOFT_START = 0.6
_FLATTEST = 0.02  # the least curvature assumed, so that Gaussian axes do not take wild steps
_TOLERANCE, _MOST_POLISHING_STEPS = 1e-3, 200


@dataclass(frozen=True)
class Solution:
    rotation: Tensor  # axes x whitened dimensions, float64, on the CPU
    converged: bool
    passes: float


class _Optimum(NamedTuple):
    rotation: Tensor
    contrast: float
    converged: bool
    n_steps: int


class _Slope(NamedTuple):
    moments: Tensor  # G
    curvature: Tensor  # k
    excess: Tensor  # the Gaussian's E logcosh minus each axis's; zero unless asked for


def solve(z: Rows, seed: int, dtype: torch.dtype = torch.float32, advance: Advance = no_progress) -> Solution:
    """`z` is white and in random order. `dtype` is that of the large products; sums stay float32."""
    few_axes = z.width < _FEW_AXES
    n_starts, tolerance = (3, _TOLERANCE / 16) if few_axes else (1, _TOLERANCE)
    n_batches = max(round(z.n_rows / max(_BATCH_ROWS_AN_AXIS * z.width, _FEWEST_BATCH_ROWS)), 1)
    n_steps = max(_ANNEALING_STEPS, _FEWEST_EPOCHS * n_batches)
    generator = torch.Generator().manual_seed(seed)
    optima = []
    with cpu_threads(1 if few_axes else torch.get_num_threads()):
        for _ in range(n_starts):
            rotation = _cluster_start(z, generator, dtype)
            rotation = _anneal(z, rotation, n_batches, n_steps, dtype, lambda done: advance(done / n_starts))
            optima.append(_polish(z, rotation, tolerance, dtype))
    best = max(optima, key=lambda optimum: optimum.contrast)
    passes = sum(n_steps / n_batches + optimum.n_steps for optimum in optima)
    return Solution(_orthonormalise(best.rotation.cpu().double(), 2), best.converged, passes)


def contrast(scores: Rows) -> float:
    """The sum over axes of |E logcosh(s) - E logcosh(Gaussian)|, for centred scores."""
    total = sum(softplus(2 * block).sum(0).cpu().double() for block in scores.blocks())
    return float(_excess(torch.as_tensor(total) / scores.n_rows).abs().sum())


def nearest_rotation(matrix: Tensor) -> Tensor:
    left, _, right = torch.linalg.svd(matrix.cpu())  # on the CPU, where SVD is fastest and always exists
    return torch.mm(left, right).to(matrix.device)


def _cluster_start(z: Rows, generator: torch.Generator, dtype: torch.dtype) -> Tensor:
    """Spherical k-means with orthogonal centres: a sparse source is a cluster of directions."""
    centres = z.take(torch.randperm(z.n_rows, generator=generator)[: z.width].numpy())
    centres = normalize(centres + 0.01 * torch.randn(centres.shape, generator=generator).to(z.device))
    size = min(_CLUSTER_ROWS_AN_AXIS * z.width, z.n_rows)
    for start in torch.randint(z.n_rows - size + 1, (_CLUSTER_ROUNDS,), generator=generator).tolist():
        sums = 1e-3 * centres  # what an empty cluster keeps
        for block in z.blocks(start, start + size):
            nearest = (block.to(dtype) @ centres.T.to(dtype)).max(1).indices
            sums += group_sums(normalize(block), nearest, z.width)
        centres = nearest_rotation(normalize(sums))
    return centres


def _anneal(z: Rows, rotation: Tensor, n_batches: int, n_steps: int, dtype: torch.dtype, advance: Advance) -> Tensor:
    """Minibatch steps with Nesterov momentum. Their noise carries axes over plateaus, and fades to nothing."""
    velocity = torch.zeros_like(rotation)
    curvature = torch.zeros(z.width, device=z.device)
    for step in range(n_steps):
        batch, elapsed = step % n_batches, step / n_steps
        start, stop = batch * z.n_rows // n_batches, (batch + 1) * z.n_rows // n_batches
        sharpness = min(_SOFT_START + elapsed, 1)  # tanh(a y) with a < 1 has fewer local optima
        slope = _slope(z, rotation, dtype, start, stop, sharpness=sharpness)
        curvature = curvature.lerp(slope.curvature, max(0.3, 1 / (step + 1)))
        _, angles = _newton_step(slope.moments, curvature, curvature.sign())
        velocity = angles.add(velocity, alpha=_MOMENTUM)
        rotation = _turn(rotation, angles.add_(velocity, alpha=_MOMENTUM), _RATE * (1 - elapsed))
        advance(1 / n_steps)
    return rotation


def _polish(z: Rows, rotation: Tensor, tolerance: float, dtype: torch.dtype) -> _Optimum:
    """Steps on all rows, until one promises less than `tolerance` of the contrast. A bad step is undone."""
    best, best_contrast, rate = rotation, -math.inf, 1.0
    velocity = torch.zeros_like(rotation)
    for step in range(1, _MOST_POLISHING_STEPS + 1):
        slope = _slope(z, rotation, dtype, 0, z.n_rows, with_contrast=True)
        reached = float(slope.excess.abs().sum())
        if reached > best_contrast:
            best, best_contrast = rotation, reached
            gradient, angles = _newton_step(slope.moments, slope.curvature, slope.excess.sign())
            velocity = angles.add(velocity, alpha=0.5)
        else:
            rate, velocity = rate / 2, angles
        if rate * float((gradient * angles).sum()) / 4 < tolerance * best_contrast:
            return _Optimum(_turn(best, angles, rate / 2), best_contrast, True, step)
        rotation = _turn(best, velocity, rate)
    return _Optimum(best, best_contrast, False, _MOST_POLISHING_STEPS)


def _slope(
    z: Rows,
    rotation: Tensor,
    dtype: torch.dtype,
    start: int,
    stop: int,
    *,
    sharpness: float = 1,
    with_contrast: bool = False,
) -> _Slope:
    """G and k over rows `start` to `stop`. tanh(y) = 2 sigmoid(2y) - 1, and sigmoid is the faster kernel."""
    doubled = (2 * sharpness * rotation).T.to(dtype)
    moments = torch.zeros_like(rotation)
    squares, softpluses = torch.zeros(2, z.width, device=z.device)
    for block in z.blocks(start, stop):
        twice_y = block.to(dtype) @ doubled
        half_tanh = twice_y.sigmoid().sub_(0.5)
        moments += half_tanh.T @ twice_y
        squares += half_tanh.square_().sum(0, dtype=torch.float32)
        if with_contrast:
            softpluses += softplus(twice_y.float()).sum(0)
    n = stop - start
    moments /= n * sharpness
    curvature = sharpness * (1 - 4 * squares / n) - moments.diagonal()
    return _Slope(moments, curvature, _excess(softpluses / n) if with_contrast else softpluses)


def _excess(mean_softplus: Tensor) -> Tensor:
    # logcosh(y) = softplus(2y) - y - log 2, and y has mean 0.
    return GAUSSIAN_LOGCOSH + math.log(2) - mean_softplus


def _newton_step(moments: Tensor, curvature: Tensor, signs: Tensor) -> tuple[Tensor, Tensor]:
    """The contrast's gradient for each pair of axes, and the angle to turn that pair by."""
    signed = signs[:, None] * moments
    gradient = signed.T - signed
    steepness = curvature.abs().clamp_min(_FLATTEST)
    return gradient, gradient / (steepness[:, None] + steepness)


def _turn(rotation: Tensor, angles: Tensor, rate: float) -> Tensor:
    """The Cayley update (I - A/2)^-1 (I + A/2) W, which keeps W a rotation for any skew-symmetric A."""
    system = angles * (-rate / 2)
    system.diagonal().add_(1)
    device = torch.device("cpu") if rotation.device.type == "mps" else rotation.device
    solved: Tensor = torch.linalg.solve_ex(system.to(device), rotation.to(device)).result
    return solved.to(rotation.device).mul_(2).sub_(rotation)


def _orthonormalise(rotation: Tensor, steps: int) -> Tensor:
    """Newton-Schulz steps, which remove the rounding error that the updates gathered."""
    for _ in range(steps):
        rotation = 1.5 * rotation - 0.5 * rotation @ rotation.T @ rotation
    return rotation
