"""Runs independent tasks in this process or on a Dask cluster."""

import gc
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import lru_cache
from typing import Any, TypeVar

from icadb.common.concurrency import on_half_the_cores
from icadb.common.errors import IcadbError, InputError
from icadb.common.progress import Advance, no_progress, progress
from icadb.common.sizes import release_freed_memory

Result = TypeVar("Result")

# A task reports its own progress, in fractions that add up to 1.
Task = Callable[[Advance], Result]

_CONNECT_SECONDS = 10
_one_task_a_worker = threading.Lock()  # a task uses all of its worker's cores, or its GPU
_kept: list[Any] = []
_latest_run = ""


def kept_between_tasks(load: Callable[..., Result]) -> Callable[..., Result]:
    """`load` with its latest result remembered, such as a model. A worker forgets it when the tasks end."""
    _kept.append(cached := lru_cache(maxsize=1)(load))
    return cached


def forget_kept() -> None:
    for cached in _kept:
        cached.cache_clear()


def run_tasks(
    description: str, tasks: Sequence[Task[Result]], scheduler: str | None, *, in_pairs: bool = False
) -> Iterator[Result]:
    """Yield each task's result once. `in_pairs` lets this process run two at a time, each on half of the cores."""
    if not tasks:
        return
    with progress(description, len(tasks)) as advance:
        if scheduler is not None:
            for result in _on_cluster(tasks, scheduler):
                advance(1)
                yield result
        elif in_pairs:  # a lone task too, or its rounding would depend on what else was left to do
            yield from _in_pairs(tasks, advance)
        else:
            for task in tasks:
                yield task(advance)


def _in_pairs(tasks: Sequence[Task[Result]], advance: Advance) -> Iterator[Result]:
    stopped = threading.Event()

    def advance_or_stop(amount: float) -> None:
        if stopped.is_set():  # Ctrl-C or an error, which only the main thread sees
            raise CancelledError
        advance(amount)

    yield from on_half_the_cores(lambda task: task(advance_or_stop), tasks, stopped.set)


def _on_cluster(tasks: Sequence[Task[Result]], scheduler: str) -> Iterator[Result]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("--scheduler needs Dask. Install icadb with its extra: pip install '.[cluster]'.") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`.") from error
    with client:
        run = uuid.uuid4().hex
        # Dask itself runs a lost worker's task again.
        futures = [client.submit(_run_on_worker, task, run, pure=False) for task in tasks]
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except KilledWorker as error:
                raise IcadbError(
                    "Every worker that tried one task died, most likely for lack of memory. Set "
                    "--memory-limit below the workers' memory and repeat the command; finished work is kept."
                ) from error
            future.release()
        client.run(_free_worker, on_error="ignore")


def _run_on_worker(task: Task[Result], run: str) -> Result:
    global _latest_run
    with _one_task_a_worker:
        if run != _latest_run:  # the one before may have failed or been killed
            _latest_run = run
            _free_worker()
        return task(no_progress)


def _free_worker() -> None:
    forget_kept()
    gc.collect()
    release_freed_memory()
    if "torch" in sys.modules:
        sys.modules["torch"].cuda.empty_cache()
