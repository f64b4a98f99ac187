"""The measures that ask whether an axis is high on a word's translations too.

`top` is the word_ids of each axis's 100 highest occurrences, and `tails` those of its highest 1%.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.analysis.measuring.counting import Indices, Lists, Values, axes_of, ratio
from icadb.analysis.measuring.translations import Translations
from icadb.analysis.measuring.word_facts import WordFacts

NO_LINKS = pl.DataFrame(schema={"axis": int, "word_id": int, "other_word_id": int, "is_high": bool, "gain": float})

_FEWEST_LINKS = 20  # years and names keep their spelling, and a few odd links must not decide their axes
_PAIRS_AN_AXIS = 10
_CELLS_A_BATCH = 1 << 22  # axes x words


def translation_score(top: Indices, tails: Indices, facts: WordFacts, translations: Translations) -> Values:
    """How much more often a top word's translated sentence holds a differently spelled high word than a control."""
    n_sentences, scores = len(translations.lengths), []
    for batch in _batches(len(top), facts.n_words):
        words, tail = top[batch], tails[batch]
        places = axes_of(tail) * n_sentences + facts.sentence[tail].ravel()
        high_words = Lists.grouped(places, facts.spelling[tail].ravel(), len(tail) * n_sentences)
        targets = translations.of_sentences(facts.sentence[words])  # axes x top x languages
        axis, rank, lang = np.nonzero(targets >= 0)
        target, spelling = targets[axis, rank, lang], facts.spelling[words[axis, rank]]
        translated, control = (
            _holds_other_spelling(high_words, axis * n_sentences + sentence, spelling, facts)
            for sentence in (target, translations.controls[target])
        )
        gain = np.bincount(axis, translated.astype(int) - control, len(words))
        scores.append(ratio(gain, np.bincount(axis, minlength=len(words))))
    return np.concatenate(scores)


def top_links(top: Indices, tails: Indices, facts: WordFacts, translations: Translations) -> pl.DataFrame:
    """A row for each differently spelled link of each top word, in the order of `top`.

    `is_high` says whether the linked word is in the axis's tail. `gain` is that, less the share of the other words
    of its sentence that are: 0 for an axis that marks the whole sentence.
    """
    n_sentences, frames = len(translations.lengths), []
    for batch in _batches(len(top), facts.n_words):
        words, tail = top[batch], tails[batch]
        in_tail = np.zeros((len(tail), facts.n_words), bool)
        np.put_along_axis(in_tail, tail, True, axis=1)
        places = axes_of(tail) * n_sentences + facts.sentence[tail].ravel()
        n_high = np.bincount(places, minlength=len(tail) * n_sentences).reshape(len(tail), -1)
        place, other = translations.links.joined(words.ravel())
        axis, sentence = place // words.shape[1], facts.sentence[other]
        is_high = in_tail[axis, other]
        control = (n_high[axis, sentence] - is_high) / (translations.lengths[sentence] - 1).clip(1)
        columns = {"word_id": words.ravel()[place], "other_word_id": other.astype(np.int64)}
        frames.append(
            pl.DataFrame({"axis": axis + batch.start + 1, **columns, "is_high": is_high, "gain": is_high - control})
        )
    return pl.concat(frames)


def aligned_score(links: pl.DataFrame, n_axes: int) -> Values:
    axis = links["axis"].to_numpy() - 1
    n_links = np.bincount(axis, minlength=n_axes)
    return ratio(np.bincount(axis, links["gain"].to_numpy(), n_axes), np.where(n_links >= _FEWEST_LINKS, n_links, 0))


def language_pairs(links: pl.DataFrame, facts: WordFacts) -> pl.DataFrame:
    """The aligned score of all axes together, over the links between each two languages, in either direction."""
    n_langs = len(facts.lang_names)
    pair = facts.lang[links["word_id"].to_numpy()] * n_langs + facts.lang[links["other_word_id"].to_numpy()]
    n_links, gain = (
        np.bincount(pair, weights, n_langs**2).reshape(n_langs, n_langs) for weights in (None, links["gain"].to_numpy())
    )
    n_links, gain = n_links + n_links.T, gain + gain.T
    ours, theirs = np.nonzero(n_links >= _FEWEST_LINKS)
    names = pl.Series(facts.lang_names)
    score, n_links = ratio(gain, n_links)[ours, theirs], n_links[ours, theirs]
    return pl.DataFrame({"lang": names[ours], "other_lang": names[theirs], "score": score, "n_links": n_links})


def axis_translations(links: pl.DataFrame, facts: WordFacts) -> pl.DataFrame:
    """Each axis's commonest pairs of linked words that are both high, each shown by its highest occurrence."""
    high = links.filter("is_high")
    ends = high["word_id"].to_numpy(), high["other_word_id"].to_numpy()
    words = [facts.spelling[end].astype(np.int64) * len(facts.lang_names) + facts.lang[end] for end in ends]
    link = np.minimum(*ends) << 32 | np.maximum(*ends)
    return (
        high.with_columns(first=np.minimum(*words), second=np.maximum(*words), link=link)
        .group_by("axis", "first", "second", maintain_order=True)
        # A link between two top words is listed from both of its ends.
        .agg(pl.first("word_id", "other_word_id"), count=pl.col("link").n_unique())
        .sort("axis", "count", descending=[False, True], maintain_order=True)
        .with_columns(rank=pl.col("count").cum_count().over("axis"))
        .filter(pl.col("rank") <= _PAIRS_AN_AXIS)
        .select("axis", "rank", "word_id", "other_word_id", "count")
    )


def _holds_other_spelling(lists: Lists, keys: Indices, spellings: Indices, facts: WordFacts) -> NDArray[np.bool_]:
    """For each i: does the list of `keys[i]` hold a spelling unlike `spellings[i]`?"""
    starts, lengths = lists.starts[keys], lists.lengths(keys)
    found = np.zeros(len(keys), bool)
    # Try each list's first spelling, then the second of those still open, and so on.
    undecided, tried = np.flatnonzero(lengths), 0
    while len(undecided):
        found[undecided] = facts.trigrams.differ(spellings[undecided], lists.values[starts[undecided] + tried])
        tried += 1
        undecided = undecided[~found[undecided] & (lengths[undecided] > tried)]
    return found


def _batches(n_axes: int, n_words: int) -> Iterator[slice]:
    size = _CELLS_A_BATCH // n_words + 1
    return (slice(first, first + size) for first in range(0, n_axes, size))
