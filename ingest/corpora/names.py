"""The language that a file's name announces."""

import re
from collections.abc import Iterator

from icadb.common.languages import find_language_tag

# ISO 639 has some 8,000 three-letter codes, so many ordinary abbreviations are languages too.
_NOT_LANGUAGES = re.compile(
    "all|and|bak|big|bin|bpe|csv|dat|dev|doc|for|hyp|ids|idx|key|log|map|md|new|num|ods|old|org|out|pdf|png|pud|raw|"
    "ref|row|seg|set|src|sub|sys|tab|tag|ted|tgt|the|tmp|tmx|tok|trg|trn|tst|tsv|txt|url|val|web|wmt|xls|xml|yml|zip"
)
_ENGLISH_WORDS = {"an", "as", "cat", "may", "my", "or", "per", "run", "to"}
_PAPERWORK = re.compile(
    r"(read_?me|licen[cs]e|copying|notice|citation|change(s|log)|contributing|authors)(?![a-z]).*"
    r"|.*\.(md|rst|html|pdf|py|sh|ya?ml|toml|ini|db|bak|orig)",
    re.IGNORECASE,
)
_TWO_CODES = re.compile(r"(?<![a-z])(?=([a-z]{2,3})([-_])([a-z]{2,3})(?![a-z]))", re.IGNORECASE)
# `en-de` names a direction of translation; `en-DE`, `de-de` and `pt-br` name a region.
_DIRECTION = re.compile(r"([a-z]{2,3})[-_](?!\1$|br$|tw$)([a-z]{2,3})")


def is_paperwork(name: str) -> bool:
    """A README, licence, script or backup. `train.en-sh.sh` is Serbo-Croatian."""
    return bool(_PAPERWORK.fullmatch(name)) and not _side_of_pair(name)


def language_of_label(label: str) -> str | None:
    """The language that all of `label` spells, unless it is more likely something else."""
    from langcodes.data_dicts import LIKELY_SUBTAGS, MACROLANGUAGES

    is_direction = (codes := _DIRECTION.fullmatch(label)) and all(map(find_language_tag, codes.groups()))
    has_script = re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", label)  # bak_Cyrl is no backup
    if is_direction or (_NOT_LANGUAGES.fullmatch(re.split("[-_]", label.lower())[0]) and not has_script):
        return None
    tag = find_language_tag(label)
    is_obscure = tag and len(tag) == 3 and tag not in LIKELY_SUBTAGS and tag not in MACROLANGUAGES
    return None if is_obscure and len(label) == 3 else tag


def language_of_file(name: str) -> str | None:
    """As in `en.txt`, `corpus.DE`, `train.de-en.en` or `en_pud-ud-test.conllu`; None if two could be meant."""
    if side := _side_of_pair(name):
        return find_language_tag(side)
    labels = re.sub(r"\.sh$|_\w+-ud-\w+", "", name).split(".")  # neither a script nor a treebank's name is a language
    whole = [tag for label in labels if (tag := language_of_label(label))]
    if whole and _is_common(whole[-1]):
        return whole[-1]
    inside = {tag for label in labels if not language_pair(label) for tag in _languages_inside(label)}
    return found.pop() if len(found := inside | set(whole)) == 1 else None


def language_pair(name: str) -> tuple[str, str] | None:
    """Two codes side by side, as in `news.de-en.tsv`. A rare code counts beside a hyphen, but not in `law_de`."""
    for first, joint, second in _TWO_CODES.findall(name):
        is_language = find_language_tag if joint == "-" else language_of_label
        are_codes = all(is_language(code) and not _NOT_LANGUAGES.fullmatch(code.lower()) for code in (first, second))
        if are_codes and first.lower() not in _ENGLISH_WORDS and not language_of_label(f"{first}-{second}"):
            return first, second
    return None


def _side_of_pair(name: str) -> str | None:
    return next((label for label in reversed(name.split(".")) if label in (language_pair(name) or ())), None)


def _languages_inside(label: str) -> Iterator[str]:
    words = re.split(r"[\W_]+", label)
    while words:
        word = words.pop(0)
        if words and (tag := language_of_label(f"{word}-{words[0]}")):
            words.pop(0)
            yield tag
        elif word.lower() not in _ENGLISH_WORDS and (tag := language_of_label(word)) and _is_common(tag):
            yield tag


def _is_common(tag: str) -> bool:
    return len(tag.partition("-")[0]) == 2
