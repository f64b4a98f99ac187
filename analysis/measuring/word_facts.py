"""What the measures need to know of each word, as arrays indexed by word_id."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from icadb.analysis.measuring.counting import Indices, Lists
from icadb.analysis.measuring.features import Features
from icadb.analysis.measuring.translations import Lines, Translations
from icadb.analysis.measuring.trigrams import Trigrams

POSITION_CLASSES = [*(f"word {number}" for number in range(1, 41)), "after word 40", "last word"]


@dataclass(frozen=True)
class WordFacts:
    written: pl.Series
    spelling: Indices
    trigrams: Trigrams
    lang: Indices
    lang_names: list[str]
    upos: Indices  # -1 where untagged
    upos_names: list[str]
    features: Features | None  # None without tags
    sentence: Indices
    passage: Indices | None  # equal within a sentence and its translations; None where the words have no sentences
    position_class: Indices | None  # an index of POSITION_CLASSES; None likewise
    translations: Translations | None = None  # None unless the corpus is parallel

    @property
    def n_words(self) -> int:
        return len(self.lang)

    @classmethod
    def of(cls, words: pl.DataFrame, has_sentences: bool = True) -> "WordFacts":
        sentence = words["sentence_id"].to_numpy()
        spellings = words.unique("spelling_id", keep="first", maintain_order=True)["word"]
        return cls(
            written=words["word"],
            spelling=words["spelling_id"].to_numpy(),
            trigrams=Trigrams.of(spellings.to_list()),
            lang=_codes(words["lang"]),
            lang_names=_names(words["lang"]),
            upos=_codes(words["upos"]),
            upos_names=_names(words["upos"]),
            features=Features.of(words),
            sentence=sentence,
            passage=sentence if has_sentences else None,
            position_class=_position_classes(words) if has_sentences else None,
        )

    def translated(self, lines: Lines, links: pl.DataFrame) -> "WordFacts":
        """With what a parallel corpus adds. `links` has each pair of linked words once."""
        ours, theirs = links["word_id"].to_numpy(), links["other_word_id"].to_numpy()
        differ = self.trigrams.differ(self.spelling[ours], self.spelling[theirs])
        ours, theirs = ours[differ], theirs[differ]
        translations = Translations.of(
            lines, self.sentence, self.lang, Lists.grouped(np.r_[ours, theirs], np.r_[theirs, ours], self.n_words)
        )
        line = translations.line[self.sentence]
        passage = np.where(line >= 0, line, len(lines.numbers) + self.sentence)
        return replace(self, translations=translations, passage=passage)


def _codes(column: pl.Series) -> Indices:
    """Each value's place in `_names(column)`, and -1 for null."""
    return (column.rank("dense").fill_null(0).cast(pl.Int32) - 1).to_numpy()


def _names(column: pl.Series) -> list[str]:
    return column.drop_nulls().unique().sort().to_list()


def _position_classes(words: pl.DataFrame) -> Indices:
    position, n_classes = pl.col("position"), len(POSITION_CLASSES)
    is_last = (position == position.max().over("sentence_id")) & (position > 1)
    number = pl.when(is_last).then(n_classes).otherwise(position.clip(1, n_classes - 1))
    return words.select(number - 1).to_series().to_numpy()
