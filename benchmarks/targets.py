"""Keeps each section's figures between runs, and sets them beside the speed targets."""

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from timing import print_table

Figures = dict[str, float]
N_LAYERS = 12


class Target(NamedTuple):
    job: str
    seconds: Callable[[Figures], tuple[float, float]]  # icadb's, and those that it is held against
    ratio: float
    ratio_without_bfloat16: float
    at_most: bool = False  # the ratio is icadb's time over the other; otherwise it is a speed-up


TARGETS = [
    Target(
        "whitening and one start in `ica`, against scikit-learn's default call",
        lambda f: (f["solving"] / N_LAYERS, f["sklearn"]),
        22,
        16,
    ),
    Target("`decompose_array`, which also scores and orders, against that", lambda f: (f["fit"], f["sklearn"]), 22, 16),
    Target("the same, against the best peer stopped at our contrast", lambda f: (f["fit"], f["best_peer"]), 7, 7),
    Target(
        "a layer of `ica --starts 1`, against the default call", lambda f: (f["ica"] / N_LAYERS, f["sklearn"]), 15, 13
    ),
    Target(
        "the part of it outside whitening and solving",
        lambda f: ((f["ica"] - f["solving"]) / N_LAYERS, f["ica"] / N_LAYERS),
        0.25,
        0.25,
        at_most=True,
    ),
    Target("a layer of plain `ica`, against the earlier release", lambda f: (f["plain"], f["earlier"]), 1.3, 1.7, True),
    Target("`ingest`, against float32 batches of 32", lambda f: (f["ingest"], f["textbook"]), 5, math.nan),
    Target("`ingest`, against its products alone", lambda f: (f["ingest"], f["products"]), 1.3, 1.15, at_most=True),
    Target(
        "ingest, 12 layers at one start and report, against that encoding and 12 default calls",
        lambda f: (f["ingest"] + f["ica"] + f["report"], f["textbook"] + N_LAYERS * f["sklearn"]),
        12,
        9,
    ),
    Target(
        "`ica` beside a busy process, against the best setting", lambda f: (f["busy"], f["busy_best"]), 1.4, 1.4, True
    ),
    Target("`ica` on idle cores, against the best setting", lambda f: (f["idle"], f["idle_best"]), 1.05, 1.05, True),
]


def load(path: Path) -> Figures:
    return json.loads(path.read_text()) if path.exists() else {}


def save(path: Path, figures: Figures) -> None:
    path.write_text(json.dumps(load(path) | figures, indent=1))


def print_targets(figures: Figures, bfloat16: bool) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for target in TARGETS:
            bar = target.ratio if bfloat16 else target.ratio_without_bfloat16
            if math.isnan(bar):
                continue
            wanted = f"{'at most' if target.at_most else 'at least'} {bar:g}x"
            try:
                ours, other = target.seconds(figures)
            except KeyError:
                yield target.job, None, None, None, wanted, "not run"
                continue
            ratio = ours / other if target.at_most else other / ours
            met = ratio <= bar if target.at_most else ratio >= bar
            yield target.job, ours, other, ratio, wanted, "met" if met else "missed"

    title = f"Against the targets, {'with' if bfloat16 else 'without'} bfloat16"
    print_table(title, ["job", "icadb, s", "other, s", "ratio", "target", ""], rows())
