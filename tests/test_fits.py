"""Named fits stand side by side, travel to other text, and are compared."""

import numpy as np
import pytest
from planted import planted_warehouse
from scipy.stats import skew
from shell import shell_rows

from icadb import queries, reports
from icadb.analysis import apply, ica, validate
from icadb.common.errors import InputError, WarehouseError
from icadb.ingest import ingest
from icadb.lens.matching import correlate
from icadb.warehouse import Warehouse
from icadb.warehouse.definitions import definitions, is_view
from icadb.warehouse.removal import delete_fit


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    warehouse = planted_warehouse(tmp_path_factory.mktemp("several"), layers=(1, 2), n_lines=200)
    ica(warehouse, fit="seed-1", seed=1)
    ica(warehouse, fit="pca", solver="pca", layers=2)
    ica(warehouse, fit="en", langs="English", layers=2, components=15)
    return warehouse


def test_a_second_fit_changes_no_view_of_the_first_and_can_be_deleted(writable, fitted, icadb):
    other = ica(writable, fit="other", components=4, layers="1,3")
    queries.label(other, 1, 1, "only there")
    for view in filter(is_view, set(definitions()) - {"fits"}):
        assert writable.sql(f"FROM {view} ORDER BY ALL").equals(fitted.sql(f"FROM {view} ORDER BY ALL")), view
    assert other.sql("SELECT count(*) FROM scores").item() == 2 * 4 * 14400
    assert writable.sql("SELECT fit, layers, components FROM fits").rows() == [
        ("main", [1, 2, 3], None),
        ("other", [1, 3], 4),
    ]
    assert "Freed" in icadb("delete", "--fit", "other", "-w", writable.layout.root).stdout
    assert len(writable.layout.part_files()) == len(fitted.layout.part_files())
    with pytest.raises(WarehouseError, match="no fit called other; the warehouse has main"):
        queries.top(other, 1, 1)
    with pytest.raises(WarehouseError, match="no fit called other"):
        delete_fit(writable, "other")
    assert queries.labels(ica(other, components=4, layers=1))["axis", "label"].rows() == [(1, "only there")]


def test_every_way_to_name_a_fit_means_the_same_one(several, icadb):
    root, count = several.layout.root, "SELECT count(*) AS n FROM axes"
    assert Warehouse(root, fit="en").sql(count).item() == Warehouse(f"{root}@en").sql(count).item() == 15
    assert icadb("sql", count, "-w", root, "--fit", "en").stdout.split()[-1] == "15"
    assert shell_rows(several.layout.catalog, f"SET VARIABLE icadb_fit = 'en'; {count}") == [{"n": 15}]
    both = "SELECT count(*) AS n FROM scores('en') JOIN scores('pca') USING (layer, axis, word_id)"
    assert several.sql(both).item() == shell_rows(several.layout.catalog, both)[0]["n"] == 15 * 7200
    with pytest.raises(InputError, match="no fit called nope"):
        several.sql("FROM axes('nope')")
    assert "lower-case letters" in icadb("ica", "-w", root, "--fit", "../x").stderr


def test_pca_is_a_fit_like_any_other(several, tmp_path):
    pca = Warehouse(several, fit="pca")
    vectors = queries.embedding_matrix(pca, 2).astype(float)
    naive = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)[0]
    assert np.abs(np.corrcoef(naive.T, queries.score_matrix(pca, 2).T)[:16, 16:]).max(0).min() > 0.999
    own, baseline = (
        s.sql("FROM layer_measures WHERE layer = 2 AND basis = 'pca' ORDER BY measure") for s in (pca, several)
    )
    np.testing.assert_allclose(own["mean"], baseline["mean"], atol=1e-6)
    assert (pca.basis, several.basis, len(pca.sql("FROM layers"))) == ("pca", "ica", 1)
    assert reports.write_report(pca, tmp_path / "report.html").exists()


def test_a_fit_on_one_language_is_white_there_and_scores_every_word(several):
    english = Warehouse(several, fit="en")
    scores = queries.score_matrix(english, 2).astype(float)
    is_english = (english.sql("SELECT lang FROM words ORDER BY word_id")["lang"] == "en").to_numpy()
    np.testing.assert_allclose(np.cov(scores[is_english].T, bias=True), np.eye(15), atol=2e-3)
    assert len(scores) == 7200 and np.abs(scores.std(0) - 1).max() > 0.1
    np.testing.assert_allclose(english.sql("SELECT skew FROM axes ORDER BY axis")["skew"], skew(scores), atol=5e-3)
    with pytest.raises(InputError, match="no language 'ja'"):
        ica(several, fit="ja", langs="ja")


def test_a_fit_has_one_method_and_its_labels_never_jump_to_other_languages_axes(writable):
    queries.label(writable, 2, 1, "first")
    for other in ({"langs": "en"}, {"solver": "pca"}):
        with pytest.raises(WarehouseError, match="Layer 1 of this fit has ICA axes, and"):
            ica(writable, layers=2, overwrite=True, **other)
    assert queries.labels(ica(writable, langs="en", overwrite=True))["axis"].to_list() == [None]
    assert queries.labels(ica(writable, overwrite=True))["axis"].to_list() == [1]


