"""Matches words to the tokens that overlap them, and cuts long sentences into windows."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from icadb.common.text import Sentence, Word
from icadb.models.tokens import Tokenizer, Tokens
from icadb.models.words import split_words

Indices = NDArray[np.int64]


class Aligned(NamedTuple):
    """A sentence's words that have a token. Pair i says that token `pair_token[i]` is in `pair_word[i]`."""

    lang: str
    tokens: Tokens
    words: list[Word]
    positions: Indices  # from 1, among all the sentence's words
    n_dropped: int
    pair_word: Indices
    pair_token: Indices  # ascending

    @property
    def n_tokens(self) -> Indices:
        return np.bincount(self.pair_word)

    @property
    def shares_token(self) -> NDArray[np.bool_]:
        shared = np.bincount(self.pair_token)[self.pair_token] > 1
        return np.bincount(self.pair_word, weights=shared) > 0


class Window(NamedTuple):
    """One row of a batch: its token at `columns[i]` adds `weights[i]` of itself to word `rows[i]`."""

    lang: str
    ids: list[int]
    columns: Indices
    rows: Indices
    weights: NDArray[np.float64]


def align(sentences: Sequence[Sentence], tokenizer: Tokenizer) -> Iterator[Aligned]:
    for sentence, tokens in zip(sentences, tokenizer.tokenize(sentences), strict=True):
        words = split_words(sentence)
        pair_word, pair_token = _overlaps(words, tokens)
        kept, pair_word = np.unique(pair_word, return_inverse=True)
        kept_words = [words[index] for index in kept]
        yield Aligned(sentence.lang, tokens, kept_words, kept + 1, len(words) - len(kept), pair_word, pair_token)


def _overlaps(words: list[Word], tokens: Tokens) -> tuple[Indices, Indices]:
    usable = np.flatnonzero(tokens.usable & tokens.aligned)
    starts, ends = tokens.spans[usable].T
    first = np.searchsorted([word.end for word in words], starts, side="right")
    counts = np.searchsorted([word.start for word in words], ends, side="left") - first
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(first, counts) + steps, np.repeat(usable, counts)


def windows(sentence: Aligned, first_row: int, tokenizer: Tokenizer) -> Iterator[Window]:
    """Cover the sentence with half-overlapping windows; a token is read from the one with most context."""
    prefix, suffix = tokenizer.frame(sentence.lang)
    ids = sentence.tokens.ids
    room = tokenizer.window - len(prefix) - len(suffix)
    starts = [*range(0, len(ids) - room, max(room // 2, 1)), max(len(ids) - room, 0)]
    # A decoder sees only what came before, so it keeps a window to its end.
    handovers = [
        start + room if tokenizer.decoder_only else (start + room + following) // 2
        for start, following in itertools.pairwise(starts)
    ]
    cuts = np.searchsorted(sentence.pair_token, [0, *handovers, len(ids)])
    weights = 1 / sentence.n_tokens
    for start, low, high in zip(starts, cuts, cuts[1:], strict=False):
        if low < high:
            words = sentence.pair_word[low:high]
            yield Window(
                lang=sentence.lang,
                ids=[*prefix, *ids[start : start + room].tolist(), *suffix],
                columns=sentence.pair_token[low:high] - start + len(prefix),
                rows=words + first_row,
                weights=weights[words],
            )
