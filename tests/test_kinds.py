"""Given scores, with no solver between: each planted axis gets its measures, its kind and a name that fits."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
import torch
from planted import planted_corpus, true_links

from icadb.analysis.measuring.layer_tables import LayerWords, layer_tables
from icadb.analysis.measuring.translations import Lines
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.ordering import keep_order
from icadb.analysis.rows import Rows
from icadb.warehouse.tables.measured import MEASURE_TABLES
from icadb.warehouse.tables.measures import KINDS

SENTENCES, WORDS = planted_corpus()
WORDS = WORDS.with_columns(upos=None, feats=pl.when(pl.col("suffix") >= 98).then(pl.lit("Number=Plur")))
WORDS = WORDS.with_columns(pl.col("upos").cast(pl.String))
LINKS = true_links(WORDS)
CONCEPT, LANG = pl.col("concept"), pl.col("lang")
MARKS = {
    "meaning": CONCEPT < 2,
    "reflexive": CONCEPT.is_between(3, 4) * pl.when(LANG == "en").then(1).otherwise(0.3),
    "two languages": CONCEPT.is_between(6, 9) & (LANG != "ru"),
    "whole sentences": pl.col("source_line") < 4,
    "word": (CONCEPT == 20) & (LANG == "fr") & (pl.col("suffix") >= 10),
    "form": pl.col("suffix") == 0,
    "last letter": pl.col("word").str.ends_with("н") & (pl.col("position") % 2 == 0),
    "outlier": pl.col("word_id") % 300 == 0,
    "unrelated words": pl.col("word_id") % 300 == 1,
    "grammar": pl.col("suffix") >= 98,
    "language": LANG == "ru",
    "position": pl.col("position") == 1,
    "noise": pl.col("position") == 0,
}


def planted_scores():
    marks = WORDS.select(**MARKS).cast(pl.Float32).to_numpy()
    return (marks + 0.02 * np.random.default_rng(0).standard_normal(marks.shape)).astype(np.float32)


def measured(scores, parallel=True, has_sentences=True):
    """The tables. Each axis has a random direction in the model, but the outlier's is one dimension."""
    facts = WordFacts.of(WORDS, has_sentences)
    if parallel:
        facts = facts.translated(Lines.of(SENTENCES, facts.sentence), LINKS)
    directions = np.random.default_rng(0).standard_normal((len(MARKS), 64)).astype(np.float32)
    directions[list(MARKS).index("outlier"), 0] = 50
    vectors = planted_scores() @ directions
    rows = Rows(*scores.shape, torch.device("cpu"), torch.tensor(scores).ravel())
    words = LayerWords(facts, np.arange(len(scores)), lambda word_ids: vectors[word_ids])
    return layer_tables(rows, keep_order(rows), words, None, lambda first, block: None)


@pytest.fixture(scope="module")
def tables():
    return measured(planted_scores())


@pytest.fixture(scope="module")
def axes(tables):
    return dict(zip(MARKS, tables["axes"].to_dicts(), strict=True))


def trigrams(word):
    return {f"<{word}>"[i : i + 3] for i in range(len(word))}


def test_every_kind_is_found_where_it_was_planted_and_nowhere_else(axes):
    others = {"reflexive": "meaning", "two languages": "meaning", "whole sentences": "narrow", "last letter": "form"}
    expected = {name: name if name in KINDS else others.get(name, "mixed") for name in MARKS}
    assert {name: axis["kind"] for name, axis in axes.items()} == expected
    assert set(expected.values()) == set(KINDS)


def test_names_fit_their_words(axes):
    def words_in(name):
        return axes[name]["name"].split(": ")[-1].split(" / ")

    assert axes["form"]["name"].startswith("-ααα: ") and all(word.endswith("ααα") for word in words_in("form"))
    assert axes["last letter"]["name"].startswith("-н: ") and all(word[-1] == "н" for word in words_in("last letter"))
    assert set(words_in("word")) == set(WORDS.filter(MARKS["word"])["word"])
    assert set(WORDS.filter(pl.col("word").is_in(words_in("reflexive")))["lang"]) == {"en", "fr", "ru"}
    prefixes = [axes[name]["name"].split(": ")[0] for name in ("language", "position", "grammar")]
    assert prefixes == ["ru", "word 1", "Number=Plur"]


def test_an_axis_that_marks_whole_sentences_has_no_aligned_score(axes):
    assert axes["whole sentences"]["translation_score"] > 0.9
    assert abs(axes["whole sentences"]["aligned_score"]) < 0.02
    assert axes["meaning"]["aligned_score"] > 0.9


