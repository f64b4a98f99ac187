"""Where words part, decomposed text, and when two words count as one."""

from unicodedata import normalize

import pytest

from icadb.common.spelling import search_key, spelling_of
from icadb.common.text import Sentence
from icadb.models.words import split_words


def words(lang, text):
    return [text[word.start : word.end] for word in split_words(Sentence(lang, 1, text))]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "He knocked—then ran–fast--and…stopped...there", "He knocked then ran fast and stopped there"),
        ("en", "A well-known U.S. firm's 3,500.25 e‐mails", "A well-known U.S firm's 3,500.25 e‐mails"),
        ("am", "ውሃ፡ጠጣ።እንጀራ፡በላ።", "ውሃ ጠጣ እንጀራ በላ"),
        ("ar", "ماء،خبز", "ماء خبز"),
    ],
)
def test_dashes_and_stops_part_words(lang, text, expected):
    assert words(lang, text) == expected.split()


@pytest.mark.parametrize(
    ("lang", "text"), [("ja", "大学でゼリーとパイを選んだ"), ("ko", "빵을 먹었다"), ("fr", "l'été à Noël")]
)
def test_decomposed_text_gives_the_words_of_composed_text(lang, text):
    assert words(lang, normalize("NFD", text)) == [normalize("NFD", word) for word in words(lang, text)]


@pytest.mark.parametrize(("typed", "written"), [("l'ete", "L’ETE"), ("еще", "Ещё"), ("abc", "ＡＢＣ"), ("パン", "ﾊﾟﾝ")])
def test_a_search_is_looser_than_a_spelling(typed, written):
    assert search_key(typed) == search_key(written)
    assert spelling_of(typed) != spelling_of(written)
