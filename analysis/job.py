"""What every analysis task is given: the stored data, a device and a memory limit."""

import warnings
from dataclasses import dataclass

import torch

from icadb.analysis.fitting.decomposition import Settings
from icadb.analysis.measuring.word_facts import Codes
from icadb.analysis.rows import Rows, Workspace, working_bytes
from icadb.common.device import choose_device
from icadb.common.errors import InputError
from icadb.common.sizes import format_size, memory_limit_bytes, release_freed_memory
from icadb.lens.lens import Matrix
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

    def load(self, layer: int, row_of_word: Codes, space: Workspace) -> Rows:
        """The layer's vectors, each word in its row. A word whose row is -1 is left out."""
        rows = space.matrix(int(row_of_word.max()) + 1, self.stored.dimension)
        for word_ids, vectors in self.stored.embedding_blocks(layer):
            places = row_of_word[word_ids]
            wanted = places >= 0
            rows.put(places[wanted], as_tensor(vectors if wanted.all() else vectors[wanted]))
        return rows


def as_tensor(matrix: Matrix) -> torch.Tensor:
    """Share Arrow's read-only buffer, which we never write to."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return torch.from_numpy(matrix)
