"""Centring and whitening, and how many dimensions the data really has."""

from dataclasses import dataclass

import torch
from torch import Tensor

from icadb.analysis.rows import Rows, native

# A direction is dead when its variance is below this share of the mean square of its coordinates,
# which is the scale of the encoder's rounding error.
_DEAD_VARIANCE = {"fp32": 1e-8, "bf16": 1e-5}


@dataclass(frozen=True)
class PrincipalAxes:
    """The live principal axes, largest first, in float64 on the CPU."""

    mean: Tensor
    variances: Tensor
    directions: Tensor  # rank x dimension

    @property
    def rank(self) -> int:
        return len(self.variances)

    def whitening(self, n_axes: int) -> Tensor:
        return self.directions[:n_axes] / self.variances[:n_axes, None].sqrt()

    def whiten_(self, rows: Rows, n_axes: int) -> None:
        """Replace raw vectors by their standardised scores on the first principal axes."""
        rows.project_(self.whitening(n_axes), self.mean)

    def colouring(self, n_axes: int) -> Tensor:
        """The inverse of `whitening`: x - mean = z @ colouring."""
        return self.directions[:n_axes] * self.variances[:n_axes, None].sqrt()


def principal_axes(rows: Rows, precision: str = "fp32") -> PrincipalAxes:
    """`precision` is the encoder's."""
    device = torch.device("cpu") if rows.device.type == "mps" else rows.device  # MPS has no float64
    total = torch.zeros(rows.width, dtype=torch.float64, device=device)
    products = torch.zeros(rows.width, rows.width, dtype=torch.float64, device=device)
    for block in rows.blocks():
        exact = block.cpu().numpy().astype(float) if device.type == "cpu" else block.double()
        native(total)[:] += exact.sum(0)
        native(products)[:] += exact.T @ exact
    mean, second_moments = total / rows.n_rows, products / rows.n_rows
    variances, vectors = torch.linalg.eigh(second_moments - torch.outer(mean, mean))
    live = variances > _DEAD_VARIANCE[precision] * (second_moments.diagonal() @ vectors.square())
    live &= variances > 1e-13 * second_moments.trace()  # below this, eigh's own error
    directions = vectors.T[live].flip(0)
    # An eigenvector's sign depends on the LAPACK build; fix it, so that a seed means the same everywhere.
    signs = directions.gather(1, directions.abs().argmax(1, keepdim=True)).sign()
    return PrincipalAxes(mean.cpu(), variances[live].flip(0).cpu(), (directions * signs).cpu())
