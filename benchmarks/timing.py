"""Times whole processes, and prints results as Markdown tables."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

ICADB = Path(sys.executable).with_name("icadb")
# The first two would pin NumPy's BLAS to an older kernel. Importing icadb sets the others, which peers must not get.
_NOT_INHERITED = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "GOMP_SPINCOUNT", "OPENBLAS_THREAD_TIMEOUT")


class Run(NamedTuple):
    seconds: float
    peak_gb: float
    stdout: str


def run(*command: object, **settings: str) -> Run:
    """Through a small process, because a child's peak memory starts from its parent's.

    `settings` are environment variables.
    """
    environment = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED} | settings
    launcher = [sys.executable, __file__, *map(str, command)]
    return Run(*json.loads(subprocess.check_output(launcher, env=environment)))


def _measure(command: list[str]) -> Run:
    started = time.perf_counter()
    stdout = subprocess.check_output(command, text=True)
    seconds, peak = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return Run(seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024), stdout)


def median_seconds(action: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return median(times)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        cells = ("" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print(json.dumps(_measure(sys.argv[1:])))
