"""The language that a file's name announces."""

import re

from icadb.common.languages import find_language_tag

# ISO 639 has some 8,000 three-letter codes, so many ordinary abbreviations are languages too.
_NOT_LANGUAGES = re.compile(
    "all|and|bak|big|bin|bpe|csv|dat|dev|doc|for|hyp|ids|idx|key|log|map|md|new|num|ods|old|org|out|pdf|png|"
    "raw|ref|row|seg|set|sh|src|sub|sys|tab|tag|ted|tgt|the|tmp|tmx|tok|trg|trn|tst|tsv|txt|url|val|web|wmt|"
    "xls|xml|yml|zip"
)
_ENGLISH_WORDS = {"an", "as", "cat", "may", "my", "or", "per", "run", "to"}


def language_of_label(label: str) -> str | None:
    """The language that all of `label` spells, unless it is more likely something else."""
    first, _, second = label.replace("_", "-").partition("-")
    if _NOT_LANGUAGES.fullmatch(label.lower()) or _NOT_LANGUAGES.fullmatch(first.lower()):
        return None
    is_pair = second.islower() and second != first and find_language_tag(second)  # en-de, but not en-DE
    return None if is_pair and second not in ("br", "tw") else find_language_tag(label)


def language_of_file(name: str) -> str | None:
    """As in `en.txt`, `corpus.DE`, `train.de-en.en`, `eng_Latn.dev` or `en_pud-ud-test.conllu`."""
    labels = [tag for label in name.split(".") if (tag := language_of_label(label))]
    if common := [tag for tag in labels if _is_common(tag)]:
        return common[-1]
    if labels:
        return labels[-1]

    found = set()
    for label in name.split("."):
        words = re.split(r"[\W_]+", label)
        while words:
            word = words.pop(0)
            if words and (tag := language_of_label(f"{word}-{words[0]}")):
                found.add(tag)
                words.pop(0)
            elif word.lower() not in _ENGLISH_WORDS and (tag := language_of_label(word)) and _is_common(tag):
                found.add(tag)
    return found.pop() if len(found) == 1 else None


def _is_common(tag: str) -> bool:
    return len(tag.partition("-")[0]) == 2
