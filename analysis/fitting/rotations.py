"""Keeps the rows of a matrix orthonormal while they are turned."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

_LARGEST_ANGLE = 0.8  # in radians; the series in `turn` diverges from about 1.4
_POWER_STEPS, _CLEANING_STEPS = 3, 3


def nearest_rotation(matrix: Tensor) -> Tensor:
    left, _, right = torch.linalg.svd(matrix.cpu())  # on the CPU, where SVD is fastest and always exists
    return torch.mm(left, right).to(matrix.device)


def turn(rotation: Tensor, angles: Tensor, dtype: torch.dtype) -> Tensor:
    """exp(A) W to second order, for skew-symmetric A, less the error E = W W^T - I that earlier turns left.

    That is W + (A - A A^T / 2 - E / 2) W. Only the change is computed in `dtype`, so its rounding is small.
    """
    rows, angles = rotation.to(dtype), angles.to(dtype)
    squares = angles @ angles.T
    scale = (_LARGEST_ANGLE / _largest_eigenvalue(squares).sqrt()).clamp_max(1)
    error = rows @ rows.T
    error.diagonal().copy_(rotation.square().sum(1) - 1)  # bfloat16 is too coarse near 1
    change = (angles * scale).sub_(error.addcmul_(squares, scale.square()), alpha=0.5)
    return rotation + change @ rows


def exact_rotation(rotation: Tensor) -> Tensor:
    """In float64 on the CPU, without the rounding error that turns leave. Each Newton-Schulz step squares it."""
    rotation = rotation.cpu().double()
    for _ in range(_CLEANING_STEPS):
        rotation = torch.addmm(rotation, rotation @ rotation.T, rotation, beta=1.5, alpha=-0.5)
    return rotation


def _largest_eigenvalue(symmetric: Tensor) -> Tensor:
    """A rough estimate, by power iteration from the column with the largest diagonal entry."""
    vector = symmetric.index_select(0, symmetric.diagonal().argmax())[0]
    for _ in range(_POWER_STEPS):
        vector = symmetric @ normalize(vector, dim=0)
    length: Tensor = torch.linalg.vector_norm(vector)
    return length
