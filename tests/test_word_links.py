"""Words are linked to their translations, and lines that translate other lines are found and left out."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from planted import N_CONCEPTS, planted_corpus, planted_warehouse, true_links

from icadb import queries
from icadb.analysis import ica
from icadb.analysis.measuring import misaligned_lines as checking
from icadb.analysis.measuring.translations import Lines
from icadb.analysis.measuring.word_links import linked_rows, sentence_groups

N_LINES, WIDTH = 120, 96
IN_ORDER = np.arange(N_LINES)
SLIPPED = np.r_[IN_ORDER[:70], IN_ORDER[71:]]  # line 71 is missing


def shared_lexicon(words):
    """A vector for each concept, under a far larger offset for each language and one huge dimension of noise."""
    random = np.random.default_rng(0)
    lang = words["lang"].rank("dense").to_numpy()
    vectors = (
        random.standard_normal((N_CONCEPTS, WIDTH))[words["concept"]] + 5 * random.standard_normal((9, WIDTH))[lang]
    )
    return vectors + random.standard_normal(vectors.shape) * np.r_[30, np.full(WIDTH - 1, 0.3)]


def with_meanings(words):
    meanings = words["concept"].to_numpy()[:, None] // 3 == np.arange(8)
    return np.c_[shared_lexicon(words)[:, 1:] * 0.1, meanings * np.arange(60, 100, 5)]


def separate_lexicons(words):
    lexicons = np.random.default_rng(0).standard_normal((9, N_CONCEPTS, WIDTH))
    return lexicons[words["lang"].rank("dense").to_numpy(), words["concept"]]


def linked(path, vectors_of=shared_lexicon, **corpus):
    warehouse = planted_warehouse(path, layers=[1], fit=False, vectors_of=vectors_of, n_lines=N_LINES, **corpus)
    return ica(warehouse, solver="pca", components=8)


def test_links_join_the_words_that_say_the_same(tmp_path):
    warehouse = linked(tmp_path)
    found = set(warehouse.sql("SELECT word_id, other_word_id FROM word_links").rows())
    truth = set(true_links(planted_corpus(n_lines=N_LINES)[1]).rows())
    truth |= {(other, word) for word, other in truth}
    assert found <= truth
    assert len(found) > 0.98 * len(truth)
    assert warehouse.sql("FROM misaligned_lines").is_empty()


def test_a_compound_is_linked_to_both_its_words_and_a_word_without_a_counterpart_to_none():
    sun, flower, the, other = np.eye(4, dtype=np.float32)
    compound = (0.75 * sun + 0.66 * flower)[None]
    ours, theirs = linked_rows(np.stack([the * 0.95 + sun * 0.3, sun, flower]), np.r_[compound, -other[None]])
    assert list(zip(ours, theirs, strict=True)) == [(1, 0), (2, 0)]


@pytest.mark.parametrize(
    ("corpus", "expected", "phrase"),
    [
        ({"orders": {"fr": SLIPPED}}, [("fr", 71, 119, 1)], "its line 71 translates their line 72"),
        ({"orders": {"ru": np.roll(IN_ORDER, 1)}}, [("ru", 1, 120, -1)], "ru is not parallel"),
        ({"shuffled": ["fr"]}, [("fr", 1, 120, None)], "lines 1-120 are out of order"),
        ({"shuffled": ["en", "fr", "ru"]}, [(lang, 1, 120, None) for lang in ("en", "fr", "ru")], "en is not"),
        ({"orders": {"fr": SLIPPED}, "langs": ["en", "fr"]}, [("en", 71, 120, -1), ("fr", 71, 119, 1)], "fr is not"),
    ],
    ids=["slipped", "off by one", "shuffled", "all shuffled", "two languages"],
)
def test_misaligned_lines_are_named_and_left_out(tmp_path, capsys, corpus, expected, phrase):
    warehouse = linked(tmp_path, **corpus)
    assert warehouse.sql("FROM misaligned_lines ORDER BY lang").rows() == expected
    assert phrase in capsys.readouterr().err
    assert phrase in " ".join(queries.finding(warehouse).cautions)
    left_in = "FROM word_links JOIN misaligned_lines USING (lang) WHERE line BETWEEN first_line AND last_line"
    assert warehouse.sql(left_in).is_empty()


def test_a_slip_does_not_lower_the_measures_of_meaning(tmp_path):
    whole, slipped = (
        linked(tmp_path / name, with_meanings, orders=orders).sql("SELECT aligned_score, translation_score FROM layers")
        for name, orders in {"whole": {}, "slipped": {"fr": np.r_[IN_ORDER[:30], IN_ORDER[31:]]}}.items()
    )
    assert min(whole.row(0)) > 0.25
    assert slipped.row(0) == pytest.approx(whole.row(0), abs=0.05)


def test_a_model_that_is_not_multilingual_is_not_a_broken_corpus(tmp_path):
    warehouse = linked(tmp_path, separate_lexicons)
    assert warehouse.sql("FROM misaligned_lines").is_empty()
    assert warehouse.sql("SELECT max(score) FROM language_pairs").item() < 0.1


def test_a_long_corpus_is_checked_on_a_sample_that_covers_the_slip(monkeypatch):
    monkeypatch.setattr(checking, "_MOST_LINES_TRIED", 100)
    random = np.random.default_rng(0)
    vectors = random.standard_normal((1000, 64)) + 0.5 * random.standard_normal((3, 1000, 64))
    vectors[1, 304:600] = vectors[1, 306:602]
    lines = Lines(np.arange(1, 1001), ["a", "b", "c"], np.arange(3000).reshape(3, -1).T)
    ((lang, first, last, shift),) = checking.misaligned_lines(vectors.reshape(3000, -1).astype("f"), lines).rows()
    assert (lang, shift) == ("b", 2)
    assert 305 - 11 < first <= 305 and 600 <= last < 600 + 11


def test_with_many_languages_a_sentence_has_few_partners_and_every_pair_meets():
    lines = Lines(np.arange(200), [str(lang) for lang in range(27)], np.arange(5400).reshape(200, 27))
    groups = list(sentence_groups(lines))
    assert sorted(sentence for group in groups for _, sentence in group) == list(range(5400))
    assert max(map(len, groups)) <= 8
    meetings = pl.Series([a * 27 + b for group in groups for a, _ in group for b, _ in group if a < b]).value_counts()
    assert len(meetings) == 27 * 26 // 2
    assert meetings["count"].min() > 20


def test_a_file_of_unrelated_text_is_named_in_the_finding(tmp_path):
    def unrelated_russian(words):
        other_text = pl.when(lang="ru").then(pl.col("concept").shuffle(0)).otherwise("concept")
        return with_meanings(words.with_columns(concept=other_text))

    cautions = queries.finding(linked(tmp_path, unrelated_russian)).cautions
    assert [caution.split()[0] for caution in cautions if "shares almost no axes" in caution] == ["ru"]


def test_lines_that_only_share_a_name_with_one_line_are_not_out_of_place():
    random = np.random.default_rng(0)
    sentences = np.arange(3 * 300).reshape(3, 300).T
    vectors = random.standard_normal((sentences.size, 128), np.float32)  # a model that knows no translation
    vectors[[*sentences[100:115, 0], *sentences[99, 1:]]] += 2 * random.standard_normal(128, np.float32)
    lines = SimpleNamespace(sentences=sentences, numbers=np.arange(1, 301), langs=["en", "fr", "ru"])
    assert "en" not in checking.misaligned_lines(vectors, lines)["lang"]
