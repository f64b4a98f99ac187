"""Writes a part's Parquet files in the staging folder, where no reader looks."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from icadb.warehouse.layout import Layout
from icadb.warehouse.manifest import Kind
from icadb.warehouse.tables import TABLES, VECTOR

# A row group of scores is a tile, so that statistics prune both by axis and by word. Each one
# that a query opens has a fixed cost, so they grow with the corpus.
_TILE_AXES, _TILES_AN_AXIS = 32, 32
_FEWEST_TILE_WORDS, _MOST_TILE_WORDS = 8192, 32768
BYTES_PER_SCORE = 2.1

AppendScores = Callable[[NDArray[Any], NDArray[Any]], None]


@dataclass(frozen=True)
class Draft:
    """An unpublished part. It holds no open file, so a worker can return it to the writer."""

    layout: Layout
    kind: Kind
    index: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def folder(self) -> Path:
        return self.layout.staging / self.name

    def fresh(self) -> "Draft":
        """The same part in a folder of its own, so that two attempts at one task never share files."""
        return replace(self, name=uuid.uuid4().hex)

    def write(self, table: str, frame: pl.DataFrame) -> None:
        schema = TABLES[table]
        with self._parquet(table, compression="snappy") as writer:
            writer.write_table(frame.select(schema.names).to_arrow().cast(schema), row_group_size=1 << 16)

    def write_embeddings(self, word_ids: NDArray[Any], by_layer: Mapping[int, NDArray[np.float32]]) -> None:
        """One row group a layer."""
        ids = word_ids.astype(np.int32)
        with self._parquet("embeddings", use_dictionary=["layer"], write_statistics=["layer"]) as writer:
            for layer, vectors in by_layer.items():
                offsets = np.arange(0, vectors.size + 1, vectors.shape[1], dtype=np.int32)
                lists = pa.ListArray.from_arrays(offsets, vectors.ravel(), type=VECTOR)
                columns = [np.full(len(ids), layer, np.int16), ids, lists]
                writer.write_table(pa.table(columns, schema=writer.schema))

    @contextmanager
    def scores(self, n_words: int) -> Iterator[AppendScores]:
        """Yield `append(word_ids, values)`: `values` is axes x words, and `word_ids` broadcasts to it."""
        tile_words = np.clip(n_words // _TILES_AN_AXIS, _FEWEST_TILE_WORDS, _MOST_TILE_WORDS)
        waiting: list[tuple[NDArray[np.int32], NDArray[Any]]] = []
        with self._parquet(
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

    def _parquet(self, table: str, compression: str = "none", **options: Any) -> pq.ParquetWriter:
        self.folder.mkdir(exist_ok=True)
        return pq.ParquetWriter(
            self.folder / f"{table}.parquet",
            TABLES[table],
            compression=compression,
            write_batch_size=1 << 16,
            max_rows_per_page=1 << 20,
            **options,
        )


def _write_tiles(writer: pq.ParquetWriter, pieces: list[tuple[NDArray[np.int32], NDArray[Any]]]) -> None:
    for first in range(0, len(pieces[0][0]), _TILE_AXES):
        ids, values = (
            np.hstack([piece[first : first + _TILE_AXES] for piece in column]) for column in zip(*pieces, strict=True)
        )
        axes = np.arange(first + 1, first + len(ids) + 1, dtype=np.int16).repeat(ids.shape[1])
        writer.write_table(pa.table([axes, ids.ravel(), values.ravel()], schema=writer.schema))
