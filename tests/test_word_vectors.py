"""Stored vectors against a naive reference, for every family of tokenizer and model."""

import random
import unicodedata

import numpy as np
import pytest
import transformers as tf
from naive_vectors import assert_vectors_match, hidden_states, tokens_of_words
from tiny_models import DEPTH, FAMILIES, LANGS, UNUSUAL_FAMILIES, WINDOW, sample_lines

from icadb.common.text import Sentence
from icadb.ingest import ingest
from icadb.models.words import split_words
from icadb.queries import embedding_matrix

_PIECES = """
river Straße İstanbul ΟΔΟΣ l'été «банк» 銀行の名前 ｶﾞｷﾞ Ｆｕｌｌ ﬁne ½ ㍿ 10,5% e-mail (a) … —
</s> <s> <unk> [CLS] <|endoftext|> עברית العَرَبِيَّة हिन्दी น้ำ 한국어
😀 👩‍👩‍👧 ❤️ 1️⃣ 𠮷野家 \U0001d400bc
"""
AWKWARD = [
    *_PIECES.split(),
    unicodedata.normalize("NFD", "café ёлка が 한국"),
    *"\u00a0\u202f\u2009\u3000\u200b\u200c\u200d\u200e\u202e\ufeff\u00ad\x01\x1b\x7f\x85\t\u0301",
]


def awkward_lines(seed, count):
    rng = random.Random(seed)
    return [
        "".join(piece + rng.choice(["", " ", " "]) for piece in rng.choices(AWKWARD, k=rng.randint(1, 5))) + " end"
        for _ in range(count)
    ]


def ingest_lines(folder, model, lines_by_lang, **options):
    folder.mkdir(exist_ok=True)
    for lang, lines in lines_by_lang.items():
        (folder / f"{lang}.txt").write_text("\n".join(lines), encoding="utf-8")
    files = [folder / f"{lang}.txt" for lang in lines_by_lang]
    return ingest(folder / "warehouse", files, model=model, precision="fp32", **options)


@pytest.mark.parametrize("family", FAMILIES + UNUSUAL_FAMILIES)
def test_vectors_equal_one_sentence_at_a_time_in_five_languages(family, tiny, tmp_path):
    built = tiny(family)
    warehouse = ingest(tmp_path, "sample", model=built.folder, sentences=12, precision="fp32")
    assert warehouse.provenance["layers"] == list(range(DEPTH + 1))
    assert sorted(warehouse.sql("SELECT DISTINCT lang FROM words")["lang"]) == list(LANGS)
    assert_vectors_match(warehouse, built.model, built.tokenizer)


@pytest.mark.parametrize("family", ["bert", "xlmr", "m2m100", "nllb", "t5", "gpt2", "llama"])
def test_awkward_unicode_never_moves_a_word_onto_other_tokens(family, tiny, tmp_path):
    built = tiny(family)
    lines = {"en": awkward_lines(0, 150), "ja": awkward_lines(1, 50)}
    warehouse = ingest_lines(tmp_path, built.folder, lines, layers="0,2")
    assert_vectors_match(warehouse, built.model, built.tokenizer)
    # A fast sentencepiece normaliser misplaces an expanded character that a deleted one follows.
    # That sentence must be dropped, and no other.
    dropped = warehouse.sql("SELECT text FROM sentences ANTI JOIN words USING (sentence_id)")["text"]
    assert ["ำ\x01" in text for text in dropped] == ([True] if family in ("xlmr", "nllb", "t5") else [])
    assert warehouse.sql("SELECT count(*) FROM words WHERE word = 'end'").item() == 200 - len(dropped)


@pytest.fixture(scope="module")
def real_xlmr():
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    return name, tf.AutoModel.from_pretrained(name).eval(), tf.AutoTokenizer.from_pretrained(name)


