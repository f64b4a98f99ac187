import pytest

from icadb.common.errors import InputError
from icadb.common.languages import language_tag, match_language

SPELLINGS = {
    "ja": "ja JA jpn jpn_Jpan JPN-jpan ja_XX ja-JP Japanese",
    "de": "de ger deu deu_Latn de_DE german",
    "ar": "ar ara arb arb_Arab",
    "zh": "zh zho-CN zho_Hans cmn_Hans zh-Hans-CN",
    "zh-Hant": "zho_Hant zh-TW cmn_Hant",
    "fa": "fas pes_Arab",
    "sw": "swa swh swh_Latn",
    "ko": "kor_Hang ko_KR",
    "nso": "ns nso_Latn",
    "acm": "acm acm_Arab",
    "pt-BR": "pt-br por_BR",
}
M2M100 = ["ar", "ff", "hr", "ja", "no", "ns", "ps", "pt", "sr", "tl", "zh"]
NLLB = ["arb_Latn", "arb_Arab", "arz_Arab", "nno_Latn", "nob_Latn", "prs_Arab", "zho_Hant", "zho_Hans"]
MBART = ["<s>", "ar_AR", "ja_XX", "tl_XX", "zh_CN"]


@pytest.mark.parametrize("tag", SPELLINGS)
def test_every_spelling_gives_one_tag(tag: str) -> None:
    assert {language_tag(spelling) for spelling in [tag, *SPELLINGS[tag].split()]} == {tag}


def test_close_languages_and_scripts_stay_apart() -> None:
    codes = "aka_Latn twi_Latn pes_Arab prs_Arab arb_Arab arb_Latn arz_Arab ace_Arab ace_Latn pt pt-BR pt-PT"
    assert len({language_tag(code) for code in codes.split()}) == len(codes.split())


@pytest.mark.parametrize("spelling", ["", "xx", "und", "klingonese", "en,fr", "en-", "x-mine", "日本語"])
def test_unknown_language(spelling: str) -> None:
    with pytest.raises(InputError, match="Unknown language"):
        language_tag(spelling)


@pytest.mark.parametrize(
    ("tag", "codes", "expected"),
    [
        ("nb", M2M100, "no"),
        ("nso", M2M100, "ns"),
        ("fil", M2M100, "tl"),
        ("pbt", M2M100, "ps"),
        ("pt-BR", M2M100, "pt"),
        ("zh-Hant", M2M100, "zh"),
        ("ar", NLLB, "arb_Arab"),
        ("no", NLLB, "nob_Latn"),
        ("zh", NLLB, "zho_Hans"),
        ("zh-Hant", NLLB, "zho_Hant"),
        ("ar", MBART, "ar_AR"),
        ("ja", MBART, "ja_XX"),
        ("zh", MBART, "zh_CN"),
        ("pt-PT", ["pt-BR", "pt", "pt-PT"], "pt-PT"),
        ("nn", M2M100, None),
        ("arz", M2M100, None),
        ("bs", M2M100, None),
        ("yue", M2M100, None),
        ("fa", NLLB, None),
    ],
)
def test_match_language(tag: str, codes: list[str], expected: str | None) -> None:
    assert match_language(tag, codes) == expected
