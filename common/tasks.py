"""Runs independent tasks here, one after another, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from icadb.common.errors import IcadbError, InputError
from icadb.common.progress import Advance, no_progress, progress

Result = TypeVar("Result")

# A task reports its own progress, in fractions that add up to 1.
Task = Callable[[Advance], Result]

_CONNECT_SECONDS = 10
_one_task_a_worker = threading.Lock()  # a task uses all of its worker's cores, or its GPU


def run_tasks(description: str, tasks: Sequence[Task[Result]], scheduler: str | None) -> Iterator[Result]:
    """Yield each task's result once, as it finishes."""
    if not tasks:
        return
    with progress(description, len(tasks)) as advance:
        if scheduler is None:
            for task in tasks:
                yield task(advance)
        else:
            for result in _on_cluster(tasks, scheduler):
                advance(1)
                yield result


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
        # Dask itself runs a lost worker's task again.
        futures = [client.submit(_run_on_worker, task, pure=False) for task in tasks]
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except KilledWorker as error:
                raise IcadbError(
                    "Every worker that tried one task died, most likely for lack of memory. Set "
                    "--memory-limit below the workers' memory and repeat the command; finished work is kept."
                ) from error
            future.release()


def _run_on_worker(task: Task[Result]) -> Result:
    with _one_task_a_worker:
        return task(no_progress)
