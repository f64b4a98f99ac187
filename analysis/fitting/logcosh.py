"""The logcosh contrast of whitened rows, and its derivatives with respect to turning the axes.

The unknown is a rotation W of whitened rows z, and y = W z are the scores. With
G = E[tanh(y) y^T] and k = E[tanh'(y)] - diag(G), turning axes i and j by the angle
(s_j G_ji - s_i G_ij) / (|k_i| + |k_j|) is a Newton step for independent sources, where s = sign(k) is +1 for a
super-Gaussian axis and -1 for a sub-Gaussian one (the preconditioner of Ablin et al.'s Picard-O).
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from icadb.analysis.rows import Rows, aligned

GAUSSIAN_LOGCOSH = 0.374567207491438


class Slope(NamedTuple):
    moments: Tensor  # G
    curvature: Tensor  # k


def contrast(scores: Rows) -> float:
    """The sum over axes of |E logcosh(s) - E logcosh(Gaussian)|."""
    return contrast_of_blocks(scores.blocks())


def contrast_of_blocks(blocks: Iterable[Tensor]) -> float:
    total, n_rows = torch.zeros((), dtype=torch.float64), 0
    for block in blocks:
        # logcosh(s) = |s| - log sigmoid(2 |s|) - log 2, in the fastest kernels that cannot overflow.
        size = block.abs()
        total = total + size.sum(0).cpu().double() - size.mul_(2).sigmoid_().log_().sum(0).cpu()
        n_rows += len(block)
    return float((total / n_rows - math.log(2) - GAUSSIAN_LOGCOSH).abs().sum())


def slope_at(
    blocks: Iterable[Tensor], axes: Tensor, gains: Tensor, dtype: torch.dtype, sharpness: float = 1, shift: float = 0
) -> Slope:
    """G and k of g(y) = tanh(sharpness (y + shift)) = 2 sigmoid(u) - 1. Sigmoid is the faster kernel.

    `gains` estimates diag(G). Over all rows y is white, so the part of G that comes from g's constant
    and linear terms is known. Sampling only the rest takes much of the noise out of a minibatch.
    """
    n_axes, n_rows = len(axes), 0
    weights = aligned((2 * sharpness * axes).to(dtype).T)
    linear = aligned(gains / (4 * sharpness)).to(dtype)
    bias = torch.full_like(linear, 2 * sharpness * shift)
    products = torch.zeros(len(bias), len(bias), device=axes.device)
    sums, rest_sums, rest_squares = totals = torch.zeros(3, len(bias), device=axes.device)
    for block in blocks:
        u = torch.addmm(bias, block.to(dtype), weights)
        rest = u.sigmoid().sub_(0.5).addcmul_(u, linear, value=-1)  # g / 2, less its linear term
        products += rest.T @ u
        sums += u.sum(0)
        rest_sums += rest.sum(0)
        rest_squares += rest.square_().sum(0)
        n_rows += len(block)
    mean_u, mean_rest, mean_rest_square = totals[:, :n_axes] / n_rows
    products, linear = products[:n_axes, :n_axes] / n_rows, linear[:n_axes].float()
    mean_u_square = 4 * sharpness**2 * (1 + shift**2)
    mean_g_square = 4 * (mean_rest_square + 2 * linear * products.diagonal() + linear.square() * mean_u_square)
    moments = products.addr_(mean_rest, mean_u, alpha=-1).div_(sharpness)
    moments.diagonal().add_(linear, alpha=4 * sharpness)
    return Slope(moments, sharpness * (1 - mean_g_square) - moments.diagonal())


def newton_angles(slope: Slope, flattest: float) -> Tensor:
    """The angle to turn each pair of axes by, taking no axis's curvature to be below `flattest`."""
    signed = slope.curvature.sign()[:, None] * slope.moments
    steepness = slope.curvature.abs().clamp_min(flattest)
    return (signed - signed.T).div_(-steepness[:, None] - steepness)  # in this order, the result is not transposed
