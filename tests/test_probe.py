"""`icadb probe` on planted data, against scikit-learn and a bootstrap."""

import shutil

import numpy as np
import planted
import polars as pl
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from icadb.analysis import apply, ica
from icadb.common.errors import InputError, WarehouseError
from icadb.queries import embedding_matrix, score_matrix
from icadb.queries.auc import Auc
from icadb.queries.probe_samples import held_out
from icadb.queries.probing import probe
from icadb.warehouse import Warehouse
from icadb.warehouse.writer import writing

LANGS = ["en", "fr"]  # those that have a Number
plain_corpus = planted.planted_corpus


def tagged_corpus(**options):
    """Words with suffix 0 are plural, and so are some that the vectors do not show. Luck is given at random."""
    sentences, words = plain_corpus(**options)
    random = np.random.default_rng(5)
    chance, luck = pl.Series(random.random(len(words))), pl.Series(random.choice(["Luck=Good", "Luck=Bad"], len(words)))
    number = (
        pl.when(pl.col("lang") == "ru")
        .then(None)
        .when((pl.col("suffix") == 0) | (chance < 0.004))
        .then(pl.lit("Number=Plur"))
        .when(chance < 0.01)
        .then(pl.lit("Number=Plur,Sing"))
        .when(chance < 0.4)
        .then(pl.lit("Number=Sing"))
    )
    polarity = pl.when(pl.col("concept") == 0).then(pl.lit("Polarity=Neg"))
    return sentences, words.with_columns(feats=pl.concat_str(luck, number, polarity, separator="|", ignore_nulls=True))


def tagged_warehouse(path, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(planted, "planted_corpus", tagged_corpus)
        return planted.planted_warehouse(path, layers=(1,), **options)


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    return tagged_warehouse(tmp_path_factory.mktemp("tagged"), n_lines=500)


def halves(warehouse, condition):
    """For the first half of the lines and then the held-out half: each language's word ids and marks."""
    words = warehouse.sql(
        f"SELECT word_id, lang, line, {condition} AS mark FROM words JOIN sentences USING (sentence_id, lang)"
    )
    words = words.with_columns(half=held_out(words)).drop_nulls("mark")
    parts = [[words.filter(lang=lang, half=half) for lang in LANGS] for half in (False, True)]
    return [[(part["word_id"].to_numpy(), part["mark"].to_numpy()) for part in half] for half in parts]


def naive_best(scores, choosing, measuring):
    """The best column on one half, its sign, and its AUC in each language of the other."""
    aucs = [np.mean([roc_auc_score(marks, column[ids]) for ids, marks in choosing]) for column in scores.T]
    best = int(np.argmax(np.abs(np.array(aucs) - 0.5)))
    sign = 1 if aucs[best] > 0.5 else -1
    return best, sign, [roc_auc_score(marks, sign * scores[ids, best]) for ids, marks in measuring]


PLURAL = "CASE WHEN feats LIKE '%Plur,Sing%' THEN NULL WHEN feats LIKE '%Number%' THEN feats LIKE '%Plur%' END"


def test_a_feature_against_scikit_learn(tagged, capsys):
    found = probe(tagged, "number=plur")
    assert found["lang"].to_list() == ["mean", *LANGS]
    assert "Leaving out ru" in capsys.readouterr().err
    choosing, measuring = halves(tagged, PLURAL)
    vectors = embedding_matrix(tagged, 1)

    column, sign, aucs = naive_best(tagged.lens(1).scores(vectors), choosing, measuring)
    assert found.select("axis", "sign").unique().rows() == [(column + 1, sign)]
    assert found["auc"].to_list() == pytest.approx([np.mean(aucs), *aucs], abs=1e-3)
    assert found["auc"][0] > 0.75
    assert found["n_marked"][1:].to_list() == [marks.sum() for _, marks in measuring]
    assert found["n_others"][1:].to_list() == [(~marks).sum() for _, marks in measuring]

    components = PCA(tagged.lens(1).n_axes).fit_transform(vectors.astype(float))
    assert found["pca_auc"][1:].to_list() == pytest.approx(naive_best(components, choosing, measuring)[2], abs=5e-3)
    ids, marks = map(np.concatenate, zip(*choosing, strict=True))
    linear = LinearDiscriminantAnalysis().fit(vectors[ids], marks).decision_function(vectors)
    expected = np.mean([roc_auc_score(marks, linear[ids]) for ids, marks in measuring])
    assert found["linear_auc"][0] == pytest.approx(expected, abs=0.04)


def test_shuffled_labels_give_a_half(tagged):
    found = probe(tagged, "Luck=Good", n=5).filter(lang="mean")
    assert found["rank"].to_list() == [1, 2, 3, 4, 5]
    assert np.abs(found.select("auc", "pca_auc", "linear_auc").to_numpy() - 0.5).max() < 0.02
    assert found["low"][0] < 0.5 < found["high"][0]


def test_a_language_axis_gains_nothing_from_a_label_that_follows_language(tagged):
    found = probe(tagged, "hash(word_id) % 10 < CASE lang WHEN 'ru' THEN 9 ELSE 1 END")
    assert abs(found["auc"][0] - 0.5) < 0.04


def test_interval_is_that_of_a_bootstrap_over_lines():
    random = np.random.default_rng(0)
    lines = np.repeat(np.arange(150), 8)
    marks = (random.random(150) < 0.3)[lines] ^ (random.random(len(lines)) < 0.1)
    scores = np.round(marks + random.standard_normal(150)[lines] + 0.3 * random.standard_normal(len(lines)), 1)
    auc = Auc.of(scores, marks, lines, 150)
    assert auc.value == pytest.approx(roc_auc_score(marks, scores))
    draws = (np.bincount(random.integers(150, size=150), minlength=150)[lines] for _ in range(400))
    resampled = [roc_auc_score(marks, scores, sample_weight=weights) for weights in draws]
    assert auc.interval() == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.015)
    assert Auc.mean([auc, auc]).interval() == auc.interval()  # a copy, like a close translation, adds no evidence


