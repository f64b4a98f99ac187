"""The last steps of a start, on all rows: first among the weak axes, then among all."""

import math

import numpy as np
import torch
from torch import Tensor

from icadb.analysis.fitting.annealing import WEAK_CURVATURE, Estimate
from icadb.analysis.fitting.logcosh import newton_angles, slope_at
from icadb.analysis.fitting.rotations import nearest_rotation, turn
from icadb.analysis.rows import Rows, Workspace, aligned

_TOLERANCE = math.acos(1 - 1e-4)  # scikit-learn's own, as the angle by which a step may still turn an axis
_SMALL_TURN = 0.025  # turning every axis by this much gains about 0.1% of the contrast

_WEAK_BELOW = 1.2 * WEAK_CURVATURE  # the margin is for the noise of the curvature's estimate
_CHANCE_CURVATURE = 0.8  # times sqrt(axes / rows): what an axis can reach by fitting the sample's noise
_MOST_WEAK_STEPS, _WEAK_PATIENCE = 400, 25

_FLATTEST = 1e-3  # the least curvature assumed
_MOST_POLISHING_STEPS, _MOST_POLISHING_PATIENCE = 200, 10
_FIRST_POLISHING_RATE, _POLISHING_RATES = 0.7, (0.2, 3.0)
_NEARER = 0.6  # polishing makes progress while the largest turn falls to this share
_CHEAP_PRODUCTS = 1e9  # polishing waits for progress for as many steps as take this many multiplications


def separate_weak_axes(z: Rows, estimate: Estimate, dtype: torch.dtype) -> Estimate:
    """FastICA's own iteration, on all rows, among axes that annealing could hardly move or fitted to noise.

    Its steps grow as the curvature falls, and it oscillates only on heavy tails, which these axes lack.
    """
    by_chance = _CHANCE_CURVATURE * math.sqrt(z.width / z.n_rows)
    weak = (estimate.curvature.abs() < max(_WEAK_BELOW, by_chance)).nonzero()[:, 0]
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


def polish(z: Rows, estimate: Estimate, dtype: torch.dtype) -> tuple[Estimate, bool]:
    """Steps on all rows, until the axes rest, or only creep and come no nearer to rest. Says if they rest.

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
    return Estimate(rotation, slope.curvature, gains, estimate.passes + len(largest)), largest[-1] < _TOLERANCE


def _secant_rate(step: Tensor, change: Tensor, weights: Tensor) -> float:
    """Barzilai and Borwein's rate, from the last step and the change that it made to the Newton step."""
    along, size = float(weights @ (step * change).sum(1)), float(weights @ change.square().sum(1))
    lowest, highest = _POLISHING_RATES
    return min(max(along / size, lowest), highest) if along > 0 else highest
