"""An axis's best feature."""

import numpy as np
import polars as pl
import pytest

from icadb.analysis.measuring.features import Features

N_WORDS = 6000


@pytest.fixture(scope="module")
def words():
    """Only Russian words have a case, and nearly all of them have the same one."""
    random = np.random.default_rng(0)
    langs = random.choice(["en", "ru"], N_WORDS)
    numbers = random.choice(["Number=Plur", "Number=Sing", ""], N_WORDS, p=[0.1, 0.3, 0.6])
    cases = np.where((langs == "ru") & (random.random(N_WORDS) < 0.7), "Case=Nom", "")
    feats = ["|".join(filter(None, pair)) or None for pair in zip(cases, numbers, strict=True)]
    return pl.DataFrame({"lang": langs, "upos": random.choice(["NOUN", "VERB", "ADJ"], N_WORDS), "feats": feats})


def rows_where(words, condition):
    return words.with_row_index().filter(condition)["index"].to_numpy()


def test_score_is_the_share_beyond_chance(words):
    is_plural = pl.col("feats").str.contains("Plur").fill_null(False)
    plural = np.concatenate([rows_where(words, is_plural)[:320], rows_where(words, ~is_plural)[:80]])
    found = Features.of(words).best(np.stack([plural, rows_where(words, pl.col("upos") == "VERB")[:400]]))
    chance = words.select(is_plural.mean().over("lang"))[plural].mean().item()
    assert found["best_feature"].to_list() == ["Number=Plur", "upos=VERB"]
    assert found["feature_score"] == pytest.approx([(0.8 - chance) / (1 - chance), 1], abs=1e-5)


def test_random_words_and_a_language_have_no_feature(words):
    tails = [np.random.default_rng(1).choice(N_WORDS, 800), rows_where(words, pl.col("lang") == "ru")[:800]]
    found = Features.of(words).best(np.stack(tails))
    assert found["best_feature"].to_list() == [None, None]
    assert found["feature_score"].max() < 0.1


def test_short_tails_do_not_get_a_common_tag_by_luck():
    random = np.random.default_rng(0)
    words = pl.DataFrame({"lang": "en", "upos": random.choice(["NOUN", "VERB"], 3000, p=[0.9, 0.1]), "feats": None})
    found = Features.of(words).best(random.integers(3000, size=(100, 30)))
    assert found["best_feature"].null_count() == 100


def test_untagged_words_have_no_features(words):
    untagged = pl.lit(None, pl.String)
    assert Features.of(words.with_columns(upos=untagged, feats=untagged)) is None
    assert Features.of(words.with_columns(feats=untagged)).names == ["upos=ADJ", "upos=NOUN", "upos=VERB"]
