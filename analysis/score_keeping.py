"""Stores a layer's scores as they stream past: all of them, or each axis's tails."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from icadb.analysis.measuring.highest_scores import HighestScores
from icadb.analysis.measuring.survey import tail_size
from icadb.warehouse.draft import Draft
from icadb.warehouse.score_files import AppendScores, writing_scores

_MOST_WAITING_BLOCKS = 20  # more than the largest tile, or measuring would wait while one is written


@contextmanager
def keeping_scores(draft: Draft, n_words: int, n_axes: int) -> Iterator[Callable[[int, Tensor], None]]:
    """Yield `add(first word_id, words x axes)`. The draft's settings say which scores to keep."""
    with writing_scores(draft, n_words) as append:
        if draft.settings["scores"] == "all":
            with _in_background(append) as append_later:
                yield lambda first, block: append_later(
                    np.arange(first, first + len(block)), block.half().T.contiguous().cpu().numpy()
                )
            return
        highest, lowest = (HighestScores(tail_size(n_words), n_axes) for _ in range(2))

        def add(first: int, block: Tensor) -> None:
            highest.add(first, block)
            lowest.add(first, -block)

        yield add
        high, low = highest.occurrences(), lowest.occurrences()
        append(np.hstack([high.word_ids, low.word_ids]), np.hstack([high.values, -low.values]).astype(np.float16))


@contextmanager
def _in_background(append: AppendScores) -> Iterator[AppendScores]:
    """Parquet is encoded on one thread, so measuring goes on beside it."""
    waiting: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as thread:

        def append_later(word_ids: NDArray[Any], values: NDArray[Any]) -> None:
            waiting.append(thread.submit(append, word_ids, values))
            if len(waiting) > _MOST_WAITING_BLOCKS:
                waiting.popleft().result()

        yield append_later
        for written in waiting:
            written.result()
