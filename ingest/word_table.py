"""Builds the `sentences` and `words` tables, and deals the sentences into shards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from icadb.common.progress import note, progress
from icadb.common.spelling import spelling_of
from icadb.common.text import Sentence
from icadb.models.tokens import Tokenizer
from icadb.models.word_tokens import Aligned, align

_SENTENCES_A_CHUNK = 1024


@dataclass(frozen=True)
class WordTable:
    sentences: pl.DataFrame
    words: pl.DataFrame  # in word_id order
    dropped: dict[str, int]  # by language: words left with no token

    @property
    def n_shards(self) -> int:
        return self.sentences["shard"].drop_nulls().n_unique()


def build_word_table(sentences: Sequence[Sentence], tokenizer: Tokenizer, words_a_shard: int) -> WordTable:
    chunks, n_tokens, n_words, misaligned = [], [], [], []
    dropped = Counter(dict.fromkeys((sentence.lang for sentence in sentences), 0))
    with progress("Splitting words", len(sentences)) as advance:
        for first in range(0, len(sentences), _SENTENCES_A_CHUNK):
            chunk = sentences[first : first + _SENTENCES_A_CHUNK]
            aligned = list(align(chunk, tokenizer))
            chunks.append(word_rows(chunk, aligned, first))
            for sentence, found in zip(chunk, aligned, strict=True):
                n_tokens.append(len(found.tokens.ids))
                n_words.append(len(found.words))
                dropped[sentence.lang] += found.n_dropped
                if not found.tokens.aligned:
                    misaligned.append(sentence)
            advance(len(chunk))
    if misaligned:
        note(
            f"Dropped the words of {len(misaligned):,} sentences whose tokens do not spell the characters that "
            f"the tokenizer points to, such as line {misaligned[0].line} of {misaligned[0].lang}."
        )
    table = pl.DataFrame([sentence[:3] for sentence in sentences], ["lang", "line", "text"], orient="row")
    table = table.with_row_index("sentence_id").with_columns(shard=_shards(n_tokens, n_words, words_a_shard))
    return WordTable(table, numbered_by_spelling(pl.concat(chunks)), dict(dropped))


def word_rows(sentences: Sequence[Sentence], aligned: Sequence[Aligned], first_id: int = 0) -> pl.DataFrame:
    rows = [
        (sentence_id, sentence.lang, sentence.text[word.start : word.end], *word)
        for sentence_id, (sentence, found) in enumerate(zip(sentences, aligned, strict=True), first_id)
        for word in found.words
    ]
    schema = {"sentence_id": int, "lang": str, "word": str, "char_start": int, "char_end": int}
    return pl.DataFrame(rows, schema | {"upos": str, "lemma": str, "feats": str}, orient="row").with_columns(
        position=np.concatenate([found.positions for found in aligned]),
        n_tokens=np.concatenate([found.n_tokens for found in aligned]),
        shares_token=np.concatenate([found.shares_token for found in aligned]),
    )


def numbered_by_spelling(words: pl.DataFrame) -> pl.DataFrame:
    """One spelling's occurrences get adjacent ids, so a query for a word reads few row groups."""
    written = words["word"].unique()
    folded = pl.Series([spelling_of(word) for word in written], dtype=pl.String)
    spellings = pl.DataFrame({"word": written, "spelling_id": folded.rank("dense") - 1})
    return words.join(spellings, on="word").sort("spelling_id", "sentence_id", "position").with_row_index("word_id")


def _shards(n_tokens: list[int], n_words: list[int], words_a_shard: int) -> pl.Series:
    """Each shard is a run of sentences of like length. A sentence with no word is in none."""
    by_length = np.argsort(n_tokens, kind="stable")
    counts = np.array(n_words)[by_length]
    shard = np.empty(len(counts), int)
    shard[by_length] = (np.cumsum(counts) - counts) // words_a_shard
    return pl.Series(shard).set(pl.Series(n_words) == 0, None).rank("dense") - 1
