"""A float32 matrix read in blocks of rows. It lives on the device, in memory or in a scratch file."""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import IO, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from icadb.common.device import free_gpu_bytes
from icadb.common.errors import InputError
from icadb.common.sizes import format_size, memory_in_use

_BLOCK_ROWS = {"cpu": 2048}  # a block and its temporaries stay in cache
_GPU_BLOCK_ROWS = 32768


def working_bytes(n_words: int, dimension: int) -> int:
    """Memory that a fit needs besides its rows: blocks, square matrices, the word table, the top 1%."""
    return int(250e6 + 400_000 * dimension + 100 * dimension**2 + n_words * (100 + 0.5 * dimension))


@dataclass
class Workspace:
    """Hands out matrices, in memory while `budget` bytes last and on disk after that."""

    device: torch.device
    budget: float = float("inf")
    scratch_file: Callable[[], IO[bytes]] | None = None

    @classmethod
    def within(
        cls, limit: int, working: int, device: torch.device, scratch_file: Callable[[], IO[bytes]]
    ) -> "Workspace":
        needed = memory_in_use() + working
        if needed > limit:
            raise InputError(
                f"Even with the layer left on disk, this needs about {format_size(needed)} of memory, and "
                f"the limit is {format_size(limit)}. Raise --memory-limit."
            )
        return cls(device, limit - needed, scratch_file)

    def matrix(self, n_rows: int, width: int) -> "Rows":
        size = 4 * n_rows * width
        if self.device.type == "cuda" and size < free_gpu_bytes(self.device) / 2:
            return Rows(n_rows, width, self.device, torch.empty(n_rows * width, device=self.device))
        if size > self.budget and self.scratch_file:
            return Rows(n_rows, width, self.device, self.scratch_file())
        self.budget -= size
        return Rows(n_rows, width, self.device, torch.empty(n_rows * width))


class Rows:
    def __init__(self, n_rows: int, width: int, device: torch.device, storage: Tensor | IO[bytes]) -> None:
        self.n_rows, self.width, self.device = n_rows, width, device
        self._storage = storage
        if not isinstance(storage, Tensor):
            weakref.finalize(self, storage.close)

    @property
    def on_disk(self) -> bool:
        return not isinstance(self._storage, Tensor)

    def blocks(self, start: int = 0, stop: int | None = None) -> Iterator[Tensor]:
        """Rows `start` to `stop` in even blocks, on the device. They may be views: do not write to them.

        Past the last row, the first follows again.
        """
        count = (self.n_rows if stop is None else stop) - start
        n_blocks = max(round(count / _BLOCK_ROWS.get(self.device.type, _GPU_BLOCK_ROWS)), 1)
        for first, last in pairwise(start + count * block // n_blocks for block in range(n_blocks + 1)):
            if last <= self.n_rows:
                yield self.read(first, last)
            elif first >= self.n_rows:
                yield self.read(first - self.n_rows, last - self.n_rows)
            else:
                yield torch.cat([self.read(first, self.n_rows), self.read(0, last - self.n_rows)])

    def read(self, start: int, stop: int) -> Tensor:
        if isinstance(self._storage, Tensor):
            return self._matrix()[start:stop].to(self.device)
        block = np.empty((stop - start, self.width), np.float32)
        self._read_into(block, start)
        return torch.from_numpy(block).to(self.device)

    def take(self, rows: NDArray[Any]) -> Tensor:
        if isinstance(self._storage, Tensor):
            return self._matrix().index_select(0, self._index(rows)).to(self.device)
        block = np.empty((len(rows), self.width), np.float32)
        for row, vector in zip(rows.tolist(), block, strict=True):
            self._read_into(vector, row)
        return torch.from_numpy(block).to(self.device)

    def put(self, rows: NDArray[Any], block: Tensor) -> None:
        if isinstance(self._storage, Tensor):
            # On the CPU this takes one thread, and so does not wait for the cores that read the next blocks.
            native(self._matrix())[native(self._index(rows))] = native(block.to(self._storage.device))
        else:
            for row, vector in zip(rows.tolist(), block.cpu().numpy(), strict=True):
                self._write(row * self.width, vector)

    def project_(self, matrix: Tensor, origin: Tensor | None = None) -> None:
        """Replace every row x by matrix @ (x - origin), which must be no wider."""
        transposed = native(matrix.float().to(self.device)).T
        shift = None if origin is None else native(origin.float().to(self.device))
        offset = 0
        for block in map(native, self.blocks()):
            projected = ((block if shift is None else block - shift) @ transposed).ravel()
            if isinstance(self._storage, Tensor) and self._storage.device.type == self.device.type:
                native(self._storage)[offset : offset + len(projected)] = projected
            elif isinstance(self._storage, Tensor):
                self._storage[offset : offset + len(projected)] = projected
            else:
                self._write(offset, torch.as_tensor(projected).cpu().numpy())
            offset += len(projected)
        self.width = len(matrix)

    def _matrix(self) -> Tensor:
        assert isinstance(self._storage, Tensor)
        return self._storage[: self.n_rows * self.width].view(self.n_rows, self.width)

    def _index(self, rows: NDArray[Any]) -> Tensor:
        return torch.tensor(rows, dtype=torch.int64, device=self._matrix().device)

    # The file is not memory-mapped, because mapped pages would count against the memory limit.
    def _read_into(self, buffer: NDArray[np.float32], row: int) -> None:
        file: Any = self._storage
        file.seek(4 * row * self.width)
        file.readinto(buffer)

    def _write(self, offset: int, values: NDArray[np.float32]) -> None:
        file: Any = self._storage
        file.seek(4 * offset)
        rest = np.ascontiguousarray(values).data.cast("B")
        while rest:  # a nearly full disk takes part of a write, and only the next one fails
            rest = rest[file.write(rest) :]


def native(tensor: Tensor) -> Any:
    """The same memory, as a NumPy array if it is on the CPU.

    NumPy's BLAS uses AVX-512 on AMD too, and halves the work of x.T @ x. A loop must keep to one
    library, though, or each one's idle threads spin against the other's.
    """
    return tensor.numpy() if tensor.device.type == "cpu" else tensor


def aligned(matrix: Tensor) -> Tensor:
    """With zero columns up to a multiple of 16. A product 767 wide takes a quarter longer than one 768 wide."""
    return torch.nn.functional.pad(matrix, (0, -matrix.shape[-1] % 16))


def group_sums(block: Tensor, groups: Tensor, n_groups: int) -> Tensor:
    """The sum of each group's rows, in a fixed order on any device, which index_add_ does not promise."""
    ordered, order = groups.sort(stable=True)
    offsets = torch.searchsorted(ordered, torch.arange(n_groups, device=block.device))
    return torch.nn.functional.embedding_bag(order, block.contiguous(), offsets, mode="sum")
