"""From a user's CORPUS arguments to a `Corpus`."""

from icadb.ingest.corpora.corpus import Corpus, Sentence, Word
from icadb.ingest.corpora.reading import MAX_SENTENCE_CHARS, read_corpus

__all__ = ["MAX_SENTENCE_CHARS", "Corpus", "Sentence", "Word", "read_corpus"]
