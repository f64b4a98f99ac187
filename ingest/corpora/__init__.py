"""From a user's CORPUS arguments to a `Corpus`."""

from icadb.ingest.corpora.corpus import Corpus
from icadb.ingest.corpora.reading import read_corpus

__all__ = ["Corpus", "read_corpus"]
