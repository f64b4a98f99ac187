"""The task that checks a parallel corpus's lines and links the words of its translations."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import polars as pl
import torch

from icadb.analysis.job import Job, as_tensor
from icadb.analysis.measuring.counting import Indices, Vectors
from icadb.analysis.measuring.misaligned_lines import misaligned_lines
from icadb.analysis.measuring.translations import Lines
from icadb.analysis.measuring.word_links import linked_rows, sentence_groups
from icadb.analysis.rows import Rows
from icadb.common.layers import word_link_layer
from icadb.common.progress import Advance
from icadb.warehouse.draft import Draft


def link_words(job: Job, lines: Lines, sentence: Indices, advance: Advance) -> Draft:
    """`sentence` is each word's sentence_id."""
    provenance = job.stored.dataset.provenance
    # An untrained control names a layer of its own, which holds the trained model's vectors.
    layer = provenance.get("link_layer", word_link_layer(provenance["layers"], provenance["depth"]))
    vectors = _SentenceVectors(job, layer, lines, sentence)
    misaligned = misaligned_lines(vectors.means(), lines)
    advance(0.5)
    links = np.concatenate([np.empty((0, 2), np.int32), *_links(vectors, lines.without(misaligned))])
    draft = Draft(job.stored.layout, "word_links", settings={"layer": layer})
    draft.write("misaligned_lines", misaligned)
    draft.write("word_links", pl.DataFrame(links, ["word_id", "other_word_id"], orient="row").sort(pl.all()))
    advance(0.5)
    return draft


class _SentenceVectors:
    """One layer's word vectors, with each sentence's in a run of rows."""

    def __init__(self, job: Job, layer: int, lines: Lines, sentence: Indices) -> None:
        self._word_of_row = np.argsort(sentence, kind="stable").astype(np.int32)
        self._starts = np.r_[0, np.bincount(sentence).cumsum()]
        self._rows = _loaded(job, layer, np.argsort(self._word_of_row))
        self._origins: list[Vectors] = []  # by language
        squares = np.zeros(self._rows.width)
        for sentences in lines.sentences.T:
            total, total_squares, n_words = np.zeros_like(squares), np.zeros_like(squares), 1e-9
            for vectors in map(self._read, sentences[sentences >= 0]):
                total += vectors.sum(0, dtype=float)
                total_squares += np.square(vectors, dtype=float).sum(0)
                n_words += len(vectors)
            self._origins.append((total / n_words).astype(np.float32))
            squares += total_squares - total**2 / n_words
        self._scale = (squares / len(sentence)).clip(1e-24).astype(np.float32) ** -0.5

    def means(self) -> Vectors:
        """By sentence_id."""
        means = np.zeros((len(self._starts) - 1, self._rows.width), np.float32)
        for sentence in np.flatnonzero(np.diff(self._starts)).tolist():
            means[sentence] = self._read(sentence).mean(0)
        return means

    def word_ids(self, sentence: int) -> Indices:
        return self._word_of_row[self._starts[sentence] : self._starts[sentence + 1]]

    def unit_vectors(self, sentence: int, lang: int) -> Vectors:
        """Without the language's mean, and with each dimension scaled, so that a few huge ones do not decide."""
        vectors = (self._read(sentence) - self._origins[lang]) * self._scale
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return unit

    def _read(self, sentence: int) -> Vectors:
        return self._rows.read(self._starts[sentence], self._starts[sentence + 1]).numpy()


def _loaded(job: Job, layer: int, row_of_word: Indices) -> Rows:
    space = job.workspace()
    space.device = torch.device("cpu")  # a sentence is too small a job for a GPU
    rows = space.matrix(len(row_of_word), job.stored.dimension)
    for word_ids, vectors in job.stored.embedding_blocks(layer):
        rows.put(row_of_word[word_ids], as_tensor(vectors))
    return rows


def _links(vectors: _SentenceVectors, lines: Lines) -> Iterator[Indices]:
    """Pairs of word_ids, a group of translations at a time."""
    for group in sentence_groups(lines):
        sentences = [(vectors.word_ids(sentence), vectors.unit_vectors(sentence, lang)) for lang, sentence in group]
        found = []
        for (our_ids, ours), (their_ids, theirs) in combinations(sentences, 2):
            our_rows, their_rows = linked_rows(ours, theirs)
            found.append(np.column_stack([our_ids[our_rows], their_ids[their_rows]]))
        yield np.concatenate(found)
