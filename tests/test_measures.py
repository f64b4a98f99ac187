"""Planted sources get their kinds, and every stored measure equals a naive computation."""

from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from planted import planted_corpus, planted_sources, planted_warehouse
from scipy import stats

from icadb import queries
from icadb.analysis import apply, ica, validate
from icadb.analysis.measuring.translations import control_sentences
from icadb.analysis.validation import held_out_words


@pytest.fixture(scope="module")
def layer(fitted):
    """Layer 2's scores, words and axes."""
    words = fitted.sql("FROM words JOIN sentences USING (sentence_id, lang) ORDER BY word_id")
    return queries.score_matrix(fitted, 2), words, fitted.sql("FROM axes WHERE layer = 2 ORDER BY axis")


def highest(column, count):
    """Of equal scores, the later word_id comes first."""
    return np.argsort(column, kind="stable")[::-1][:count]


def trigrams(word):
    marked = f"<{word.casefold()}>"
    return {marked[i : i + 3] for i in range(len(marked) - 2)}


def effective_number(values):
    return np.exp(stats.entropy(list(Counter(values).values())))


def explained(column, groups):
    design = np.eye(len(set(groups)))[np.unique(groups, return_inverse=True)[1]]
    residual = column - design @ np.linalg.lstsq(design, column, rcond=None)[0]
    return max(1 - residual.var() / column.var() * (len(column) - 1) / (len(column) - design.shape[1]), 0)


def test_each_planted_source_gets_its_kind(layer):
    scores, _, axes = layer
    for name, source in planted_sources(planted_corpus()[1], 2).items():
        correlations = np.abs(np.corrcoef(source, scores.T)[0, 1:])
        assert correlations.max() > 0.95
        assert axes["kind"][int(correlations.argmax())] == name.split()[0]
    assert sum(name.startswith("-ααα") for name in axes["name"]) == 1


def test_noise_is_neither_form_nor_meaning(tmp_path):
    axes = planted_warehouse(tmp_path, layers=[1], noise=True).sql("FROM axes")
    assert len(axes) == 80
    assert set(axes["kind"]) == {"mixed"}
    assert abs(axes["translation_score"].mean()) < 0.02


def test_shuffled_lines_lose_their_translation_score(tmp_path):
    def score(name, shuffled):
        warehouse = planted_warehouse(tmp_path / name, layers=[3], shuffled=shuffled)
        return warehouse.sql("SELECT translation_score FROM layers").item()

    aligned, one, every = score("none", []), score("one", ["fr"]), score("all", ["en", "fr", "ru"])
    assert aligned > 0.4
    assert 0.05 < one < aligned / 2
    assert abs(every) < 0.03


def test_per_axis_measures_equal_their_definitions(layer):
    scores, words, axes = layer
    for column, axis in zip(scores.T.astype(float), axes.iter_rows(named=True), strict=True):
        top = words[highest(column, 100)]
        expected = {
            "skew": stats.skew(column),
            "kurtosis": stats.kurtosis(column),
            "min": column.min(),
            "max": column.max(),
            "form_share": max(Counter(gram for word in top["word"] for gram in trigrams(word)).values()) / 100,
            "n_langs": effective_number(top["lang"]),
            "n_sentences": effective_number(top["line"]),
            "pos_purity": max(Counter(top["upos"]).values()) / 100,
            "language_variance": explained(column, words["lang"].to_list()),
            "position_variance": explained(column, words["position"].to_list()),
        }
        assert {name: axis[name] for name in expected} == pytest.approx(expected, rel=2e-3, abs=1e-3)
        counts, _ = np.histogram(column, 40)
        assert sum(axis["histogram"]) == len(column)
        np.testing.assert_allclose(np.cumsum(axis["histogram"]), np.cumsum(counts), atol=10)


