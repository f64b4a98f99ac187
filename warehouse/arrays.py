"""Reads the stored Parquet files straight into arrays and frames, without DuckDB."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from icadb.common.errors import InputError, WarehouseError
from icadb.common.layers import format_layers
from icadb.lens.lens import Lens, Matrix
from icadb.warehouse.layout import Layout
from icadb.warehouse.manifest import Dataset, Part
from icadb.warehouse.store import require_fitted, require_intact


@dataclass(frozen=True)
class Snapshot:
    """A dataset's files as of one moment. It pickles, so a task can carry it to a worker."""

    layout: Layout
    dataset: Dataset

    @property
    def n_words(self) -> int:
        return int(self.dataset.provenance["n_words"])

    @property
    def dimension(self) -> int:
        return int(self.dataset.provenance["dimension"])

    def require_whole_ingest(self) -> None:
        shards = self.dataset.of_kind("shard")
        if not self.dataset.complete:
            raise WarehouseError(
                f"The ingest is unfinished ({len(shards)} of {self.dataset.provenance['n_shards']} shards). "
                "Repeat the `icadb ingest` command to finish it."
            )
        require_intact(self.layout, [self.dataset.of_kind("corpus")[0], *shards.values()])

    def words(self) -> pl.DataFrame:
        """Row i is word_id i."""
        return self._frame(self.dataset.of_kind("corpus")[0], "words")

    def sentences(self) -> pl.DataFrame:
        """Row i is sentence_id i."""
        return self._frame(self.dataset.of_kind("corpus")[0], "sentences")

    def lens(self, layer: int) -> Lens:
        part = self._fit_part(layer)
        vectors = self._open(part, "axis_vectors").read()
        mean = self._frame(part, "layers")["mean"][0].to_numpy()
        model = self.dataset.provenance["model"], self.dataset.provenance["revision"]
        return Lens(mean, _matrix(vectors["unmixing"]), _matrix(vectors["mixing"]), layer, *model)

    def embedding_blocks(self, layer: int) -> Iterator[tuple[NDArray[np.int32], Matrix]]:
        """(word_ids, vectors) a shard at a time. Every layer yields the same words in the same order."""
        layers = self.dataset.provenance["layers"]
        if layer not in layers:
            raise InputError(f"Layer {layer} was not ingested; the stored layers are {format_layers(layers)}.")
        for part in self.dataset.of_kind("shard").values():
            block = self._open(part, "embeddings").read_row_group(layers.index(layer), ["word_id", "embedding"])
            yield block["word_id"].to_numpy(), _matrix(block["embedding"])

    def embeddings(self, layer: int, word_ids: NDArray[Any] | None = None) -> Matrix:
        """The vectors of distinct `word_ids` (default: of every word), in that order."""
        self.require_whole_ingest()
        wanted = np.arange(self.n_words) if word_ids is None else word_ids
        row_of = np.full(self.n_words, -1)
        row_of[wanted] = np.arange(len(wanted))
        matrix = np.empty((len(wanted), self.dimension), np.float32)
        for ids, vectors in self.embedding_blocks(layer):
            rows = row_of[ids]
            matrix[rows[rows >= 0]] = vectors[rows >= 0]
        return matrix

    def scores(self, layer: int) -> Matrix:
        """words x axes."""
        file = self._open(self._fit_with_all_scores(layer), "scores")
        matrix = np.empty((self.n_words, file.metadata.num_rows // self.n_words), np.float32)
        for index in range(file.num_row_groups):
            axis, word = (file.metadata.row_group(index).column(column).statistics for column in (0, 1))
            tile = file.read_row_group(index, ["value"])["value"].to_numpy().reshape(axis.max - axis.min + 1, -1)
            matrix[word.min : word.max + 1, axis.min - 1 : axis.max] = tile.T
        return matrix

    def scan_scores(self, layer: int) -> pl.LazyFrame:
        """axis, word_id and float16 value."""
        path = self.layout.parquet / self._fit_with_all_scores(layer).path_of("scores")
        return pl.scan_parquet(path, glob=False, hive_partitioning=False)

    def scratch_file(self) -> IO[bytes]:
        """A nameless file on the warehouse's disk, gone when closed or when the process dies."""
        return tempfile.TemporaryFile(dir=self.layout.staging, buffering=0)

    def _fit_part(self, layer: int) -> Part:
        require_fitted(self.dataset, layer)
        return self.dataset.of_kind("fit")[layer]

    def _fit_with_all_scores(self, layer: int) -> Part:
        part = self._fit_part(layer)
        if part.settings["scores"] != "all":
            raise WarehouseError(
                f"Layer {layer} keeps only each axis's tails. Query `stored_scores`, or refit it with "
                "`icadb ica --scores all --overwrite`."
            )
        return part

    def _frame(self, part: Part, table: str) -> pl.DataFrame:
        return pl.DataFrame(self._open(part, table).read())

    def _open(self, part: Part, table: str) -> pq.ParquetFile:
        require_intact(self.layout, [part])
        path = self.layout.parquet / part.path_of(table)
        try:
            return pq.ParquetFile(path, memory_map=True)
        except pa.ArrowInvalid as error:
            raise WarehouseError(f"{path} is damaged. Delete it and repeat the command that wrote it.") from error


def _matrix(lists: pa.ChunkedArray) -> Matrix:
    whole = lists.chunk(0) if lists.num_chunks == 1 else lists.combine_chunks()
    matrix: Matrix = whole.flatten().to_numpy().reshape(len(lists), -1)
    return matrix
