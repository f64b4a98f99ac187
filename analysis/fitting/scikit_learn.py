"""The paper's own call of scikit-learn's FastICA."""

import warnings

import numpy as np
import torch
from numpy.typing import NDArray

from icadb.analysis.fitting.rotations import nearest_rotation
from icadb.analysis.fitting.solver import Solution
from icadb.analysis.fitting.whitening import PrincipalAxes
from icadb.common.errors import InputError

_ATTEMPTS = 5


def fastica(vectors: NDArray[np.float32], principal: PrincipalAxes, n_axes: int, seed: int) -> Solution:
    """Its axes for raw vectors, expressed as a rotation of our whitened space."""
    from sklearn.decomposition import FastICA

    random = np.random.RandomState(seed)
    for _ in range(_ATTEMPTS):
        # The first draw is its start for random_state=seed.
        start = nearest_rotation(torch.from_numpy(random.normal(size=(n_axes, n_axes))))
        model = FastICA(n_components=n_axes, w_init=start.float().numpy())
        try:
            with warnings.catch_warnings(action="ignore"):
                model.fit(vectors)
        except ValueError:  # in float32, some starts lead its orthogonalisation to NaN within a few steps
            continue
        rotation = torch.from_numpy(model.components_).double() @ principal.colouring(n_axes).T
        return Solution(nearest_rotation(rotation), model.n_iter_ < model.max_iter, model.n_iter_)
    raise InputError(f"scikit-learn's FastICA ended in NaN from {_ATTEMPTS} starts. Use the default solver.")