def test_translation_score_equals_its_definition(layer, fitted):
    scores, words, axes = layer
    controls = control_sentences(np.repeat(range(3), 400), np.full(1200, 12))
    sentence_of = {(lang, line): id_ for id_, lang, line in fitted.sql("SELECT * EXCLUDE text FROM sentences").rows()}
    assert all(controls[id_] != id_ and controls[id_] // 400 == id_ // 400 for id_ in sentence_of.values())
    for column, measured in zip(scores.T, axes["translation_score"], strict=True):
        tail = words[highest(column, len(words) // 100)].select("sentence_id", "word").rows()

        def hit(sentence, grams, tail=tail):
            others = (trigrams(other) for id_, other in tail if id_ == sentence)
            return any(len(grams & other) / len(grams | other) < 0.25 for other in others)

        gains = [
            hit(sentence_of[other, line], trigrams(word)) - hit(controls[sentence_of[other, line]], trigrams(word))
            for word, lang, line in words[highest(column, 100)].select("word", "lang", "line").rows()
            for other in {"en", "fr", "ru"} - {lang}
        ]
        assert measured == pytest.approx(np.mean(gains))


def test_top_words_intruders_and_neighbours(layer, fitted):
    scores, words, axes = layer
    vectors = queries.embedding_matrix(fitted, 2)
    dependence = np.square(scores).T.astype(float) @ np.square(scores) / len(scores) * (1 - np.eye(16))
    for index, column in enumerate(scores.T):
        where = f"WHERE layer = 2 AND axis = {index + 1}"
        ordered = words[highest(column, len(words))]
        best = ordered.unique("word", keep="first", maintain_order=True)["word_id"][:30]
        stored = fitted.sql(f"FROM top_words {where} ORDER BY rank")
        assert stored["word_id"].to_list() == best.to_list()
        assert stored["value"].to_list() == column[best].tolist()

        tail = ordered[: len(words) // 100].unique(["lang", "word"], keep="first", maintain_order=True)
        by_language = fitted.sql(f"FROM language_top_words {where}")
        assert set(by_language["word_id"]) == set(tail.group_by("lang").head(5)["word_id"])

        examples = fitted.sql(f"FROM axis_examples {where}")
        assert examples["value"].to_list() == column[examples["word_id"]].tolist()
        np.testing.assert_allclose(
            stats.percentileofscore(column, examples["value"]), examples["quantile"] * 100, atol=3
        )

        five = vectors[best[:5]]
        among = np.mean([np.linalg.norm(a - b) for a, b in combinations(five, 2)])
        across = np.linalg.norm(vectors[:, None] - five, axis=2).mean()
        assert axes["intruder_ratio"][index] == pytest.approx(across / among, rel=0.1)  # ours samples 200

        neighbours = fitted.sql(f"FROM axis_neighbours {where} ORDER BY rank")
        np.testing.assert_allclose(neighbours["dependence"], np.sort(dependence[index])[::-1][:5], rtol=3e-3)
        np.testing.assert_allclose(neighbours["dependence"], dependence[index, neighbours["neighbour"] - 1], rtol=3e-3)
    a, b = np.unravel_index(dependence.argmax(), dependence.shape)
    assert sorted(axes["related_order"]) == list(range(1, 17))
    assert abs(axes["related_order"][int(a)] - axes["related_order"][int(b)]) == 1


def test_layer_means_have_intervals_and_a_pca_baseline(layer, fitted):
    _, _, axes = layer
    rows = fitted.sql("FROM layer_measures WHERE layer = 2 AND measure = 'form_share' ORDER BY basis")
    ours, pca = rows.iter_rows(named=True)
    assert ours["mean"] == pytest.approx(axes["form_share"].mean())
    assert ours["high"] - ours["low"] == pytest.approx(2 * 1.96 * axes["form_share"].std(ddof=0) / 4, rel=0.15)
    vectors = queries.embedding_matrix(fitted, 2)
    components = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)[0]
    stored = fitted.sql("SELECT mean FROM layer_measures WHERE layer = 2 AND measure = 'skew' AND basis = 'pca'")
    assert pca["basis"] == "pca"
    assert stored.item() == pytest.approx(np.abs(stats.skew(components)).mean(), rel=1e-3)


def test_links_and_similarity_equal_naive_ones(fitted):
    scores = {layer: queries.score_matrix(fitted, layer) for layer in (1, 2, 3)}
    links = fitted.sql("FROM axis_links")
    assert len(links) == len(links.unique(["layer", "axis"])) == len(links.unique(["next_layer", "next_axis"])) == 32
    for layer, axis, next_layer, next_axis, correlation in links.rows():
        expected = np.corrcoef(scores[layer][:, axis - 1], scores[next_layer][:, next_axis - 1])[0, 1]
        assert correlation == pytest.approx(expected, abs=1e-3)
    # Layers 1 and 2 share 5 sources of form, 1 of meaning, and language, position and narrow; so do 2 and 3.
    assert fitted.sql("FROM lineage_flow()").rows() == [(1, 16, 0, 7), (2, 7, 9, 7), (3, 7, 9, 16)]

    x, y = (v - v.mean(0) for v in (queries.embedding_matrix(fitted, layer).astype(float) for layer in (1, 3)))
    cka = np.linalg.norm(x.T @ y) ** 2 / np.linalg.norm(x.T @ x) / np.linalg.norm(y.T @ y)

    def leading(matrix):
        basis, sizes, _ = np.linalg.svd(matrix, full_matrices=False)
        return basis[:, : np.searchsorted(np.cumsum(sizes**2) / np.sum(sizes**2), 0.99) + 1]

    svcca = np.linalg.svd(leading(x).T @ leading(y), compute_uv=False).mean()
    stored = fitted.sql("SELECT cka, svcca FROM layer_similarity WHERE layer = 3 AND other_layer = 1").row(0)
    assert stored == pytest.approx((cka, svcca), abs=1e-3)


def test_links_stay_right_when_layers_are_fitted_out_of_order_or_again(fitted, tmp_path):
    warehouse = planted_warehouse(tmp_path, fit=False)
    ica(warehouse, layers=3)
    ica(warehouse, layers=1, seed=7)
    assert warehouse.sql("SELECT DISTINCT layer, next_layer FROM axis_links").rows() == [(1, 3)]
    ica(warehouse, layers=2)
    ica(warehouse, layers=1, overwrite=True)
    for view in ("axis_links", "lineages", "layer_similarity", "axes"):
        assert warehouse.sql(f"FROM {view} ORDER BY ALL").equals(fitted.sql(f"FROM {view} ORDER BY ALL"))


def test_validation_trusts_planted_axes_and_not_noise(writable, tmp_path):
    axes = validate(writable, layers=2, restarts=2).sql("FROM axes WHERE heldout_match IS NOT NULL")
    assert set(axes["layer"]) == {2}
    assert axes["stability"].min() > 0.99
    real = axes.filter(pl.col("kind").is_in(["form", "meaning"]))
    assert (real["heldout_skew"] > real["skew"] / 2).all()
    assert abs(axes.filter(kind="narrow")["heldout_skew"].item()) < 0.5  # its lines are not among the held-out
    ica(writable, layers=2, seed=1, overwrite=True)
    assert writable.sql("SELECT count(heldout_match) FROM axes").item() == 0

    noise = validate(planted_warehouse(tmp_path / "noise", layers=[1], noise=True, n_lines=120), restarts=1)
    assert noise.sql("SELECT avg(stability) FROM axes").item() < 0.6


def test_held_out_lines_are_contiguous_blocks():
    lines = np.tile(np.arange(1, 101), 3)
    assert set(lines[held_out_words(lines)]) == {start + i for start in (21, 46, 71, 96) for i in range(5)}


def test_one_language_has_no_language_or_meaning_measures(tmp_path):
    warehouse = planted_warehouse(tmp_path, layers=[1, 3], langs=["en"])
    assert warehouse.sql("SELECT count(translation_score) + count(language_variance) FROM axes").item() == 0
    assert warehouse.sql("SELECT count(kind_meaning) FROM layers").item() == 0
    assert queries.finding(warehouse).verdict == "cannot show"


def test_compare_finds_the_axes_that_two_models_share(fitted, tmp_path):
    found = queries.compare(fitted, planted_warehouse(tmp_path, layers=[1, 3], model="other"), layers="1,3")
    assert found.n_matched == 14400
    assert found.layers.select("layer_a", "layer_b", "shared_axes").rows() == [(1, 1, 16), (3, 3, 16)]
    assert (found.axes["kind_a"] == found.axes["kind_b"]).all()
    assert found.axes["correlation"].abs().min() > 0.99


def test_vectors_rebuilt_from_scores_give_the_measures_of_stored_vectors(writable):
    # A fit of full rank mixes its scores back into vectors, and an applied one reads them.
    assert writable.sql("SELECT rank = n_axes FROM layers WHERE layer = 2").item()
    query = "SELECT intruder_ratio, dimension_share FROM axes WHERE layer = 2 ORDER BY axis"
    applied = apply(writable, writable, fit="applied", layers=2)
    np.testing.assert_allclose(writable.sql(query), applied.sql(query), rtol=1e-3)
