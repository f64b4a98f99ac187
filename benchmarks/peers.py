"""icadb's solver beside its peers on one layer, at equal quality."""

import importlib.util
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from fit_once import contrast
from scipy.optimize import linear_sum_assignment
from timing import print_table, run

from icadb.queries import embedding_matrix

TIMED_SEED, SECOND_SEED = 0, 1


@dataclass
class Fit:
    seconds: float
    reached_at: float | None
    peak_gb: float
    scores: Any
    contrast: float


class Contest:
    def __init__(self, warehouse: Path, layer: int, work: Path, n_axes: int | None = None) -> None:
        vectors = embedding_matrix(warehouse, layer)
        self.folder = work / f"{warehouse.name}-layer-{layer}-axes-{n_axes}"
        self.folder.mkdir(exist_ok=True)
        np.save(self.folder / "vectors.npy", vectors)
        self.n_words, self.dimension = vectors.shape
        self.n_axes = n_axes or min(self.dimension - 1, self.n_words // 50)

    def fit(self, tool: str, target: float = 0, limit: float = math.inf, python: str = sys.executable) -> Fit:
        path = self.folder / f"{tool}.npy"
        result = self._run(tool, TIMED_SEED, path, target, limit, python)
        scores = np.load(path, mmap_mode="r")
        return Fit(**json.loads(result.stdout), peak_gb=result.peak_gb, scores=scores, contrast=contrast(scores))

    def second_seed(self) -> Any:
        """scikit-learn's scores under another seed. Only their quality is used, so they are kept between runs."""
        path = self.folder / "second-seed.npy"
        if not path.exists():
            self._run("scikit-learn", SECOND_SEED, path, 0, math.inf, sys.executable)
        return np.load(path, mmap_mode="r")

    def _run(self, tool: str, seed: int, path: Path, target: float, limit: float, python: str) -> Any:
        script = Path(__file__).with_name("fit_once.py")
        return run(python, script, tool, self.folder / "vectors.npy", path, self.n_axes, seed, target, limit)


def agreement(reference: Any, other: Any) -> float:
    """The mean |r| of one-to-one matches in `other` for the reference's 50 most skewed axes."""
    reference = reference.astype(np.float32)
    leading = reference[:, np.argsort(-np.abs(np.einsum("wa,wa,wa->a", reference, reference, reference)))[:50]]
    correlations = np.abs(leading.T @ other.astype(np.float32)) / len(leading)
    return float(correlations[linear_sum_assignment(-correlations)].mean())


def equal_quality(ours: Fit, theirs: Fit, ceiling: float) -> bool:
    return ours.contrast >= 0.99 * theirs.contrast and agreement(theirs.scores, ours.scores) >= ceiling - 0.01


def race(contest: Contest, icalens_python: str | None, second_seed: bool) -> dict[str, float]:
    """Print the table, and return the seconds of icadb, of scikit-learn's default call and of the best peer."""
    ours = contest.fit("icadb")
    theirs = contest.fit("scikit-learn", ours.contrast)
    fits = {"icadb": ours, "scikit-learn": theirs}
    limit = theirs.reached_at or theirs.seconds  # a slower peer cannot be the best
    if importlib.util.find_spec("picard"):
        fits["picard"] = contest.fit("picard", ours.contrast, limit)
    if icalens_python:
        fits["icalens"] = contest.fit("icalens", ours.contrast, limit, icalens_python)
    print_table(
        f"ICA of {contest.n_words:,} words on {contest.n_axes} axes",
        ["tool", "seconds", "peak GB", "contrast", "top-50 agreement", "seconds to icadb's contrast"],
        (
            (tool, fit.seconds, fit.peak_gb, fit.contrast, agreement(theirs.scores, fit.scores), fit.reached_at)
            for tool, fit in fits.items()
        ),
    )
    print(f"\nicadb has {ours.contrast / theirs.contrast:.2%} of scikit-learn's contrast.")
    if second_seed:
        ceiling = agreement(theirs.scores, contest.second_seed())
        print(
            f"A second scikit-learn seed agrees {ceiling:.3f}. Equal quality: {equal_quality(ours, theirs, ceiling)}."
        )
    # Where no peer reaches our contrast, scikit-learn's whole run is a lower bound.
    best_peer = min((fit.reached_at for fit in fits.values() if fit.reached_at), default=theirs.seconds)
    return {"fit": ours.seconds, "sklearn": theirs.seconds, "best_peer": best_peer}