def test_applied_axes_keep_their_numbers_and_labels_and_need_not_be_white(writable, tmp_path):
    queries.label(writable, 2, 3, "third")
    target = planted_warehouse(tmp_path / "target", fit=False, langs=("en", "ja"), n_lines=150)
    applied = apply(target, writable)
    scores = {layer: writable.lens(layer).scores(queries.embedding_matrix(target, layer)) for layer in (1, 2)}
    np.testing.assert_allclose(queries.score_matrix(applied, 2), scores[2], rtol=1e-3, atol=1e-3)
    assert np.abs(scores[2].std(0) - 1).max() > 0.1
    links = applied.sql("FROM axis_links WHERE layer = 1")
    naive = np.corrcoef(scores[1].T, scores[2].T)[links["axis"] - 1, links["next_axis"] + 15]
    np.testing.assert_allclose(links["correlation"], naive, atol=1e-3)
    assert queries.labels(applied)["layer", "axis", "label"].rows() == [(2, 3, "third")]
    stability = "SELECT stability FROM axes ORDER BY layer, axis"
    assert applied.sql(stability).equals(writable.sql(stability))
    assert reports.write_report(applied, tmp_path / "report.html").exists()
    files = target.layout.part_files()
    assert apply(target, writable).layout.part_files() == files
    with pytest.raises(WarehouseError, match="axes from planted@main"):
        ica(target)
    with pytest.raises(InputError, match="only where they were fitted"):
        validate(target)


def test_axes_applied_to_their_own_words_measure_the_same(writable):
    again = apply(writable, writable, fit="again", layers=2)
    query = "SELECT skew, form_share, translation_score, language_variance FROM axes WHERE layer = 2 ORDER BY axis"
    np.testing.assert_allclose(again.sql(query).to_numpy(), writable.sql(query).to_numpy(), atol=0.011)


def test_another_model_is_refused(fitted, tmp_path):
    target = planted_warehouse(tmp_path, fit=False, n_lines=30, model="another")
    with pytest.raises(InputError, match="only in the model that they were found in"):
        apply(target, fitted)


def test_correlation_equals_numpys_in_any_blocks():
    a, b = np.random.default_rng(0).gamma(2, size=(2, 500, 4)).astype(np.float32)
    b[:, 0], b[:, 3] = 5 - 3 * a[:, 1], 2
    found = correlate((a[start : start + 77], b[start : start + 77]) for start in range(0, 500, 77))
    np.testing.assert_allclose(found[:, :3], np.corrcoef(a.T, b[:, :3].T)[:4, 4:], atol=1e-5)
    assert not found[:, 3].any()


def test_two_fits_are_named_by_what_differs_and_each_axis_counts_once(several):
    root = several.layout.root
    seeds = queries.compare(root, f"{root}@seed-1")
    assert seeds.names == ("planted, fit main, seed 0", "planted, fit seed-1, seed 1")
    assert seeds.layers["shared_axes"].min() >= 13
    one_layer = queries.compare(root, f"{root}@pca")
    assert one_layer.axes["layer_b", "axis_b"].is_unique().all() and set(one_layer.axes["layer_a"]) == {2}
    assert any("Layers 1 of A" in caution for caution in one_layer.cautions)
    assert any("another depth" in caution for caution in queries.compare(root, f"{root}@pca", 1).cautions)


def test_one_model_is_compared_across_corpora(fitted, tmp_path):
    other = planted_warehouse(tmp_path / "other", langs=("ar", "ja"), n_lines=300, layers=(2,))
    found = queries.compare(fitted, other, 2)
    vectors = queries.embedding_matrix(other, 2)
    naive = np.corrcoef(fitted.lens(2).scores(vectors).T, other.lens(2).scores(vectors).T)
    np.testing.assert_allclose(
        found.axes["correlation"], naive[found.axes["axis_a"] - 1, found.axes["axis_b"] + 15], atol=1e-4
    )
    assert found.n_matched == 0 and "folder other" in found.names[1]


def test_two_models_are_compared_on_the_same_words_under_other_ids(tiny, tmp_path):
    one, other = (
        ica(ingest(tmp_path / family, "sample", model=tiny(family).folder, sentences=lines, layers=1), components=4)
        for family, lines in (("bert", 30), ("xlmr", 24))
    )
    found = queries.compare(one, other)
    words = "SELECT word_id, lang, line, char_start FROM words JOIN sentences USING (sentence_id, lang)"
    same = one.sql(words).join(other.sql(words), on=["lang", "line", "char_start"])
    assert found.n_matched == len(same) and (same["word_id"] != same["word_id_right"]).mean() > 0.9
    a, b = queries.score_matrix(one, 1)[same["word_id"]], queries.score_matrix(other, 1)[same["word_id_right"]]
    naive = np.corrcoef(a.T, b.T)[found.axes["axis_a"] - 1, found.axes["axis_b"] + 3]
    np.testing.assert_allclose(found.axes["correlation"], naive, atol=1e-3)
