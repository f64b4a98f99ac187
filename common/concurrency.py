"""Works on two items at a time, so that one's serial steps fill the cores that the other leaves idle."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def two_at_a_time(
    work: Callable[[Item], Result], items: Iterable[Item], stop: Callable[[], None] = lambda: None
) -> Iterator[Result]:
    """`map` on two threads, at most three items ahead of the caller. `stop` asks unfinished work to end early."""
    started: deque[Future[Result]] = deque()
    threads = ThreadPoolExecutor(2)
    try:
        for item in items:
            started.append(threads.submit(work, item))
            if len(started) > 2:
                yield _awaited(started.popleft())
        while started:
            yield _awaited(started.popleft())
    finally:
        stop()
        threads.shutdown(cancel_futures=True)


def _awaited(future: Future[Result]) -> Result:
    # Once Polars is imported, Ctrl-C does not end a wait that has no time-out.
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


def on_half_the_cores(
    work: Callable[[Item], Result], items: Iterable[Item], stop: Callable[[], None] = lambda: None
) -> Iterator[Result]:
    """The same for work that calls torch or NumPy. Where they have a single thread, it is a plain `map`."""
    import torch
    from threadpoolctl import threadpool_limits

    from icadb.common.device import cpu_threads

    if torch.get_num_threads() == 1:
        yield from map(work, items)
        return
    half = (torch.get_num_threads() + 1) // 2
    with cpu_threads(half), threadpool_limits(half, "blas"):
        yield from two_at_a_time(work, items, stop)
