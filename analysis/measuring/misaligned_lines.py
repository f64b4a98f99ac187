"""Finds the lines of a parallel corpus that translate other lines than their own.

Only a clear match with another line counts against a line. A model that does not know a language matches its lines
with nothing, and so reports nothing.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.analysis.measuring.counting import Indices, Vectors
from icadb.analysis.measuring.translations import Lines

_SCHEMA = {"lang": pl.String, "first_line": pl.Int32, "last_line": pl.Int32, "shift": pl.Int32}

_WITNESSES = 4  # other languages that each one is checked against
_FEWEST_LINES = 30  # among fewer, chance makes clear matches
_MOST_LINES_TRIED = 8192  # each is compared with every line, so the cost is linear beyond this
_CELLS_A_BLOCK = 1 << 22
_CLEAR_MARGIN = 1.5  # standard deviations of a line's similarities
_FOR_ANOTHER_LINE, _FOR_NO_LINE, _FOR_ITS_OWN_LINE = 1.0, -0.5, -2.0
_ENOUGH_EVIDENCE = 8
_SHARE_WITH_ONE_SHIFT = 0.8


def misaligned_lines(vectors: Vectors, lines: Lines) -> pl.DataFrame:
    """Runs of lines that are out of place. `vectors` has a row for each sentence_id, and is overwritten."""
    translations, numbers = lines.sentences, lines.numbers
    for sentences in translations.T:
        present = sentences[sentences >= 0]
        if len(present):
            vectors[present] = _standardised(vectors[present])
    anchors = _by_agreement(vectors, translations)
    found = []
    for index, lang in enumerate(lines.langs):
        present = np.flatnonzero(translations[:, index] >= 0)
        tried = present[:: len(present) // _MOST_LINES_TRIED + 1]
        witnesses = [other for other in anchors if other != index][:_WITNESSES]
        queries = vectors[translations[tried, index]]
        matches = np.array([_matches(queries, tried, vectors, translations[:, other]) for other in witnesses])
        is_own = matches == tried
        is_other = (matches >= 0) & ~is_own
        # On a tie the line is innocent: of three languages, one that slipped must not implicate the other two.
        evidence = np.select(
            [is_other.sum(0) > is_own.sum(0), is_own.any(0)], [_FOR_ANOTHER_LINE, _FOR_ITS_OWN_LINE], _FOR_NO_LINE
        )
        for start, stop in _runs(evidence):
            shifts = (numbers[matches] - numbers[tried])[:, start:stop][is_other[:, start:stop]]
            first = numbers[present[present > tried[start - 1]][0] if start else present[0]]
            last = numbers[present[present < tried[stop]][-1] if stop < len(tried) else present[-1]]
            found.append((lang, int(first), int(last), _common_shift(shifts)))
    return pl.DataFrame(found, _SCHEMA, orient="row")


def _standardised(vectors: Vectors) -> Vectors:
    """Unit vectors, without the language's mean and without a few huge dimensions deciding the cosine."""
    centred = vectors - vectors.mean(0)
    centred /= centred.std(0).clip(1e-12)
    unit: Vectors = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-12)
    return unit


def _by_agreement(vectors: Vectors, translations: Indices) -> list[int]:
    """The languages, from the one whose lines are most like their translations. Those make the best witnesses."""
    sums = np.zeros((len(translations), vectors.shape[1]), np.float32)
    for sentences in translations.T:
        sums[sentences >= 0] += vectors[sentences[sentences >= 0]]
    agreement = [np.vdot(vectors[ids[ids >= 0]], sums[ids >= 0]) - np.sum(ids >= 0) for ids in translations.T]
    return sorted(range(len(agreement)), key=lambda lang: -agreement[lang])


def _matches(queries: Vectors, own_lines: Indices, vectors: Vectors, sentences: Indices) -> Indices:
    """For each query, the line of `sentences` that it matches: its own, clearly another, or -1."""
    present, asked = np.flatnonzero(sentences >= 0), np.flatnonzero(sentences[own_lines] >= 0)
    matches = np.full(len(queries), -1)
    if len(asked) < _FEWEST_LINES:
        return matches
    candidates = vectors[sentences[present]]
    own = np.searchsorted(present, own_lines[asked])
    blocks = np.array_split(np.arange(len(asked)), min(len(asked) * len(present) // _CELLS_A_BLOCK + 1, len(asked)))
    found = [_nearest(queries[asked[rows]] @ candidates.T, own[rows]) for rows in blocks]
    nearest, stands_out = map(np.concatenate, zip(*found, strict=True))
    # Chance rarely gives three lines in a row the same shift, however weak their matches.
    as_next = np.diff(nearest - own) == 0
    in_a_row = np.convolve(as_next[:-1] & as_next[1:], np.ones(3)) > 0
    # A translation matches one line. Several lines that pick the same one only share a name or a number with it.
    is_sole_claim = np.bincount(nearest)[nearest] == 1
    is_clear = (nearest == own) | (stands_out & is_sole_claim) | in_a_row
    matches[asked[is_clear]] = present[nearest[is_clear]]
    return matches


def _nearest(similarity: Vectors, own: Indices) -> tuple[Indices, NDArray[np.bool_]]:
    """Each row's nearest column, and whether that stands out from its own column and from nearly all others."""
    best, spread = similarity.max(1), similarity.std(1)
    lead = best - similarity[np.arange(len(own)), own]
    close = np.count_nonzero(similarity >= (best - _CLEAR_MARGIN * spread)[:, None], axis=1)
    # The more lines there are, the more of them are about the same thing.
    most_close = np.clip(np.log2(similarity.shape[1]) - 5, 1, 5)
    is_tie = lead <= 1e-3 * spread  # a line that occurs twice
    return np.where(is_tie, own, similarity.argmax(1)), (lead > _CLEAR_MARGIN * spread) & (close <= most_close)


def _runs(evidence: NDArray[np.float64]) -> list[tuple[int, int]]:
    """(start, stop) of each stretch with enough evidence, widened to the nearest lines that match their own."""
    in_place = np.r_[-1, np.flatnonzero(evidence == _FOR_ITS_OWN_LINE), len(evidence)]
    runs: list[tuple[int, int]] = []
    for first, last in _peaks(evidence):
        start = int(in_place[in_place < first][-1]) + 1
        if runs and start < runs[-1][1]:
            start = runs.pop()[0]
        runs.append((start, int(in_place[in_place > last][0])))
    return runs


def _peaks(evidence: NDArray[np.float64]) -> Iterator[tuple[int, int]]:
    """(first, last) of each rise of the running sum by enough, until it falls by as much (Page's CUSUM)."""
    total, peak, first, last = 0.0, 0.0, 0, 0
    for index, value in enumerate([*evidence, -np.inf]):
        total += value
        if total > peak:
            peak, last = total, index
        if total <= max(peak - _ENOUGH_EVIDENCE, 0):
            if peak >= _ENOUGH_EVIDENCE:
                yield first, last
            total, peak, first = 0.0, 0.0, index + 1


def _common_shift(shifts: Indices) -> int | None:
    values, counts = np.unique(shifts, return_counts=True)
    return int(values[counts.argmax()]) if counts.max() >= _SHARE_WITH_ONE_SHIFT * len(shifts) else None
