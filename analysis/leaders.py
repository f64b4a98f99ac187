"""Keeps each axis's highest scores while blocks of words stream past."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_STEPS_A_UNIT = 1 << 16  # finer than float16 for any score above 0.016


class Occurrences(NamedTuple):
    """axes x ranks, highest first."""

    word_ids: NDArray[np.int64]
    values: NDArray[np.float32]


def score_keys(block: Tensor, first_word_id: int) -> Tensor:
    """Integers that sort as the scores do and carry their word_id, so that one max finds both."""
    ids = torch.arange(first_word_id, first_word_id + len(block), device=block.device)
    return torch.add(ids[:, None], (block * _STEPS_A_UNIT).long(), alpha=1 << 32)


def best_of_each_group(keys: Tensor, groups: Tensor) -> Tensor:
    """`groups` numbers runs of adjacent rows, with no gaps."""
    index = (groups - groups[0])[:, None].expand_as(keys)
    best = keys.new_full((int(groups[-1] - groups[0]) + 1, keys.shape[1]), torch.iinfo(torch.int64).min)
    return best.scatter_reduce_(0, index, keys, "amax")


class Leaders:
    def __init__(self, count: int) -> None:
        self._count = count
        self._candidates: list[Tensor] = []

    def add(self, keys: Tensor) -> None:
        """`keys` is words x axes."""
        self._candidates.append(keys.T)
        if sum(block.shape[1] for block in self._candidates) > 2 * self._count:
            self._candidates = [self._best(in_order=False)]

    def occurrences(self) -> Occurrences:
        keys = self._best(in_order=True).cpu().numpy()
        return Occurrences(keys & 0xFFFFFFFF, (keys >> 32).astype(np.float32) / _STEPS_A_UNIT)

    def _best(self, in_order: bool) -> Tensor:
        keys = torch.cat(self._candidates, dim=1)
        return keys.topk(min(self._count, keys.shape[1]), sorted=in_order).values
