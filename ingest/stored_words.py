"""Gives stored sentences their stored words again, so that they are never split a second time."""

from collections import defaultdict

import numpy as np
import polars as pl

from icadb.common.text import Sentence, Word
from icadb.models.tokens import Tokenizer
from icadb.models.word_tokens import Aligned, align


def realign(sentences: pl.DataFrame, words: pl.DataFrame, tokenizer: Tokenizer) -> list[tuple[Sentence, Aligned]]:
    """For rows of the `sentences` table, in their order, and those sentences' rows of `words`."""
    spans: dict[int, list[Word]] = defaultdict(list)
    positions: dict[int, list[int]] = defaultdict(list)
    in_order = words.sort("position").select("sentence_id", "position", "char_start", "char_end")
    for sentence_id, position, start, end in in_order.rows():
        spans[sentence_id].append(Word(start, end))
        positions[sentence_id].append(position)
    split = [
        Sentence(lang, line, text, tuple(spans[sentence_id]))
        for sentence_id, lang, line, text in sentences.select("sentence_id", "lang", "line", "text").rows()
    ]
    return [
        (sentence, aligned._replace(positions=np.array(positions[sentence_id], int)[aligned.positions - 1]))
        for sentence_id, sentence, aligned in zip(sentences["sentence_id"], split, align(split, tokenizer), strict=True)
    ]
