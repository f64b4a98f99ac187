"""Counts of integer codes, such as languages or trigrams, for many axes at once."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer[Any]]
Values = NDArray[np.float64]
Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Lists:
    """A list of numbers for each key from 0: that of key k is `values[starts[k] : starts[k + 1]]`."""

    starts: Indices
    values: Indices

    @classmethod
    def grouped(cls, keys: Indices, values: Indices, n_keys: int) -> "Lists":
        return cls(np.r_[0, np.bincount(keys, minlength=n_keys).cumsum()], values[np.argsort(keys)])

    def lengths(self, keys: Indices) -> Indices:
        return self.starts[keys + 1] - self.starts[keys]

    def joined(self, keys: Indices) -> tuple[Indices, Indices]:
        """The lists of `keys` end to end, as each value's place in `keys`, and the values."""
        lengths = self.lengths(keys)
        places = np.repeat(np.arange(len(keys)), lengths)
        skipped = self.starts[keys] - (lengths.cumsum() - lengths)
        return places, self.values[np.arange(len(places)) + skipped[places]]


class Commonest(NamedTuple):
    """By axis. An axis with no codes has count 0."""

    code: Indices
    n: Indices


def axes_of(codes: Indices) -> Indices:
    """The row of each cell of an axes x ranks matrix, in the order of `ravel`."""
    return np.repeat(np.arange(len(codes)), codes.shape[1])


def commonest(axes: Indices, codes: Indices, n_axes: int) -> Commonest:
    """Each axis's commonest code; of equals, the lowest."""
    axis, code, count = _tally(axes, codes)
    most = np.zeros(n_axes, int)
    np.maximum.at(most, axis, count)
    winners = np.flatnonzero(count == most[axis])
    present, first = np.unique(axis[winners], return_index=True)
    best = np.zeros(n_axes, int)
    best[present] = code[winners[first]]
    return Commonest(best, most)


def effective_number(codes: Indices) -> Values:
    """The exponential of the entropy of each row's codes."""
    axis, _, count = _tally(axes_of(codes), codes.ravel())
    shares = count / codes.shape[1]
    number: Values = np.exp(-np.bincount(axis, shares * np.log(shares)))
    return number


def ratio(numerators: NDArray[Any], denominators: NDArray[Any]) -> Values:
    """NaN where there is nothing to divide by."""
    quotients: Values = numerators / np.where(denominators > 0, denominators, np.nan).astype(float)
    return quotients


def _tally(axes: Indices, codes: Indices) -> tuple[Indices, Indices, Indices]:
    keys, counts = np.unique(axes.astype(np.int64) << 32 | codes, return_counts=True)
    return keys >> 32, keys & 0xFFFFFFFF, counts
