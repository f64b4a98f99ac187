"""Progress bars and notes. Both go to stderr, so that stdout holds only results."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

Advance = Callable[[float], None]

_SECONDS_BETWEEN_LOG_LINES = 20
_EARLIEST_ESTIMATE = 0.01  # before this share is done, the time so far is mostly preparation


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def no_progress(amount: float) -> None:
    """The `Advance` of work that nobody watches."""


@contextmanager
def progress(description: str, total: float) -> Iterator[Advance]:
    """Yield a function that advances a bar; in a log file the bar becomes an occasional line."""
    if not sys.stderr.isatty():
        yield _log_lines(description, total)
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, speed_estimate_period=600) as bar:
        task = bar.add_task(description, total=total)
        yield lambda amount: bar.advance(task, amount)


def _log_lines(description: str, total: float) -> Advance:
    started = last_line = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, last_line
        done += amount
        now = time.monotonic()
        if total * _EARLIEST_ESTIMATE < done < total and now - last_line >= _SECONDS_BETWEEN_LOG_LINES:
            last_line = now
            left = timedelta(seconds=round((now - started) * (total - done) / done))
            note(f"{description}: {done / total:.0%}, {left} left")

    return advance
