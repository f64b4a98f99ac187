"""CoNLL-U treebanks, whose own word boundaries and tags are kept."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from icadb.common.errors import InputError
from icadb.common.text import Word
from icadb.ingest.corpora.lines import Line

_TEXT_COMMENT = re.compile(r"#\s*text\s*=(.*)")
_TOKEN_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")

Block = list[tuple[int, str]]


class _Token(NamedTuple):
    """A word as it is written. French `du` is one token with two lemmas and two tags."""

    line: int
    form: str
    space_after: bool
    lemmas: list[str]
    tags: list[str]
    feats: list[str]


def parse_conllu(texts: Iterator[str], origin: str) -> Iterator[Line]:
    lines = enumerate((text.lstrip("\ufeff") for text in texts), 1)
    blocks = (list(block) for filled, block in groupby(lines, lambda line: bool(line[1].strip())) if filled)
    return (_sentence(block, tokens, origin) for block in blocks if (tokens := list(_tokens(block, origin))))


def _tokens(block: Block, origin: str) -> Iterator[_Token]:
    previous_id = covered_until = 0
    for number, line in block:
        if line.lstrip().startswith("#"):
            continue
        fields = [field.strip() for field in line.strip().split("\t")]
        token_id = _TOKEN_ID.fullmatch(fields[0])
        if len(fields) != 10 or not token_id or line.split("\t")[1] == "":
            raise InputError(
                f"{origin}, line {number}: not a CoNLL-U word line, which has a number, a word and eight "
                "more fields, separated by tabs."
            )
        if token_id[2] == ".":  # an elided word, which is not in the text
            continue
        if int(token_id[1]) != previous_id + 1:
            raise InputError(
                f"{origin}, line {number}: word {fields[0]} stands where word {previous_id + 1} should. "
                "Number a sentence's words from 1, with an empty line between sentences and none inside."
            )
        if int(token_id[1]) > covered_until:
            token = _Token(number, fields[1], "SpaceAfter=No" not in fields[9] or not fields[1], [], [], [])
            covered_until = int(token_id[3] or token_id[1])
            yield token
        if not token_id[2]:
            previous_id += 1
            token.lemmas.append(fields[2])
            token.tags.append(fields[3])
            token.feats.extend(feat for feat in fields[5].split("|") if "=" in feat)


def _sentence(block: Block, tokens: list[_Token], origin: str) -> Line:
    comment = next(filter(None, (_TEXT_COMMENT.match(line.strip()) for _, line in block)), None)
    text = (comment[1] if comment else "".join(t.form + " " * t.space_after for t in tokens)).strip()
    words, end = [], 0
    for token in (token for token in tokens if token.form):  # spaCy makes tokens of spaces
        start = end
        while text[start : start + 1].isspace():
            start += 1
        end = start + len(token.form)
        if text[start:end].split() != token.form.split():  # a no-break space may stand for a space
            raise InputError(
                f"{origin}, line {token.line}: the word {token.form!r} is not what comes next in the "
                "sentence's '# text' comment. Correct one of them, or delete the comment."
            )
        feats = "|".join(dict.fromkeys(token.feats)) or None
        words.append(Word(start, end, _joined(token.tags), _joined(token.lemmas), feats))
    if end < len(text):
        raise InputError(
            f"{origin}, line {tokens[-1].line}: the words stop before the end of the sentence's '# text' "
            "comment. Add the missing ones, or remove an empty line that cuts the sentence in two."
        )
    return Line(text, block[0][0], tuple(words))


def _joined(values: list[str]) -> str | None:
    return "+".join(values) if set(values) - {"_", ""} else None
