"""The streaming selection of each axis's highest words equals a full sort."""

import numpy as np
import pytest
import torch
from planted import planted_corpus

from icadb.analysis.measuring import survey
from icadb.analysis.measuring.highest_scores import HighestScores
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.ordering import keep_order
from icadb.analysis.rows import Rows


@pytest.mark.parametrize("seed", range(12))
def test_highest_scores_equal_a_full_sort(seed):
    rng = np.random.default_rng(seed)
    n_words, n_axes, count = rng.integers(1, 3000), rng.integers(1, 6), rng.choice([1, 30, 5000])
    scores = rng.laplace(size=(n_words, n_axes)).round(rng.choice([1, 3])).astype(np.float16).astype(np.float32) + 0
    if seed % 3 == 0:
        scores.sort(axis=0)  # every word beats all before it
    groups = np.sort(rng.integers(rng.choice([5, 500]), size=n_words)) if seed % 2 else None
    highest, size = HighestScores(count, n_axes, groups), int(rng.integers(50, 1000))
    for first in range(0, n_words, size):
        highest.add(first, torch.from_numpy(scores[first : first + size]))
    found = highest.occurrences()

    for axis in range(n_axes):
        best = {}
        for value, word in sorted(zip(scores[:, axis], range(n_words), strict=True), reverse=True):
            best.setdefault(word if groups is None else groups[word], (value, word))
        assert list(zip(found.values[axis], found.word_ids[axis], strict=True)) == list(best.values())[:count]


@pytest.mark.parametrize("first_rows", ["random", "highest"])
def test_a_survey_is_exact_whether_or_not_its_sample_misleads(first_rows, monkeypatch):
    monkeypatch.setattr(survey, "_SAMPLE_WORDS", 500)
    _, words = planted_corpus()
    scores = np.random.default_rng(0).laplace(size=(len(words), 3)).astype(np.float16).astype(np.float32)
    word_of_row = np.argsort(-scores[:, 1]) if first_rows == "highest" else np.arange(len(words))
    rows = Rows(*scores.shape, torch.device("cpu"), torch.from_numpy(scores[word_of_row]).ravel())
    verdicts, ask = [], HighestScores.guessed_too_high
    monkeypatch.setattr(HighestScores, "guessed_too_high", lambda self: verdicts.append(ask(self)) or verdicts[-1])

    found = survey.survey(rows, keep_order(rows), np.argsort(word_of_row), WordFacts.of(words)).highest
    assert verdicts == [first_rows == "highest"]
    count = max(100, survey.tail_size(len(words)))
    np.testing.assert_array_equal(found.word_ids, np.argsort(scores.T, kind="stable")[:, ::-1][:, :count])
