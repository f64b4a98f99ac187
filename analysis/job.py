"""What every analysis task is given: the stored data, a device and a memory limit."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from icadb.analysis.fitting.decomposition import Settings, shuffled_rows
from icadb.analysis.rows import Rows, Workspace, working_bytes
from icadb.common.device import choose_device
from icadb.common.errors import InputError
from icadb.common.sizes import format_size, memory_limit_bytes, release_freed_memory
from icadb.warehouse.arrays import Snapshot

_SKLEARN_COPIES = 7  # of the layer, at scikit-learn's peak


@dataclass(frozen=True)
class Job:
    stored: Snapshot
    device: str
    memory_limit: int | None  # None: by the machine that runs the task

    @property
    def encoder_precision(self) -> str:
        return str(self.stored.dataset.provenance["precision"])

    def workspace(self, settings: Settings | None = None) -> Workspace:
        release_freed_memory()
        working = working_bytes(self.stored.n_words, self.stored.dimension)
        limit = memory_limit_bytes(self.memory_limit)
        space = Workspace.within(limit, working, choose_device(self.device), self.stored.scratch_file)
        copies = _SKLEARN_COPIES * 4 * self.stored.n_words * self.stored.dimension
        if settings and settings.solver == "sklearn" and copies > space.budget:
            raise InputError(
                f"scikit-learn needs about {format_size(copies)} more memory for this layer. "
                "Raise --memory-limit, or use the default solver, which can work from disk."
            )
        return space

    def words_in(self, langs: list[str] | None) -> NDArray[np.bool_]:
        """A mask by word_id. None means every language."""
        if langs is None:
            return np.ones(self.stored.n_words, bool)
        return self.stored.words()["lang"].is_in(langs).to_numpy()

    def fitted_words(self, layer: int) -> NDArray[np.bool_]:
        """The words on which the layer's axes were fitted."""
        return self.words_in(self.stored.dataset.of_kind("fit")[layer].settings["langs"])

    def load(self, layer: int, row_of_word: NDArray[np.int64], space: Workspace) -> Rows:
        """The layer's vectors, each word in its row. A word whose row is -1 is left out."""
        rows = space.matrix(int(row_of_word.max()) + 1, self.stored.dimension)
        for word_ids, vectors in self.stored.embedding_blocks(layer):
            places = row_of_word[word_ids]
            wanted = places >= 0
            rows.put(places[wanted], as_tensor(vectors if wanted.all() else vectors[wanted]))
        return rows


def random_rows(words: NDArray[np.bool_], seed: int) -> NDArray[np.int64]:
    """A `row_of_word` that deals the words of a mask into random order, and leaves the others out."""
    row_of_word = np.full(len(words), -1)
    row_of_word[words] = shuffled_rows(int(words.sum()), seed)
    return row_of_word


def as_tensor(matrix: NDArray[Any]) -> torch.Tensor:
    """Share Arrow's read-only buffer, which we never write to."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return torch.from_numpy(matrix)
