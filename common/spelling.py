"""When two written words count as one."""

import unicodedata


def spelling_of(word: str) -> str:
    return unicodedata.normalize("NFC", word.casefold())
