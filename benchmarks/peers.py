"""icadb's solver beside its peers on one layer, at equal quality."""

import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from fit_once import contrast
from scipy.optimize import linear_sum_assignment
from timing import median_seconds, print_table, run

from icadb.queries import embedding_matrix

TIMED_SEED, SECOND_SEED = 1, 0


@dataclass
class Fit:
    seconds: float
    reached_at: float | None
    peak_gb: float
    scores: Any
    contrast: float


class Contest:
    def __init__(self, warehouse: Path, layer: int, n_axes: int | None = None) -> None:
        vectors = embedding_matrix(warehouse, layer)
        self.folder = warehouse.with_name(f"{warehouse.name}-layer-{layer}-axes-{n_axes}")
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


def product_ceiling() -> float:
    """The best float32 rate of NumPy and torch here, in operations a second."""
    import torch

    a, b = torch.randn(4096, 768), torch.randn(768, 768)
    best = min(median_seconds(action, 15) for action in (lambda: a @ b, lambda: a.numpy() @ b.numpy()))
    return 2 * 4096 * 768**2 / best


def race(contest: Contest, icalens_python: str | None, peer_seconds: float) -> float:
    """Print the table, and return the time of scikit-learn's default call."""
    from icadb.common.device import choose_device, has_fast_bfloat16

    fits = {"icadb": (ours := contest.fit("icadb"))}
    if has_fast_bfloat16(choose_device()):
        fits["icadb-fp32"] = contest.fit("icadb-fp32")
    fits["scikit-learn"] = theirs = contest.fit("scikit-learn", ours.contrast)
    limit = min(theirs.reached_at or theirs.seconds, peer_seconds)  # a slower peer cannot be the best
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
    ceiling = agreement(theirs.scores, contest.second_seed())
    best_peer = min((fit.reached_at for fit in fits.values() if fit.reached_at), default=math.nan)
    rate = product_ceiling()
    print(f"\nA second scikit-learn seed agrees {ceiling:.3f}. Equal quality: {equal_quality(ours, theirs, ceiling)}.")
    print(f"icadb is {theirs.seconds / ours.seconds:.1f}x the default, {best_peer / ours.seconds:.1f}x the best peer.")
    passes = ours.seconds * rate / (4 * contest.n_words * contest.n_axes**2)
    print(f"At the float32 ceiling of {rate / 1e9:.0f} GFLOP/s, icadb's time would buy {passes:.1f} passes.")
    return theirs.seconds