def test_shuffling_scores_within_sentences_keeps_only_the_translation_score(axes):
    scores, sentence = planted_scores(), WORDS["sentence_id"].to_numpy()
    shuffled = np.empty_like(scores)
    shuffled[np.argsort(sentence)] = scores[np.lexsort([np.random.default_rng(0).random(len(scores)), sentence])]
    axis = measured(shuffled)["axes"].row(0, named=True)
    assert axis["translation_score"] == pytest.approx(axes["meaning"]["translation_score"], abs=0.05)
    assert abs(axis["aligned_score"]) < 0.07


def test_one_word_is_not_a_shared_spelling(axes):
    assert axes["word"]["word_share"] > 0.9 and axes["word"]["spelling_share"] <= 0.3
    assert axes["form"]["word_share"] < 0.1 and axes["form"]["spelling_share"] == 1
    assert axes["noise"]["word_share"] < 0.1 and axes["noise"]["spelling_share"] <= 0.3


def test_the_measures_of_words_and_links_equal_their_definitions(tables):
    word, lang, sentence = (WORDS[column].to_list() for column in ("word", "lang", "sentence_id"))
    members = dict(WORDS.group_by("sentence_id").agg("word_id").rows())
    links = {}
    for a, b in LINKS.rows():
        if len(trigrams(word[a]) & trigrams(word[b])) < len(trigrams(word[a]) | trigrams(word[b])) / 4:
            links.setdefault(a, []).append(b)
            links.setdefault(b, []).append(a)
    by_pair = {}
    for exact, axis in zip(planted_scores().T, tables["axes"].to_dicts(), strict=True):
        column = exact.astype(np.float16).astype(float)
        order = np.argsort(column, kind="stable")[::-1].tolist()
        tail, gains, squares, high_pairs = set(order[:144]), [], Counter(), set()
        for a in order[:100]:
            squares[word[a]] += (column[a] - exact.mean()) ** 2
            for b in links.get(a, []):
                gains.append((b in tail) - np.mean([other in tail for other in members[sentence[b]] if other != b]))
                by_pair.setdefault(frozenset([lang[a], lang[b]]), []).append(gains[-1])
                high_pairs |= {frozenset([a, b])} if b in tail else set()
        distinct = list(dict.fromkeys(word[a] for a in order))[:10]
        assert axis["aligned_score"] == pytest.approx(np.mean(gains))
        assert axis["word_share"] == pytest.approx(max(squares.values()) / squares.total(), rel=1e-4)
        assert axis["spelling_share"] == max(Counter(gram for w in distinct for gram in trigrams(w)).values()) / 10
        assert axis["edge_share"] == max(max(Counter(w[end] for w in distinct).values()) for end in (0, -1)) / 10

        counts = Counter(frozenset(word[end] for end in pair) for pair in high_pairs)
        stored = tables["axis_translations"].filter(axis=axis["axis"]).sort("rank")
        assert stored["count"].to_list() == [count for _, count in counts.most_common(10)]
        assert {frozenset(ends) for ends in stored.select("word_id", "other_word_id").rows()} <= high_pairs

    pairs = tables["language_pairs"]
    assert len(pairs) == 6
    for a, b, score, n_links in pairs.rows():
        assert (score, n_links) == pytest.approx((np.mean(by_pair[frozenset([a, b])]), len(by_pair[frozenset([a, b])])))
    assert pairs.group_by("lang").agg(pl.mean("score")).sort("score")["lang"][0] == "ru"


def test_measures_do_not_depend_on_the_mean_or_scale_of_the_scores(tables):
    moved = measured(planted_scores() * 64 + 2)  # a larger shift would round the scores differently
    for column in ("language_variance", "position_variance", "word_share", "skew", "kurtosis"):
        np.testing.assert_allclose(moved["axes"][column], tables["axes"][column], rtol=0.02, atol=0.015)
    assert moved["axes"]["kind"].to_list() == tables["axes"]["kind"].to_list()
    np.testing.assert_allclose(*(each["axis_neighbours"]["dependence"] for each in (moved, tables)), rtol=1e-3)


def test_huge_and_constant_scores_are_measured():
    scores = planted_scores()
    scores[:, 0] *= 1e6
    scores[:, 1] = 3
    axes = measured(scores)["axes"]
    assert axes["max"][:2].to_list() == [65504, 3]
    assert set(axes["histogram"].list.sum()) == {len(WORDS)}


def test_words_without_sentences_have_no_measure_that_needs_them():
    tables = measured(planted_scores(), parallel=False, has_sentences=False)
    needing = tables["axes"].select("aligned_score", "translation_score", "n_sentences", "position_variance")
    assert needing.count().row(0) == (0, 0, 0, 0)
    assert {"meaning", "narrow", "position"}.isdisjoint(tables["axes"]["kind"])
    assert tables["language_pairs"].is_empty() and tables["axis_translations"].is_empty()


def test_what_is_computed_is_what_is_defined(tables):
    computed = {name: {"layer", *table.columns} for name, table in tables.items()}
    assert computed == {name: set(schema.names) for name, schema in MEASURE_TABLES.items()}
