"""When two written words count as one."""

import unicodedata

_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ′´`", "'"))


def spelling_of(word: str) -> str:
    return unicodedata.normalize("NFC", word.casefold())


def search_key(word: str) -> str:
    """Looser than `spelling_of`, for what a user types: any apostrophe, any width, and е for ё."""
    return unicodedata.normalize("NFKC", word.translate(_APOSTROPHES)).casefold().replace("ё", "е")
