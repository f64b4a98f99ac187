"""Edits of a model's states along the axes of a lens."""

from dataclasses import dataclass

import numpy as np

from icadb.common.errors import InputError
from icadb.lens.lens import Lens, Matrix

MAX_AMOUNT = 1000


@dataclass(frozen=True, eq=False)
class Edit:
    """Moves a state h along `direction`, by its score on `axis`, or else by a fixed `amount`. Axes count from 1."""

    lens: Lens
    axis: int
    direction: Matrix
    amount: float | None = None

    @classmethod
    def ablate(cls, lens: Lens, axis: int) -> "Edit":
        """Set the axis's score to 0, the mean of the fitted words: h - s * a, for its score s and mixing row a."""
        return cls(lens, axis, -_mixing_row(lens, axis))

    @classmethod
    def add(cls, lens: Lens, axis: int, amount: float) -> "Edit":
        """Raise the axis's score by `amount` standard deviations: h + amount * a."""
        if not abs(amount) <= MAX_AMOUNT:
            raise InputError(
                f"The amount to add is in standard deviations, from -{MAX_AMOUNT} to {MAX_AMOUNT}. Try 10."
            )
        return cls(lens, axis, _mixing_row(lens, axis), amount)

    @classmethod
    def swap(cls, lens: Lens, axis: int, other: int) -> "Edit":
        """Move the axis's score to the `other` axis: h - s * a + s * b."""
        return cls(lens, axis, _mixing_row(lens, other) - _mixing_row(lens, axis))

    def control_direction(self, *seed: int) -> Matrix:
        """As long as `direction`, and drawn at random from the layer's covariance, which is mixing' @ mixing."""
        draw = np.random.default_rng([self.lens.layer, self.axis, *seed]).standard_normal(self.lens.n_axes, np.float32)
        direction = draw @ self.lens.mixing
        scaled: Matrix = direction * (np.linalg.norm(self.direction) / np.linalg.norm(direction))
        return scaled


def _mixing_row(lens: Lens, axis: int) -> Matrix:
    if not 1 <= axis <= lens.n_axes:
        raise InputError(f"Layer {lens.layer} has no axis {axis}; its axes are 1-{lens.n_axes}.")
    row: Matrix = lens.mixing[axis - 1]
    return row
