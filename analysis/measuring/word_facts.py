"""What the measures need to know of each word, as arrays indexed by word_id."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from icadb.common.spelling import spelling_of

Codes = NDArray[Any]

POSITION_CLASSES = 42  # the first 40 positions, any later one, and the sentence's last word


@dataclass(frozen=True)
class WordFacts:
    written: pl.Series
    spelling: Codes
    lang: Codes
    sentence: Codes
    passage: Codes  # the sentence, or in a parallel corpus its line
    position_class: Codes
    upos: Codes | None  # -1 where untagged
    lang_names: list[str]
    upos_names: list[str]
    trigram_names: list[str]
    trigrams: Any  # sparse, spellings x trigrams, 1 where the spelling holds it
    translations: Codes | None  # lines x languages: the sentence_id, or -1; None unless parallel
    controls: Codes  # by sentence_id: an unrelated sentence of like length in the same language

    @property
    def n_words(self) -> int:
        return len(self.lang)

    @classmethod
    def of(cls, words: pl.DataFrame, sentences: pl.DataFrame, parallel: bool) -> "WordFacts":
        lang_names, sentence_lang = np.unique(sentences["lang"].to_numpy().astype(str), return_inverse=True)
        _, sentence_line = np.unique(sentences["line"].to_numpy(), return_inverse=True)
        sentence = words["sentence_id"].to_numpy()
        lengths = np.bincount(sentence, minlength=len(sentences))
        translations = None
        if parallel and len(lang_names) > 1:
            translations = np.full((sentence_line.max() + 1, len(lang_names)), -1)
            has_words = np.flatnonzero(lengths)
            translations[sentence_line[has_words], sentence_lang[has_words]] = has_words
        position = pl.col("position")
        is_last = (position == position.max().over("sentence_id")) & (position > 1)
        position_class = pl.when(is_last).then(POSITION_CLASSES).otherwise(position.clip(1, POSITION_CLASSES - 1))
        upos_names = words["upos"].drop_nulls().unique().sort().to_list()
        spellings = words.unique("spelling_id", keep="first", maintain_order=True)["word"]
        trigram_names, trigrams = _trigram_matrix(spellings.to_list())
        return cls(
            written=words["word"],
            spelling=words["spelling_id"].to_numpy(),
            lang=sentence_lang[sentence].astype(np.int32),
            sentence=sentence,
            passage=sentence if translations is None else sentence_line[sentence].astype(np.int32),
            position_class=words.select(position_class - 1).to_series().to_numpy(),
            upos=(words["upos"].rank("dense").fill_null(0).cast(int) - 1).to_numpy() if upos_names else None,
            lang_names=lang_names.tolist(),
            upos_names=upos_names,
            trigram_names=trigram_names,
            trigrams=trigrams,
            translations=translations,
            controls=_controls(sentence_lang, lengths),
        )


def _trigram_matrix(words: list[str]) -> tuple[list[str], Any]:
    columns: dict[str, int] = {}
    indices: list[int] = []
    ends = [0]
    for word in words:
        marked = f"<{spelling_of(word)}>"
        indices += {columns.setdefault(marked[i : i + 3], len(columns)) for i in range(len(marked) - 2)}
        ends.append(len(indices))
    matrix = sparse.csr_array((np.ones(len(indices), np.int32), indices, ends))
    matrix.sort_indices()
    return list(columns), matrix


def _controls(lang: Codes, lengths: Codes) -> Codes:
    """Pair each sentence with the next in length. Ties fall at random, so a pair is rarely one article."""
    controls = np.arange(len(lang))
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(lengths))
    for code in np.unique(lang):
        members = shuffled[lang[shuffled] == code]
        members = members[np.argsort(lengths[members], kind="stable")]
        partners = np.arange(len(members)) ^ 1
        controls[members] = members[np.where(partners < len(members), partners, len(members) - 2)]
    return controls