def test_a_feature_with_one_value_is_set_against_its_part_of_speech(tagged):
    found = probe(tagged, "Polarity=Neg")
    assert found.equals(probe(tagged, "feats LIKE '%Neg%'", among="upos=NOUN"))


def test_every_form_of_a_label_agrees(tagged, tmp_path):
    nouns = tagged.sql("SELECT DISTINCT word FROM words WHERE upos = 'NOUN'")["word"].to_list()
    (tmp_path / "nouns.txt").write_text("\r\n".join(noun.upper() for noun in nouns), encoding="utf-16")
    (tmp_path / "types.csv").write_text("Types\nWord;Type\n" + "".join(f"{n};a thing\n" for n in nouns), "utf-8")
    tagged.sql(
        "SELECT lang, line, position, upos AS tag FROM words JOIN sentences USING (sentence_id, lang)"
    ).write_csv(tmp_path / "tags.csv")
    expected = probe(tagged, "upos=NOUN")
    assert expected["auc"][0] > 0.99
    for label in ("upos = 'NOUN'", nouns, ", ".join(nouns), tmp_path / "nouns.txt", str(tmp_path / "nouns.txt")):
        assert probe(tagged, label).equals(expected)
    assert probe(tagged, "tag=NOUN", labels=tmp_path / "tags.csv").equals(expected)
    assert probe(tagged, "type=a thing", labels=tmp_path / "types.csv").equals(expected)


def test_choosing_on_one_language_measures_on_all(tagged):
    found = probe(tagged, "CASE lang WHEN 'fr' THEN position = 1 ELSE upos = 'NOUN' END", langs="French")
    aucs = dict(found.select("lang", "auc").rows())
    assert aucs["fr"] > 0.99 and abs(aucs["en"] - 0.5) < 0.15


def test_a_fit_of_tails_and_an_applied_fit(tagged, tmp_path):
    copy = Warehouse(shutil.copytree(tagged.layout.root, tmp_path / "copy"))
    tails = ica(copy, fit="tails", scores="tails")
    assert probe(tails, "Number=Plur")["auc"].to_list() == pytest.approx(probe(tagged, "Number=Plur")["auc"].to_list())

    applied = apply(tagged_warehouse(tmp_path / "other", n_lines=700, langs=LANGS, fit=False), tagged)
    assert np.abs(score_matrix(applied, 1).std(0) - 1).max() > 0.1  # not white
    column, _, aucs = naive_best(score_matrix(applied, 1), *halves(applied, PLURAL))
    found = probe(applied, "Number=Plur")
    assert (found["axis"][0], found["auc"][1:].to_list()) == (column + 1, pytest.approx(aucs, abs=5e-3))


def test_an_export_says_what_is_missing(writable):
    with writing(writable, "export") as writer:
        writer.manifest.current.provenance["exported"] = True
        writer.save()
    with pytest.raises(WarehouseError, match=r"word vectors, which an export leaves out.*icadb apply"):
        probe(writable, "upos=NOUN")


def test_command(tagged, icadb):
    result = icadb("probe", "Number=Plur", "-w", tagged.layout.root, "--format", "csv")
    assert pl.read_csv(result.stdout_bytes)["auc"].to_list() == probe(tagged, "Number=Plur")["auc"].to_list()


@pytest.mark.parametrize(
    ("label", "options", "message"),
    [
        ("Tense=Past", {}, "no.* feature Tense. The corpus has Luck, Number, Polarity"),
        ("Number=Dual", {}, "commonest values are Sing, Plur"),
        ("Number=Plur AND position > 1", {}, "--among"),
        ("Number=Plur AND upos=NOUN", {}, "--among"),
        ("upos=VERB", {}, "commonest values are X, NOUN"),
        ("words.txt", {}, "none of the words 'words.txt'"),
        ("", {}, "an empty list"),
        ("position + 1", {}, "not true or false"),
        ("positon > 1", {}, "positon"),
        ("lang=en", {}, "compared within a language"),
        ("Number=Plur", {"langs": "ru"}, "cannot be measured in ru"),
        ("Number=Plur", {"layers": 2}, "Layer 2"),
        ("a=b", {"labels": "missing.csv"}, "does not exist"),
    ],
)
def test_mistakes(tagged, label, options, message):
    with pytest.raises(InputError, match=f"(?i){message}"):
        probe(tagged, label, **options)


@pytest.mark.parametrize("label", ["Number=Plur", "lemma=be"])
def test_a_corpus_without_tags_says_how_to_get_them(fitted, label):
    with pytest.raises(InputError, match="CoNLL-U"):
        probe(fitted, label)
