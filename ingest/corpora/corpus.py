"""A corpus in memory, whatever it was read from."""

import hashlib
import json
from dataclasses import dataclass
from typing import NamedTuple


class Word(NamedTuple):
    """The characters `text[start:end]` of a sentence, with a treebank's tags where it has them."""

    start: int
    end: int
    upos: str | None = None
    lemma: str | None = None


class Sentence(NamedTuple):
    lang: str
    line: int
    text: str
    words: tuple[Word, ...] | None = None  # set only where the source draws its own word boundaries


@dataclass(frozen=True)
class Corpus:
    """Non-empty sentences, ordered by language tag and then by line."""

    name: str
    sentences: list[Sentence]
    parallel: bool
    parallel_reason: str

    @property
    def langs(self) -> list[str]:
        return sorted({sentence.lang for sentence in self.sentences})

    def digest(self) -> str:
        """A checksum of the content alone, equal for one corpus saved in any format."""
        checksum = hashlib.sha256()
        for sentence in self.sentences:
            checksum.update(json.dumps(sentence).encode())
        return checksum.hexdigest()
