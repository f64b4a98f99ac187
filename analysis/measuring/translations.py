"""Which sentences and which words of a parallel corpus translate one another."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from icadb.analysis.measuring.counting import Indices, Lists


@dataclass(frozen=True)
class Lines:
    """The sentences that have words, by line and language."""

    numbers: Indices  # of the lines, rising
    langs: list[str]
    sentences: Indices  # lines x languages: the sentence_id, or -1

    @classmethod
    def of(cls, sentences: pl.DataFrame, sentence_of_word: Indices) -> "Lines":
        langs, lang = np.unique(sentences["lang"].to_numpy().astype(str), return_inverse=True)
        numbers, line = np.unique(sentences["line"].to_numpy(), return_inverse=True)
        table = np.full((len(numbers), len(langs)), -1)
        has_words = np.unique(sentence_of_word)
        table[line[has_words], lang[has_words]] = has_words
        return cls(numbers, langs.tolist(), table)

    def without(self, misaligned: pl.DataFrame) -> "Lines":
        table = self.sentences.copy()
        for lang, first, last in misaligned.select("lang", "first_line", "last_line").rows():
            table[(self.numbers >= first) & (self.numbers <= last), self.langs.index(lang)] = -1
        return Lines(self.numbers, self.langs, table)


@dataclass(frozen=True)
class Translations:
    lines: Lines  # without the misaligned ones
    line: Indices  # by sentence_id: its row of `lines`, or -1 if it is left out
    lengths: Indices  # by sentence_id, in words
    controls: Indices  # by sentence_id: an unrelated sentence of like length in the same language
    links: Lists  # by word_id: the linked words that are spelled differently

    @classmethod
    def of(cls, lines: Lines, sentence: Indices, lang: Indices, links: Lists) -> "Translations":
        """`sentence` and `lang` are by word_id."""
        lengths = np.bincount(sentence)
        line, sentence_lang = np.full((2, len(lengths)), -1)
        sentence_lang[sentence] = lang
        rows, columns = np.nonzero(lines.sentences >= 0)
        line[lines.sentences[rows, columns]] = rows
        return cls(lines, line, lengths, control_sentences(sentence_lang, lengths), links)

    def of_sentences(self, sentences: Indices) -> Indices:
        """With one more dimension, for the languages: each sentence's translation there, or -1."""
        line = self.line[sentences]
        found = self.lines.sentences[line]
        return np.where((line[..., None] >= 0) & (found != sentences[..., None]), found, -1)


def control_sentences(lang: Indices, lengths: Indices) -> Indices:
    """Pair each sentence with the next in length. Ties fall at random, so a pair is rarely one article."""
    controls = np.arange(len(lang))
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(lengths))
    for code in np.unique(lang):
        members = shuffled[lang[shuffled] == code]
        members = members[np.argsort(lengths[members], kind="stable")]
        partners = np.arange(len(members)) ^ 1
        controls[members] = members[np.where(partners < len(members), partners, len(members) - 2)]
    return controls
