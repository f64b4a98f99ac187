"""Spellings as sets of character trigrams, with < and > for a word's edges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from icadb.analysis.measuring.counting import Indices, Lists, Values, axes_of, commonest
from icadb.common.spelling import spelling_of

_SAME_SPELLING_JACCARD = 0.25
_PAIRS_A_BATCH = 1 << 16


def with_edges(word: str) -> str:
    return f"<{spelling_of(word)}>"


@dataclass(frozen=True)
class Trigrams:
    names: list[str]
    of_spelling: Lists
    edge_names: list[str]  # a first or a last letter, such as "s>"
    edges: Indices  # spellings x 2

    @classmethod
    def of(cls, spellings: list[str]) -> "Trigrams":
        codes: dict[str, int] = {}
        values: list[int] = []
        starts, edges = [0], []
        for marked in map(with_edges, spellings):
            edges += [marked[:2], marked[-2:]]
            values += {codes.setdefault(marked[i : i + 3], len(codes)) for i in range(len(marked) - 2)}
            starts.append(len(values))
        edge_names, edge_codes = np.unique(edges, return_inverse=True)
        lists = Lists(np.array(starts), np.array(values, np.int32))
        return cls(list(codes), lists, edge_names.tolist(), edge_codes.reshape(-1, 2))

    def largest_share(self, spellings: Indices) -> tuple[Values, list[str]]:
        """For each row of spelling_ids: the largest share that holds one trigram, and that trigram."""
        places, trigrams = self.of_spelling.joined(spellings.ravel())
        found = commonest(places // spellings.shape[1], trigrams, len(spellings))
        return found.n / spellings.shape[1], [self.names[code] for code in found.code]

    def largest_edge_share(self, spellings: Indices) -> tuple[Values, list[str]]:
        """The same for a first or a last letter, which is too short for a trigram."""
        edges = self.edges[spellings].reshape(len(spellings), -1)
        found = commonest(axes_of(edges), edges.ravel(), len(spellings))
        return found.n / spellings.shape[1], [self.edge_names[code] for code in found.code]

    def differ(self, spellings: Indices, others: Indices) -> NDArray[np.bool_]:
        """For each pair of spelling_ids: do they share under a quarter of their trigrams?"""
        shared = np.zeros(len(spellings), int)
        for first in range(0, len(spellings), _PAIRS_A_BATCH):
            batch = slice(first, first + _PAIRS_A_BATCH)
            sides = (self.of_spelling.joined(side[batch]) for side in (spellings, others))
            keys = np.sort(np.concatenate([places.astype(np.int64) << 32 | trigrams for places, trigrams in sides]))
            shared[batch] = np.bincount(keys[1:][keys[1:] == keys[:-1]] >> 32, minlength=len(shared[batch]))
        either = self.of_spelling.lengths(spellings) + self.of_spelling.lengths(others) - shared
        differ: NDArray[np.bool_] = shared < _SAME_SPELLING_JACCARD * either
        return differ
