"""The language that a file's name announces."""

import re
from collections.abc import Iterator

from icadb.common.languages import find_language_tag

# ISO 639 has some 8,000 three-letter codes, so many ordinary abbreviations are languages too.
_NOT_LANGUAGES = re.compile(
    "all|and|bak|big|bin|bpe|csv|dat|dev|doc|for|hyp|ids|idx|key|log|map|md|new|num|ods|old|org|out|pdf|png|"
    "raw|ref|row|seg|set|sh|src|sub|sys|tab|tag|ted|tgt|the|tmp|tmx|tok|pud|trg|trn|tst|tsv|txt|url|val|web|wmt|"
    "xls|xml|yml|zip"
)
_ENGLISH_WORDS = {"an", "as", "cat", "may", "my", "or", "per", "run", "to"}


def language_of_label(label: str) -> str | None:
    """The language that all of `label` spells, unless it is more likely something else."""
    from langcodes.data_dicts import LIKELY_SUBTAGS, MACROLANGUAGES

    if _NOT_LANGUAGES.fullmatch(re.split("[-_]", label.lower())[0]) or _is_language_pair(label):
        return None
    tag = find_language_tag(label)
    is_obscure = tag and len(tag) == 3 and tag not in LIKELY_SUBTAGS and tag not in MACROLANGUAGES
    return None if is_obscure and len(label) == 3 else tag


def language_of_file(name: str) -> str | None:
    """As in `en.txt`, `corpus.DE`, `train.de-en.en`, `eng_Latn.dev` or `en_pud-ud-test.conllu`."""
    labels = name.split(".")
    whole = [tag for label in labels if (tag := language_of_label(label))]
    if common := [tag for tag in whole if _is_common(tag)]:
        return common[-1]
    inside = {tag for label in labels if not _is_language_pair(label) for tag in _languages_inside(label)}
    if inside:
        return inside.pop() if len(inside) == 1 else None
    return whole[-1] if whole else None


def _languages_inside(label: str) -> Iterator[str]:
    words = re.split(r"[\W_]+", label)
    while words:
        word = words.pop(0)
        if words and (tag := language_of_label(f"{word}-{words[0]}")):
            words.pop(0)
            yield tag
        elif word.lower() not in _ENGLISH_WORDS and (tag := language_of_label(word)) and _is_common(tag):
            yield tag


def _is_language_pair(label: str) -> bool:
    """`en-de` names a direction of translation; `en-DE`, `de-de` and `pt-br` name a region."""
    pair = re.fullmatch(r"([a-z]{2,3})[-_](?!\1$|br$|tw$)([a-z]{2,3})", label)
    return bool(pair and all(map(language_of_label, pair.groups())))


def _is_common(tag: str) -> bool:
    return len(tag.partition("-")[0]) == 2
