"""What every format is read into, before the languages are chosen and aligned."""

from collections.abc import Callable
from typing import NamedTuple

from icadb.common.errors import InputError
from icadb.common.text import Word


class Line(NamedTuple):
    text: str  # empty where a translation is missing
    source_line: int  # where to look in the file, for messages
    words: tuple[Word, ...] | None = None


class Part(NamedTuple):
    """One language's lines in one file. They are read only if the language is wanted."""

    lang: str
    origin: str
    read: Callable[[], list[Line]]


class NoLanguageError(InputError):
    """Nothing names a file's language: an error for a file on its own, a note for one in a folder."""


def clean(text: str) -> str:
    """A sentence on one line, without the padding and stray byte-order marks that vary between formats."""
    return text.replace("\r\n", " ").replace("\n", " ").replace("\r", " ").lstrip("\ufeff").strip()
