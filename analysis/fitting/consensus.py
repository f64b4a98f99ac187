"""What several independent starts say about an axis: how well they find it again, and their average."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from icadb.lens.matching import match_axes


def stability(axes: Tensor, witnesses: Sequence[Tensor]) -> NDArray[np.float64]:
    """Each axis's mean |r| with its one-to-one match in each witness.

    All rows are unit vectors of one whitened space, where a dot product is a correlation of scores.
    """
    total = np.zeros(len(axes))
    for witness in witnesses:
        matches = match_axes((axes @ witness.T).numpy())
        total[matches.rows] += np.abs(matches.correlations)
    return total / len(witnesses)
