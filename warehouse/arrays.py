"""Reads the stored Parquet files straight into arrays and frames, without DuckDB."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.common.concurrency import two_at_a_time
from icadb.common.errors import WarehouseError
from icadb.lens.lens import Lens, Matrix
from icadb.warehouse.checks import require_fitted, require_not_export
from icadb.warehouse.damage import checked_file, require_present
from icadb.warehouse.embedding_files import as_matrix, read_embeddings
from icadb.warehouse.layout import Layout
from icadb.warehouse.manifest import Dataset, Part
from icadb.warehouse.score_files import read_scores
from icadb.warehouse.tables.schemas import TABLES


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
        require_not_export(self.dataset, "the word vectors")
        shards = self.dataset.of_kind("shard")
        if not self.dataset.complete:
            raise WarehouseError(
                f"The ingest is unfinished ({len(shards)} of {self.dataset.provenance['n_shards']} shards). "
                "Repeat the `icadb ingest` command to finish it."
            )
        require_present(self.layout, [self.dataset.of_kind("corpus")[0], *shards.values()])

    def words(self) -> pl.DataFrame:
        """Row i is word_id i."""
        return self.frame(self.dataset.of_kind("corpus")[0], "words")

    def sentences(self) -> pl.DataFrame:
        """Row i is sentence_id i."""
        return self.frame(self.dataset.of_kind("corpus")[0], "sentences")

    def frame(self, part: Part, table: str) -> pl.DataFrame:
        """One of a part's tables. A column that is newer than the file is null."""
        with checked_file(self.layout, part, table) as file:
            stored = pl.DataFrame(file.read())
        return pl.concat([pl.DataFrame(TABLES[table].empty_table()), stored], how="diagonal")

    def lens(self, layer: int) -> Lens:
        part = self._fit_part(layer)
        with checked_file(self.layout, part, "axis_vectors") as file:
            vectors = file.read()
        mean = self.frame(part, "layers")["mean"][0].to_numpy()
        model = self.dataset.provenance["model"], self.dataset.provenance["revision"]
        return Lens(mean, as_matrix(vectors["unmixing"]), as_matrix(vectors["mixing"]), layer, *model)

    def embedding_blocks(self, layer: int) -> Iterator[tuple[NDArray[np.int32], Matrix]]:
        """(word_ids, vectors) a shard at a time. Every layer yields the same words in the same order."""
        require_not_export(self.dataset, "the word vectors")

        def read(shard: Part) -> tuple[NDArray[np.int32], Matrix]:
            with checked_file(self.layout, shard, "embeddings") as file:
                return read_embeddings(file, layer)

        return two_at_a_time(read, self.dataset.of_kind("shard").values())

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

    def keeps_all_scores(self, layer: int) -> bool:
        return bool(self._fit_part(layer).settings["scores"] == "all")

    def score_blocks(self, layer: int) -> Iterator[tuple[int, NDArray[np.float16]]]:
        """(first word_id, axes x words) as stored. Every layer yields the same runs of words."""
        with checked_file(self.layout, self._fit_with_all_scores(layer), "scores") as file:
            yield from read_scores(file)

    def scores(self, layer: int) -> Matrix:
        """words x axes."""
        n_axes = self.frame(self._fit_with_all_scores(layer), "layers")["n_axes"].item()
        matrix = np.empty((self.n_words, n_axes), np.float32)
        for first, block in self.score_blocks(layer):
            matrix[first : first + block.shape[1]] = block.T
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
        if not self.keeps_all_scores(layer):
            require_not_export(self.dataset, "every score")
            raise WarehouseError(
                f"Layer {layer} keeps only each axis's tails. Query `stored_scores`, or refit it with "
                "`icadb ica --scores all --overwrite`."
            )
        return self._fit_part(layer)
