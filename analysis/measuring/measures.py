"""The measures of each axis. docs/method.md defines them and says what they cannot show."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from icadb.analysis.measuring.survey import Survey, tail_size
from icadb.analysis.measuring.word_facts import Codes, WordFacts

Values = NDArray[np.float64]

INTRUDER_TOP_WORDS = 5
_SAME_SPELLING_JACCARD = 0.25
_AXES_A_BATCH = 64


def measure_axes(survey: Survey, facts: WordFacts, intruder_ratios: Values) -> pl.DataFrame:
    top = survey.top
    tails = survey.highest.word_ids[:, : tail_size(facts.n_words)]
    form_share, trigram = _largest_share(_counts(facts.spelling[top], facts.trigrams.shape[0]) @ facts.trigrams, top)
    langs = _counts(facts.lang[top])
    columns: dict[str, Any] = {
        "axis": np.arange(1, len(top) + 1),
        "skew": survey.order.skew.numpy(),
        "kurtosis": survey.order.kurtosis.numpy(),
        "form_share": form_share,
        "top_trigram": [facts.trigram_names[index] for index in trigram],
        "n_langs": _effective_number(langs),
        "top_lang": [facts.lang_names[index] for index in _largest_share(langs, top)[1]],
        "translation_score": translation_score(top, tails, facts),
        "language_variance": survey.language_variance,
        "position_variance": survey.position_variance,
        "n_sentences": _effective_number(_counts(facts.passage[top])),
        "intruder_ratio": intruder_ratios,
        "pos_purity": np.full(len(top), np.nan),
        "top_upos": pl.Series([None] * len(top), dtype=pl.String),
    }
    if facts.upos is not None:
        tags = _counts(facts.upos[top] + 1, len(facts.upos_names) + 1)[:, 1:]
        purity, tag = _largest_share(tags, top)
        tagged = (facts.upos[top] >= 0).mean(1)
        columns["pos_purity"] = purity / np.where(tagged > 0, tagged, np.nan)
        columns["top_upos"] = [facts.upos_names[i] if any_ else None for i, any_ in zip(tag, tagged, strict=True)]
    return pl.DataFrame(columns).fill_nan(None)


def translation_score(top: Codes, tails: Codes, facts: WordFacts) -> Values:
    """How much more often a top word's translated sentence holds a differently spelled high word than a control."""
    if facts.translations is None:
        return np.full(len(top), np.nan)
    scores = []
    for first in range(0, len(top), _AXES_A_BATCH):
        words, tail = top[first : first + _AXES_A_BATCH], tails[first : first + _AXES_A_BATCH]
        targets = facts.translations[facts.passage[words]]  # axes x top x languages
        asked = (targets >= 0) & (targets != facts.sentence[words][..., None])
        axis, rank, _ = np.nonzero(asked)
        translated, control = (
            _holds_other_spelling(axis, words[axis, rank], sentences, tail, facts)
            for sentences in (targets[asked], facts.controls[targets[asked]])
        )
        trials = asked.sum((1, 2))
        gain = np.bincount(axis, translated.astype(int) - control, len(words))
        scores.append(gain / np.where(trials > 0, trials, np.nan))
    return np.concatenate(scores)


def _holds_other_spelling(axis: Codes, word: Codes, sentence: Codes, tails: Codes, facts: WordFacts) -> Codes:
    """For each i: does `sentence[i]` hold a word of `tails[axis[i]]` that is spelled unlike `word[i]`?"""
    n_sentences = len(facts.controls)
    places = (np.arange(len(tails))[:, None] * n_sentences + facts.sentence[tails]).ravel()
    order = np.argsort(places)
    places, wanted = places[order], axis * n_sentences + sentence
    starts = np.searchsorted(places, wanted)
    counts = np.searchsorted(places, wanted, side="right") - starts
    found = np.zeros(len(word), bool)
    # Try each sentence's first high word, then the second of those still open, and so on.
    open_trials, tried = np.flatnonzero(counts), 0
    while len(open_trials):
        other = tails.ravel()[order[starts[open_trials] + tried]]
        found[open_trials] = _jaccard(word[open_trials], other, facts) < _SAME_SPELLING_JACCARD
        tried += 1
        open_trials = open_trials[~found[open_trials] & (counts[open_trials] > tried)]
    return found


def _jaccard(words: Codes, others: Codes, facts: WordFacts) -> Values:
    a, b = facts.trigrams[facts.spelling[words]], facts.trigrams[facts.spelling[others]]
    shared = np.diff(a.multiply(b).indptr)
    ratio: Values = shared / (np.diff(a.indptr) + np.diff(b.indptr) - shared)
    return ratio


def intruder_ratio(top_vectors: NDArray[np.float32], intruders: NDArray[np.float32]) -> Values:
    """`top_vectors` is axes x words x dimension, and `intruders` is random words x dimension; both centred."""
    n_axes, n_top, _ = top_vectors.shape
    squares = np.einsum("awd,awd->aw", top_vectors, top_vectors)[..., None]
    among = squares + squares.transpose(0, 2, 1) - 2 * top_vectors @ top_vectors.transpose(0, 2, 1)
    products = (top_vectors.reshape(n_axes * n_top, -1) @ intruders.T).reshape(n_axes, n_top, -1)
    across = squares + np.square(intruders).sum(1) - 2 * products
    pairs = np.sqrt(among.clip(0))[:, ~np.eye(n_top, dtype=bool)]
    spread = pairs.sum(1) / max(pairs.shape[1], 1)
    ratio: Values = np.sqrt(across.clip(0)).mean((1, 2)) / np.where(spread > 0, spread, np.nan).astype(float)
    return ratio


def _counts(codes: Codes, n_codes: int | None = None) -> Any:
    """Sparse axes x codes: how often each code occurs in each row of `codes`."""
    rows = np.repeat(np.arange(len(codes)), codes.shape[1])
    shape = (len(codes), n_codes or codes.max() + 1)
    return sparse.csr_array((np.ones(codes.size, np.int32), (rows, codes.ravel())), shape)


def _largest_share(counts: Any, top: Codes) -> tuple[Values, Codes]:
    return counts.max(axis=1).toarray().ravel() / top.shape[1], counts.argmax(axis=1).ravel()


def _effective_number(counts: Any) -> Values:
    """The exponential of each row's entropy."""
    shares = counts.data / counts[[0]].sum()
    number: Values = np.exp(-np.add.reduceat(shares * np.log(shares), counts.indptr[:-1]))
    return number
