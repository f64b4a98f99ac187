"""Chooses the words on which each axis is ablated: where it fires, and where it is quiet."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from icadb.common.errors import InputError
from icadb.lens.lens import Lens, Matrix
from icadb.warehouse.arrays import Snapshot

# Time grows with a sentence's length, so each trial is the shortest of this many candidates.
CANDIDATES_A_TRIAL = 3
QUIET_BELOW = 3.0
_QUIET_POOL_A_TRIAL = 8


def usable_words(stored: Snapshot, langs: Sequence[str], window: int, needs_next_word: bool) -> pl.DataFrame:
    """The words of `langs`, with their sentence's `length` in tokens, and whether they can be `tried`."""
    words = stored.words().select("word_id", "sentence_id", "lang", "position", "n_tokens")
    is_last = pl.col("position") == pl.col("position").max().over("sentence_id")
    return words.with_columns(
        length=pl.col("n_tokens").sum().over("sentence_id"), tried=~is_last if needs_next_word else True
    ).filter(pl.col("lang").is_in(list(langs)), pl.col("length") < window)


def choose_trials(stored: Snapshot, words: pl.DataFrame, lens: Lens, axes: Sequence[int], n: int) -> pl.DataFrame:
    """For each axis and language: `n` words where it fires, and up to half as many in sentences where it is quiet.

    Columns: axis, lang, sentence_id, position, score, quiet. No axis's trials depend on which others are chosen.
    """
    n_quiet = -(-n // 2)
    pool = _random_words(words, stored.n_words, n_quiet * _QUIET_POOL_A_TRIAL)
    if pool.is_empty():
        raise InputError("Every sentence of the corpus is too short or too long for the model. Ingest other text.")
    columns = np.array(axes) - 1
    candidates, pool_peaks = pl.DataFrame(), []
    for word_ids, vectors in stored.embedding_blocks(lens.layer):
        block = pl.DataFrame({"word_id": word_ids}).with_row_index("row").join(words, on="word_id")
        if block.is_empty():
            continue
        scores = lens.scores(vectors)[:, columns]
        for in_lang in block.filter("tried").partition_by("lang"):
            peaks = _highest_sentences(in_lang, scores, axes, n * CANDIDATES_A_TRIAL)
            candidates = _first(pl.concat([candidates, peaks]), [-pl.col("score")], n * CANDIDATES_A_TRIAL)
        for (sentence_id,), sentence in block.join(pool, on="sentence_id", how="semi").group_by("sentence_id"):
            peak = np.abs(scores[sentence["row"].to_numpy()]).max(axis=0)
            pool_peaks.append(pl.DataFrame({"axis": axes, "sentence_id": sentence_id, "score": peak}))
    firing = _first(candidates, [pl.col("length")], n)
    quiet = pl.concat(pool_peaks).filter(pl.col("score") < QUIET_BELOW).join(pool, on="sentence_id")
    # Each axis takes the pool in an order of its own, so that one odd sentence does not colour every side effect.
    quiet = _first(quiet, [(pl.col("draw") * (1000 + pl.col("axis"))) % 1], n_quiet)
    kept = ["axis", "lang", "sentence_id", "position", "score"]
    both = [firing.select(*kept, quiet=False), quiet.select(*kept, quiet=True)]
    return pl.concat(both, how="vertical_relaxed").sort("axis", "quiet", "lang", "sentence_id")


def _highest_sentences(words: pl.DataFrame, scores: Matrix, axes: Sequence[int], n: int) -> pl.DataFrame:
    """For each axis, the highest word of each of the `n` sentences in which it reaches highest."""
    words = words.sort("sentence_id", "position")
    rows = words["row"].to_numpy()
    starts = np.flatnonzero(words["sentence_id"].is_first_distinct())
    sentences = zip(starts, np.split(rows, starts[1:]), strict=True)
    best = np.stack([start + scores[sentence].argmax(axis=0) for start, sentence in sentences])
    peaks = np.take_along_axis(scores, rows[best], axis=0)
    highest = np.argsort(-peaks, axis=0, kind="stable")[:n]
    return words[np.take_along_axis(best, highest, axis=0).ravel()].with_columns(
        axis=np.tile(axes, len(highest)), score=np.take_along_axis(peaks, highest, axis=0).ravel()
    )


def _random_words(words: pl.DataFrame, n_in_corpus: int, n: int) -> pl.DataFrame:
    """One word of each of `n` sentences a language, short like the others. `draw` is their random order."""
    draws = np.random.default_rng(0).random((2, n_in_corpus))
    drawn = words.filter("tried").with_columns(
        place=pl.lit(pl.Series(draws[0])).gather("word_id"), draw=pl.lit(pl.Series(draws[1])).gather("word_id")
    )
    sentences = drawn.sort("place").unique("sentence_id", keep="first")
    candidates = sentences.sort("draw").group_by("lang").head(n * CANDIDATES_A_TRIAL)
    return candidates.sort("length", "draw").group_by("lang").head(n).select("lang", "sentence_id", "position", "draw")


def _first(trials: pl.DataFrame, order: list[pl.Expr], n: int) -> pl.DataFrame:
    ordered = trials.sort(*order, "sentence_id")
    return ordered.filter(pl.int_range(pl.len()).over("axis", "lang") < n)
