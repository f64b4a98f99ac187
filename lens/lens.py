"""A layer's axes, apart from any corpus or warehouse."""

import os
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from icadb.common.output import output_file

Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class Lens:
    """The model x = mean + s @ mixing of one layer. Row i of both matrices is axis i + 1."""

    mean: NDArray[np.float64]
    unmixing: Matrix
    mixing: Matrix
    layer: int = 0  # the site: the input of block `layer`, or the stack's output at the last layer
    model: str = ""
    revision: str = ""

    @property
    def n_axes(self) -> int:
        return len(self.unmixing)

    def scores(self, vectors: Matrix) -> Matrix:
        """words x axes, for words x dimension."""
        return (vectors - self.mean.astype(np.float32)) @ self.unmixing.T

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write NumPy's .npz format."""
        with output_file(path) as file:
            np.savez(file, **asdict(self))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Lens":
        with np.load(path) as stored:
            fields: dict[str, Any] = {name: array if array.ndim else array.item() for name, array in stored.items()}
        return cls(**fields)
