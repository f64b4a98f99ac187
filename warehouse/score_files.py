"""Scores on disk: a file a layer, whose row groups are tiles, so that statistics prune both by axis and by word."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from icadb.warehouse.draft import Draft

# Each tile that a query opens has a fixed cost, so they grow with the corpus.
_TILE_AXES, _TILES_AN_AXIS = 32, 32
_FEWEST_TILE_WORDS, _MOST_TILE_WORDS = 8192, 32768
BYTES_PER_SCORE = 2.1

AppendScores = Callable[[NDArray[Any], NDArray[Any]], None]


@contextmanager
def writing_scores(draft: Draft, n_words: int) -> Iterator[AppendScores]:
    """Yield `append(word_ids, values)`: `values` is axes x words in float16, and `word_ids` broadcasts to it."""
    tile_words = np.clip(n_words // _TILES_AN_AXIS, _FEWEST_TILE_WORDS, _MOST_TILE_WORDS)
    waiting: list[tuple[NDArray[np.int32], NDArray[Any]]] = []
    with draft.parquet_writer(
        "scores",
        use_dictionary=["axis"],
        column_encoding={"word_id": "DELTA_BINARY_PACKED"},
        write_statistics=["axis", "word_id"],
    ) as writer:

        def append(word_ids: NDArray[Any], values: NDArray[Any]) -> None:
            waiting.append((np.broadcast_to(word_ids.astype(np.int32), values.shape), values))
            if sum(values.shape[1] for _, values in waiting) >= tile_words:
                _write_tiles(writer, waiting)
                waiting.clear()

        yield append
        if waiting:
            _write_tiles(writer, waiting)


def read_scores(file: pq.ParquetFile) -> Iterator[tuple[int, NDArray[np.float16]]]:
    """(first word_id, axes x words) in word order, from a file that holds every score."""
    words = [file.metadata.row_group(index).column(1).statistics for index in range(file.num_row_groups)]
    for (first, last), tiles in groupby(range(len(words)), lambda index: (words[index].min, words[index].max)):
        values = file.read_row_groups(list(tiles), ["value"])["value"].to_numpy()
        yield first, values.reshape(-1, last - first + 1)


def _write_tiles(writer: pq.ParquetWriter, pieces: list[tuple[NDArray[np.int32], NDArray[Any]]]) -> None:
    for first in range(0, len(pieces[0][0]), _TILE_AXES):
        ids, values = (
            np.hstack([piece[first : first + _TILE_AXES] for piece in column]) for column in zip(*pieces, strict=True)
        )
        axes = np.arange(first + 1, first + len(ids) + 1, dtype=np.int16).repeat(ids.shape[1])
        writer.write_table(pa.table([axes, ids.ravel(), values.ravel()], schema=writer.schema))
