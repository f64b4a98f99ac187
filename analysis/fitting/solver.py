"""Symmetric ICA with the logcosh contrast: FastICA's objective and constraint, reached in fewer passes.

The unknown is a rotation W of whitened rows z, and y = W z are the scores. With
G = E[tanh(y) y^T] and k = E[tanh'(y)] - diag(G), turning axes i and j by the angle
(s_j G_ji - s_i G_ij) / (|k_i| + |k_j|) is a Newton step for independent sources, where s is +1 for a
super-Gaussian axis and -1 for a sub-Gaussian one (the preconditioner of Ablin et al.'s Picard-O).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize, softplus

from icadb.analysis.rows import Rows, aligned, group_sums
from icadb.common.device import cpu_threads
from icadb.common.progress import Advance, no_progress

GAUSSIAN_LOGCOSH = 0.374567207491438

_CLUSTER_ROUNDS, _CLUSTER_ROWS_AN_AXIS = 2, 26
_BATCH_ROWS_AN_AXIS = (14, 8)  # at the first step and the last
_FEWEST_BATCH_ROWS, _MOST_BATCHES_AN_EPOCH = 512, 200
_ANNEALING_STEPS, _FEWEST_EPOCHS = 160, 4
_RATE, _MOMENTUM = 0.27, 0.87
# The first steps use a softer tanh, which has fewer local optima, moved toward the mode of a right-skewed source.
_WARM_UP, _FIRST_SHARPNESS, _FIRST_SHIFT = 0.5, 0.3, 0.6
# With fewer axes, one poor axis costs over 1% of the contrast, but a fit is cheap: take the best of
# several unlike starts, more closely polished. Threads would mostly wait for each other.
_FEW_AXES = 100
_FLATTEST = 0.05  # the least curvature assumed; any less, and noise shakes weak axes out of their optimum
_TOLERANCE, _MOST_POLISHING_STEPS = 1e-3, 200

Span = tuple[int, int]  # of rows: the first, and one past the last


@dataclass(frozen=True)
class Solution:
    rotation: Tensor  # axes x whitened dimensions, float64, on the CPU
    converged: bool
    passes: float
    stability: NDArray[np.float64] | None = None  # of each row; None where no other start was made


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
    shifts, tolerance = ([_FIRST_SHIFT, 0, 0], _TOLERANCE / 16) if few_axes else ([_FIRST_SHIFT], _TOLERANCE)
    batches = _batches(z.n_rows, z.width)
    generator = torch.Generator().manual_seed(seed)
    optima = []
    with cpu_threads(1 if few_axes else torch.get_num_threads()):
        for shift in shifts:
            rotation = _cluster_start(z, generator, dtype)
            rotation = _anneal(z, rotation, batches, shift, dtype, lambda done: advance(done / len(shifts)))
            optima.append(_polish(z, rotation, tolerance, dtype))
    best = max(optima, key=lambda optimum: optimum.contrast)
    annealing_passes = sum(stop - start for batch in batches for start, stop in batch) / z.n_rows
    passes = sum(annealing_passes + optimum.n_steps for optimum in optima)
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
            nearest = (block.to(dtype) @ aligned(centres.T).to(dtype))[:, : z.width].max(1).indices
            sums += group_sums(normalize(block), nearest, z.width)
        centres = nearest_rotation(normalize(sums))
    return centres


def _batches(n_rows: int, n_axes: int) -> list[list[Span]]:
    """Each annealing step's rows. Batches follow one another round and round the matrix."""
    fewest = max(_FEWEST_BATCH_ROWS, n_rows // _MOST_BATCHES_AN_EPOCH)
    first, last = (min(max(rows * n_axes, fewest), n_rows) for rows in _BATCH_ROWS_AN_AXIS)
    n_steps = max(_ANNEALING_STEPS, round(_FEWEST_EPOCHS * n_rows / ((first + last) / 2)))
    batches, start = [], 0
    for size in np.linspace(first, last, n_steps).astype(int).tolist():
        stop = start + size
        batches.append([(start, stop)] if stop <= n_rows else [(start, n_rows), (0, stop - n_rows)])
        start = stop % n_rows
    return batches


def _anneal(
    z: Rows, rotation: Tensor, batches: list[list[Span]], first_shift: float, dtype: torch.dtype, advance: Advance
) -> Tensor:
    """Minibatch steps with Nesterov momentum. Their noise carries axes over plateaus, and fades to nothing."""
    velocity = torch.zeros_like(rotation)
    curvature, gains = torch.zeros(2, z.width, device=z.device)
    for step, batch in enumerate(batches):
        elapsed = step / len(batches)
        warm_up = max(1 - elapsed / _WARM_UP, 0)
        sharpness, shift = 1 - (1 - _FIRST_SHARPNESS) * warm_up, first_shift * warm_up
        slope = _slope(z, batch, rotation, dtype, sharpness=sharpness, shift=shift, gains=gains)
        curvature, gains = curvature.lerp(slope.curvature, max(0.3, 1 / (step + 1))), slope.moments.diagonal()
        _, angles = _newton_step(slope.moments, curvature, curvature.sign())
        velocity = angles.add(velocity, alpha=_MOMENTUM)
        rotation = _turn(rotation, angles.add_(velocity, alpha=_MOMENTUM), _RATE * (1 - elapsed))
        advance(1 / len(batches))
    return rotation


def _polish(z: Rows, rotation: Tensor, tolerance: float, dtype: torch.dtype) -> _Optimum:
    """Steps on all rows, until one promises less than `tolerance` of the contrast. A bad step is undone."""
    best, best_contrast, rate = rotation, -math.inf, 1.0
    velocity = torch.zeros_like(rotation)
    for step in range(1, _MOST_POLISHING_STEPS + 1):
        slope = _slope(z, [(0, z.n_rows)], rotation, dtype, with_contrast=True)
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
    spans: list[Span],
    rotation: Tensor,
    dtype: torch.dtype,
    *,
    sharpness: float = 1,
    shift: float = 0,
    gains: Tensor | None = None,
    with_contrast: bool = False,
) -> _Slope:
    """G and k of g(y) = tanh(sharpness (y + shift)) = 2 sigmoid(u) - 1. Sigmoid is the faster kernel.

    `gains` estimates diag(G). Over all rows y is white, so the part of G that comes from g's constant
    and linear terms is known. Sampling only the rest takes much of the noise out of a minibatch.
    """
    gains = torch.zeros(z.width, device=z.device) if gains is None else gains
    weights = aligned(2 * sharpness * rotation.T).to(dtype)
    linear = aligned(gains / (4 * sharpness)).to(dtype)
    bias = torch.full_like(linear, 2 * sharpness * shift)
    products = torch.zeros(len(bias), len(bias), device=z.device)
    sums, rest_sums, rest_squares, softpluses = totals = torch.zeros(4, len(bias), device=z.device)
    for block in (block for span in spans for block in z.blocks(*span)):
        u = torch.addmm(bias, block.to(dtype), weights)
        rest = u.sigmoid().sub_(0.5).addcmul_(u, linear, value=-1)  # g / 2, less its linear term
        products += rest.T @ u
        sums += u.sum(0, dtype=torch.float32)
        rest_sums += rest.sum(0, dtype=torch.float32)
        rest_squares += rest.square_().sum(0, dtype=torch.float32)
        if with_contrast:
            softpluses += softplus(u.float()).sum(0)
    n = sum(stop - start for start, stop in spans)
    mean_u, mean_rest, mean_rest_square, mean_softplus = totals[:, : z.width] / n
    products, linear = products[: z.width, : z.width] / n, linear[: z.width].float()
    mean_u_square = 4 * sharpness**2 * (1 + shift**2)
    mean_g_square = 4 * (mean_rest_square + 2 * linear * products.diagonal() + linear.square() * mean_u_square)
    moments = products.addr_(mean_rest, mean_u, alpha=-1).div_(sharpness)
    moments.diagonal().add_(linear, alpha=4 * sharpness)
    curvature = sharpness * (1 - mean_g_square) - moments.diagonal()
    return _Slope(moments, curvature, _excess(mean_softplus) if with_contrast else mean_softplus)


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
