"""Links each word to its counterpart in its sentence's translations, by the vectors of one layer."""

import math
from collections.abc import Iterator

import numpy as np

from icadb.analysis.measuring.counting import Indices, Vectors
from icadb.analysis.measuring.translations import Lines

# A line's sentences are linked within groups of this many, so the cost a word does not grow with the languages.
_LARGEST_GROUP = 8
_NEARLY_AS_CLOSE = 0.8


def sentence_groups(lines: Lines) -> Iterator[list[tuple[int, int]]]:
    """Groups of translations to link with one another, as (language, sentence_id). Each line's are drawn anew."""
    random = np.random.default_rng(0)
    for line in lines.sentences:
        langs = np.flatnonzero(line >= 0)
        if len(langs) > 1:
            for group in np.array_split(random.permutation(langs), math.ceil(len(langs) / _LARGEST_GROUP)):
                yield [(lang, int(line[lang])) for lang in sorted(group.tolist())]


def linked_rows(ours: Vectors, theirs: Vectors) -> tuple[Indices, Indices]:
    """The linked rows of two sentences' unit vectors: those that are each other's nearest, or nearly so.

    Strictly mutual neighbours would leave out all but one of the words that a compound or an inflection translates.
    """
    similarity = ours @ theirs.T
    our_best, their_best = similarity.max(1), similarity.max(0)
    is_nearest = np.zeros(similarity.shape, bool)
    is_nearest[np.arange(len(ours)), similarity.argmax(1)] = True
    is_nearest[similarity.argmax(0), np.arange(len(theirs))] = True
    rows, columns = np.nonzero(is_nearest)
    is_close = similarity[rows, columns] > _NEARLY_AS_CLOSE * np.maximum(our_best[rows], their_best[columns])
    return rows[is_close], columns[is_close]