def test_a_real_model_matches_the_reference(real_xlmr, tmp_path):
    name, model, tokenizer = real_xlmr
    lines = {lang: sample_lines(lang)[:4] for lang in LANGS}
    lines["en"] += [*awkward_lines(2, 40), "\x01\x02The river bank", "The river bank"]
    warehouse = ingest_lines(tmp_path, name, lines, layers="0,6,12")
    assert_vectors_match(warehouse, model, tokenizer, tolerance=1e-3)
    ids = warehouse.sql("SELECT word_id FROM words JOIN sentences USING (sentence_id) WHERE line > 44 ORDER BY 1")
    after_controls, plain = embedding_matrix(warehouse, 12)[ids["word_id"]].reshape(3, 2, -1).swapaxes(0, 1)
    np.testing.assert_allclose(after_controls, plain, atol=1e-4)


def test_m2m100_drops_a_piece_missing_from_its_vocabulary_and_uses_the_language_token(tiny, tmp_path):
    lines = {"en": ["Under the bridge"], "de": ["Under the bridge"]}
    warehouse = ingest_lines(tmp_path, tiny("m2m100").folder, lines)
    assert warehouse.provenance["dropped_words"] == {"de": 1, "en": 1}
    assert warehouse.sql("SELECT position, word FROM words WHERE lang = 'en'").rows() == [(3, "bridge"), (1, "Under")]
    german, english = embedding_matrix(warehouse, DEPTH)[:2]
    assert not np.allclose(german, english, atol=1e-5)


@pytest.mark.parametrize("family", ["xlmr", "m2m100", "gpt2"])
def test_a_long_sentence_is_windowed_and_loses_no_word(family, tiny, tmp_path):
    built = tiny(family)
    text = " ".join(sample_lines("de")[:20])
    warehouse = ingest_lines(tmp_path, built.folder, {"de": [text]})
    words = warehouse.sql("FROM words ORDER BY position")
    assert words["word"].to_list() == [text[word.start : word.end] for word in split_words(Sentence("de", 1, text))]
    ids, members = tokens_of_words(built.tokenizer, text, "de", words.select("char_start", "char_end").rows())
    assert len(ids) > 3 * WINDOW
    assert words["n_tokens"].to_list() == [len(tokens) for tokens in members]

    # Every token's state must be its state in one of the half-overlapping windows.
    head, body, tail = (ids[:1], ids[1:], []) if family == "gpt2" else (ids[:1], ids[1:-1], ids[-1:])
    room = WINDOW - len(head) - len(tail)
    starts = [*range(0, len(body) - room, room // 2), len(body) - room]
    states = {start: hidden_states(built.model, head + body[start : start + room] + tail)[DEPTH] for start in starts}

    def state(token):
        holding = [start for start in starts if start < token <= start + room]
        best = holding[0] if family == "gpt2" else min(holding, key=lambda s: (abs(token - 0.5 - s - room / 2), -s))
        return states[best][token - best]

    expected = [np.mean([state(token) for token in tokens], axis=0) for tokens in members]
    np.testing.assert_allclose(embedding_matrix(warehouse, DEPTH)[words["word_id"]], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "“Well,” he said -- it's 10.5% (e-mail) …", ["Well", "he", "said", "it's", "10.5", "e-mail"]),
        ("fr", "cafe\u0301\u00a0! 10\u202f000 a\u200bb", ["cafe\u0301", "10", "000", "a", "b"]),
        ("en", "great❤️ ❤️ \u0301", ["great"]),
        ("hi", "हिन्दी में।", ["हिन्दी", "में"]),
        ("ja", "川の\x00岸に\u3000座る。", ["川", "の", "岸", "に", "座る"]),
        ("zh-Hant", "😀我們喜歡音樂。", ["我們", "喜歡", "音樂"]),
        ("th", "ฉันชอบดนตรี", ["ฉัน", "ชอบ", "ดนตรี"]),
        ("km", "ខ្ញុំចូលចិត្តតន្ត្រី", ["ខ្ញុំ", "ចូលចិត្ត", "តន្ត្រី"]),
        ("lo", "ຂ້ອຍມັກດົນຕີ", ["ຂ້ອຍ", "ມັກ", "ດົນຕີ"]),
        ("my", "ကျောင်းသွားမယ်", ["ကျောင်း", "သွား", "မယ်"]),
    ],
)
def test_word_splitting(lang, text, expected):
    assert [text[word.start : word.end] for word in split_words(Sentence(lang, 1, text))] == expected
