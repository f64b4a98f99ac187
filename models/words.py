"""Splits a sentence into words: by whitespace, by MeCab for Japanese, or by ICU for unspaced scripts."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import regex

from icadb.common.text import Sentence, Word

# What parts two words even with no space beside it: dashes, ellipses, and commas and stops outside ASCII (። ፡ 、 ।).
_BREAK = r"[‒–—―⸺⸻…]|--|\.\.\.|(?!\p{ASCII})\p{Terminal_Punctuation}"
# From the first letter or digit to the last, with that one's combining marks.
_WORD = regex.compile(rf"[\p{{L}}\p{{N}}](?:(?:(?!{_BREAK})\S)*[\p{{L}}\p{{N}}])?\p{{M}}*")
_SEPARATOR = regex.compile(r"[\s\p{Cc}\u200b\ufeff]")
_UNSPACED = {"zh", "yue", "wuu", "lzh", "th", "km", "lo", "my", "shn", "bo", "dz"}


def split_words(sentence: Sentence) -> list[Word]:
    if sentence.words is not None:
        return [word for word in sentence.words if _WORD.search(sentence.text, word.start, word.end)]
    text = _SEPARATOR.sub(" ", sentence.text)  # also keeps NUL from MeCab, which would stop there
    text, offsets = _composed(text)
    words = (word for span in _spans(text, _segments(text, sentence.lang)) for word in _WORD.finditer(text, *span))
    return [Word(offsets[word.start()], offsets[word.end()]) for word in words]


def _composed(text: str) -> tuple[str, Sequence[int]]:
    """The text in NFC, which the segmenters' dictionaries are in, and where each of its characters was before."""
    if unicodedata.is_normalized("NFC", text):
        return text, range(len(text) + 1)
    clusters = [(unicodedata.normalize("NFC", found[0]), found.start()) for found in regex.finditer(r"\X", text)]
    offsets = [start + min(index, 1) for cluster, start in clusters for index in range(len(cluster))]
    return "".join(cluster for cluster, _ in clusters), [*offsets, len(text)]


def _segments(text: str, lang: str) -> Iterable[str]:
    language, *subtags = lang.split("-")
    if "Latn" in subtags:
        return [text]
    if language == "ja":
        return [node.surface for node in _mecab()(text)]
    if language in _UNSPACED:
        from icu4py.breakers import WordBreaker

        return WordBreaker(text, language)
    return [text]


def _spans(text: str, segments: Iterable[str]) -> Iterator[tuple[int, int]]:
    end = 0
    for segment in segments:
        start = text.index(segment, end)
        end = start + len(segment)
        yield start, end


@cache
def _mecab() -> Any:
    import fugashi
    import unidic_lite

    # Named, because fugashi would prefer the full UniDic where that is installed, and split differently.
    dictionary = Path(unidic_lite.DICDIR).as_posix()
    return fugashi.Tagger(f'-r "{dictionary}/mecabrc" -d "{dictionary}"')
