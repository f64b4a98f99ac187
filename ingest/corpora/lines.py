"""What every format is read into, before the languages are chosen and aligned."""

import html
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from icadb.common.errors import InputError
from icadb.common.text import Word

_MOSES_ESCAPE = re.compile("&(amp|apos|quot|lt|gt|#91|#93|#124);")


class Line(NamedTuple):
    text: str  # empty where a translation is missing
    source_line: int  # where to look in the file, for messages
    words: tuple[Word, ...] | None = None


class LanguageLines(NamedTuple):
    """One language's lines in one file. They are read only if the language is wanted."""

    lang: str
    origin: str
    read: Callable[[], Iterable[Line]]


class ReadOptions(NamedTuple):
    encoding: str | None
    limit: int | None  # the most lines that are needed of one language in one file


class NoLanguageError(InputError):
    """A file is not known to hold text in a language: an error for one on its own, a note for one in a folder."""


def clean(text: str) -> str:
    """A sentence on one line, without the padding and escapes that vary between formats."""
    text = _MOSES_ESCAPE.sub(lambda escape: html.unescape(escape[0]), re.sub(r"\r\n?|\n", " ", text))
    return text.lstrip("\ufeff").strip()
