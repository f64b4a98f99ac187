"""One BCP 47 tag for each language, however a user, a corpus or a model spells it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from icadb.common.errors import InputError

# Where CLDR would merge two languages that FLORES tells apart, and M2M100's own code for Northern Sotho.
_OVERRIDES = {"tw": "tw", "twi": "tw", "prs": "prs", "ns": "nso"}
# A bare `en` or `pt` does not say which national standard it is, so every region is worth keeping.
_WITHOUT_HOME_REGION = {"en", "pt"}
# The varieties that models mean by a macrolanguage's code, beyond those that CLDR knows.
_MACROLANGUAGES = {"nb": "no", "fuv": "ff", "pbt": "ps", "quy": "qu"}
# A variety with no code of its own: a Glottocode, as in FLORES+'s cat_Latn_vale1252, or any name after -x-.
_VARIETY = re.compile(r"(.+?)-(?:x-([a-z\d]{1,8})|([a-z]{4}\d{4}))")


def language_tag(spelling: str) -> str:
    """The shortest tag for a code or an English name: `JA`, `jpn_Jpan` and `Japanese` give `ja`."""
    tag = find_language_tag(spelling)
    if tag is None:
        raise InputError(f"Unknown language {spelling!r}. Use an ISO 639 code, such as en, deu or jpn_Jpan.")
    return tag


@cache
def find_language_tag(spelling: str) -> str | None:
    """Like `language_tag`, with None for what is not a language."""
    from langcodes import Language
    from langcodes.data_dicts import LIKELY_SUBTAGS, MACROLANGUAGES

    spelling = spelling.strip().lower().replace("_", "-")
    if variety := _VARIETY.fullmatch(spelling):
        return (tag := find_language_tag(variety[1])) and f"{tag}-x-{variety[2] or variety[3]}"
    first, *rest = spelling.split("-")
    if len(first) > 3:
        first = _codes_by_name().get(first, first)
    try:
        given = Language.get("-".join([_OVERRIDES.get(first, first), *rest]))
    except ValueError:
        return None
    code = _OVERRIDES.get(first) or given.prefer_macrolanguage().language
    if not code or len(code) > 3 or code in ("mis", "mul", "zxx") or not given.is_valid():
        return None
    if given.extlangs or given.extensions or given.private:
        return None

    usual = Language.make(code if code in LIKELY_SUBTAGS else MACROLANGUAGES.get(code, code)).maximize()
    script, region = given.script, None if first == "prs" else given.territory
    if code == "zh" and region:  # zh-CN and zh-TW are how most corpora name the two scripts
        script = script or Language.make(code, territory=region).maximize().script
        region = None if region in ("CN", "TW") else region
    if script == usual.script or (code, script) == ("ko", "Hang"):
        script = None
    if region == "XX" or (region == usual.territory and code not in _WITHOUT_HOME_REGION):
        region = None
    return "-".join(filter(None, [code, script, region, *(given.variants or [])]))


def match_language(tag: str, codes: Iterable[str]) -> str | None:
    """The entry of `codes` for this language, preferring the same script and then the same region."""
    language, *details = language_tag(tag).partition("-x-")[0].split("-")
    distances: dict[str, tuple[bool, bool, int]] = {}
    for code in codes:
        other, *other_details = (find_language_tag(code) or "").split("-")
        if _MACROLANGUAGES.get(other, other) == _MACROLANGUAGES.get(language, language):
            differences = set(details) ^ set(other_details)
            other_script = any(len(subtag) == 4 for subtag in differences)
            distances[code] = (other_script, other != language, len(differences))
    return min(distances, key=distances.__getitem__, default=None)


def choose_languages(choice: str | Sequence[str] | None, available: Sequence[str]) -> list[str]:
    """The corpus's languages that a user means by `en,fr` or a list, in the corpus's order; by default all."""
    chosen = set()
    for name in choice.split(",") if isinstance(choice, str) else choice or available:
        tag = name if name in available else match_language(name, available)
        if tag is None:
            raise InputError(f"The corpus has no language {name!r}. It has {', '.join(available)}.")
        chosen.add(tag)
    return [lang for lang in available if lang in chosen]


@cache
def _codes_by_name() -> dict[str, str]:
    """The English names of the languages that have a two-letter code."""
    from langcodes.registry_parser import parse_registry

    codes = {"greek": "el", "farsi": "fa", "mandarin": "zh"}
    for entry in parse_registry():  # type: ignore[no-untyped-call]
        if entry.get("Type") == "language" and len(entry["Subtag"]) == 2:
            for name in entry["Description"]:
                codes.setdefault(name.partition(" (")[0].lower(), entry["Subtag"])
    return codes
