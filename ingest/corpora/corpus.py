"""A corpus in memory, whatever it was read from."""

import hashlib
import json
from dataclasses import dataclass

from icadb.common.text import Sentence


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
        for lang, line, text, words in self.sentences:
            # Features change no vector, so a treebank that gains them needs no new encoding.
            spans = words and [(word.start, word.end, word.upos, word.lemma) for word in words]
            checksum.update(json.dumps([lang, line, text, spans]).encode())
        return checksum.hexdigest()
