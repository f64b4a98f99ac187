"""Keeps each axis's highest scores while blocks of words stream past."""

import math
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from icadb.analysis.measuring.counting import Indices
from icadb.analysis.rows import native

Keys = NDArray[np.int64]

# A key packs axis, float16 score and word_id, so that one sort ranks the occurrences of every axis.
_AXIS_BIT, _SCORE_BIT, _WORD_MASK = 48, 32, 0xFFFFFFFF
_FIRST_PIECE = 256
_SAFETY_DEVIATIONS = 5


class Occurrences(NamedTuple):
    """axes x ranks, highest first."""

    word_ids: NDArray[np.int64]
    values: NDArray[np.float32]


class HighestScores:
    def __init__(self, count: int, n_axes: int, groups: Indices | None = None) -> None:
        """With `groups`, by word_id, only the best word of each group takes part."""
        self._count, self._groups = count, groups
        self._floors = torch.full((n_axes,), -torch.inf)  # a lower score can no longer be kept
        self._guessed = False
        self._kept: Keys = np.empty(0, np.int64)
        self._candidates: list[Keys] = []

    def guess_floors(self, sample: Tensor, n_words: int) -> None:
        """Pass over scores that a random sample of the words shows to be too low. Ask `guessed_too_high` at the end."""
        expected = len(sample) * self._count / n_words
        rank = math.ceil(expected + _SAFETY_DEVIATIONS * math.sqrt(expected)) + 1
        if rank < len(sample):
            self._floors = torch.from_numpy(np.partition(sample.T.contiguous().cpu().numpy(), -rank)[:, -rank].copy())
            self._guessed = True

    def guessed_too_high(self) -> bool:
        self._select()
        return self._guessed and len(self._kept) < self._count * len(self._floors)

    def add(self, first: int, block: Tensor) -> None:
        """`block` is words x axes from word_id `first`, in values that float16 holds exactly."""
        # The first words come in small pieces, so that the floors rise before much gets past them.
        for piece in block.split(max(first, _FIRST_PIECE)):
            places = np.flatnonzero(torch.as_tensor(native(piece) >= native(self._floors.to(piece.device))).cpu())
            values = piece.take(torch.from_numpy(places).to(piece.device)).half().cpu().numpy()
            words, axes = np.divmod(places, piece.shape[1])
            self._candidates.append(axes << _AXIS_BIT | _sortable(values) << _SCORE_BIT | words + first)
            first += len(piece)
            if sum(map(len, self._candidates)) > self._count * len(self._floors):
                self._select()

    def occurrences(self) -> Occurrences:
        self._select()
        keys = self._kept.reshape(len(self._floors), -1)[::-1]
        return Occurrences(keys & _WORD_MASK, _scores(keys))

    def _select(self) -> None:
        """Keep each axis's best, from the last axis's highest to the first axis's lowest."""
        if not self._candidates:
            return
        keys = np.concatenate([self._kept, *self._candidates])
        self._candidates = []
        keys.sort()
        keys = keys[::-1]
        if self._groups is not None:
            _, firsts = np.unique(keys >> _AXIS_BIT << _AXIS_BIT | self._groups[keys & _WORD_MASK], return_index=True)
            keys = keys[np.sort(firsts)]
        sizes = np.bincount(keys >> _AXIS_BIT, minlength=len(self._floors))[::-1]
        starts = sizes.cumsum() - sizes
        self._kept = np.concatenate([keys[at : at + min(n, self._count)] for at, n in zip(starts, sizes, strict=True)])
        lowest = keys[starts[sizes >= self._count] + self._count - 1]
        self._floors.numpy()[lowest >> _AXIS_BIT] = _scores(lowest)


def _sortable(values: NDArray[np.float16]) -> Keys:
    """Sign and magnitude as a number from 0 to 65535 that grows with the value."""
    bits = values.view(np.uint16)
    return (bits ^ ((bits >> 15) * 0x7FFF | 0x8000)).astype(np.int64)


def _scores(keys: Keys) -> NDArray[np.float32]:
    sortable = (keys >> _SCORE_BIT).astype(np.uint16)
    return (sortable ^ ((~sortable >> 15) * 0x7FFF | 0x8000)).view(np.float16).astype(np.float32)
