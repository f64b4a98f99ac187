"""A sentence and its words, as corpora give them and models read them."""

from typing import NamedTuple

MAX_SENTENCE_CHARS = 20_000


class Word(NamedTuple):
    """The characters `text[start:end]` of a sentence, with a treebank's tags where it has them."""

    start: int
    end: int
    upos: str | None = None
    lemma: str | None = None
    feats: str | None = None  # as CoNLL-U writes them: Case=Nom|Number=Plur


class Sentence(NamedTuple):
    lang: str
    line: int
    text: str
    words: tuple[Word, ...] | None = None  # set only where the source draws its own word boundaries
