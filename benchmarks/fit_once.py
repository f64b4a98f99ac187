"""One ICA fit by one tool, in a process of its own. It imports only that tool, so any environment can run it.

Usage: fit_once.py TOOL VECTORS.npy SCORES.npy AXES SEED TARGET_CONTRAST SECONDS
Prints JSON: the time of the fit, and the time at which it first reached the target.
"""

import contextlib
import json
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

_ITERATIONS_A_LOOK = 5


def contrast(scores: Any) -> float:
    """Of a words x axes matrix: the sum over axes of |E logcosh(s) - 0.374567|."""
    total = np.zeros(scores.shape[1])
    for first in range(0, len(scores), 2048):
        size = np.abs(scores[first : first + 2048].astype(np.float32))
        total += (size + np.log1p(np.exp(-2 * size))).sum(0, dtype=float)
    return float(np.abs(total / len(scores) - np.log(2) - 0.374567).sum())


class Stop(Exception):
    pass


class Watch:
    """Looks at a peer's scores every few iterations, with the clock stopped."""

    def __init__(self, target: float, limit: float) -> None:
        self.target, self.limit = target, limit
        self.last_scores: Any = None
        self.start()

    def start(self) -> None:
        self.reached_at: float | None = None
        self.iterations = 0
        self._started = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def look(self, scores: Callable[[], Any], may_stop: bool) -> None:
        self.iterations += 1
        if self.reached_at is not None or self.iterations % _ITERATIONS_A_LOOK:
            return
        now, current = self.seconds, scores()
        # In float32 an early iterate can lose its scale, and so have a huge contrast that means nothing.
        is_white = np.allclose(np.einsum("wa,wa->a", current, current) / len(current), 1, atol=0.01)
        if is_white and contrast(current) >= self.target:
            self.reached_at = now
        self._started = time.perf_counter() - now
        if may_stop and (self.reached_at or now > self.limit):
            self.last_scores = current
            raise Stop


def icadb(vectors: Any, n_axes: int, seed: int, watch: Watch, precision: Any = "auto") -> Any:
    from icadb.analysis import Settings, decompose_array

    watch.start()
    return decompose_array(vectors, Settings(n_axes, seed, precision=precision, starts=1)).scores


def sklearn(vectors: Any, n_axes: int, seed: int, watch: Watch) -> Any:
    from sklearn.decomposition import FastICA, _fastica

    logcosh = _fastica._logcosh

    def watched(scores: Any, *arguments: Any) -> Any:
        watch.look(lambda: scores.T, may_stop=False)
        return logcosh(scores, *arguments)

    _fastica._logcosh = watched
    random = np.random.RandomState(seed)
    for _ in range(5):
        # The default start, made orthogonal in float64. Some starts still end in NaN; their time is not counted.
        left, _, right = np.linalg.svd(random.normal(size=(n_axes, n_axes)))
        watch.start()
        with contextlib.suppress(ValueError):
            return FastICA(n_axes, w_init=(left @ right).astype(np.float32)).fit_transform(vectors)
    raise SystemExit("scikit-learn ended in NaN from every start.")


def picard(vectors: Any, n_axes: int, seed: int, watch: Watch) -> Any:
    from picard import picard as fit
    from picard.densities import Tanh

    class WatchedTanh(Tanh):  # type: ignore[misc]
        def score_and_der(self, scores: Any) -> Any:
            if scores.ndim == 2 and len(scores) == n_axes:
                watch.look(lambda: scores.T, may_stop=True)
            return super().score_and_der(scores)

    watch.start()
    return fit(vectors.T, WatchedTanh(), n_axes, random_state=seed, check_fun=False)[2].T


def icalens(vectors: Any, n_axes: int, seed: int, watch: Watch) -> Any:
    import torch
    from icalens._fastica import fit_fastica

    values = torch.from_numpy(vectors).to("cuda" if torch.cuda.is_available() else "cpu")

    def checkpoint(iteration: int, unmixing: Any, whitening: Any, centre: Any) -> None:
        watch.look(lambda: ((values - centre) @ (unmixing @ whitening).T).cpu().numpy(), may_stop=True)

    watch.start()
    fit = fit_fastica(
        values,
        n_components=n_axes,
        random_state=seed,
        row_normalize=False,
        objective_every=1000,
        checkpoint_callback=checkpoint,
    )
    return ((values - fit.center) @ fit.components.T).cpu().numpy()


TOOLS: dict[str, Callable[[Any, int, int, Watch], Any]] = {
    "icadb": icadb,
    "icadb-fp32": lambda *arguments: icadb(*arguments, precision="fp32"),
    "scikit-learn": sklearn,
    "picard": picard,
    "icalens": icalens,
}

if __name__ == "__main__":
    tool, source, destination, n_axes, seed, target, limit = sys.argv[1:]
    warnings.simplefilter("ignore")
    matrix, watch, scores = np.load(source), Watch(float(target), float(limit)), None
    with contextlib.suppress(Stop):
        scores = TOOLS[tool](matrix, int(n_axes), int(seed), watch)
    print(json.dumps({"seconds": watch.seconds, "reached_at": watch.reached_at}))
    np.save(destination, (watch.last_scores if scores is None else scores).astype(np.float16))
