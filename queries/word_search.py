"""Finds the corpus word that a user means, by the rule of the page's search."""

import unicodedata

from icadb.common.errors import InputError
from icadb.common.progress import note
from icadb.common.spelling import search_key
from icadb.warehouse import Warehouse


def nearest_word(store: Warehouse, term: str, lang: str | None) -> str:
    """The longest word that lies within the term and covers half of it, as 日曜 does 日曜日."""
    key = search_key(term)
    written = store.sql("SELECT DISTINCT word FROM words WHERE lang = coalesce($lang, lang) ORDER BY word", lang=lang)
    within = {part: word for word in written["word"] if (part := search_key(word)) in key and 2 * len(part) >= len(key)}
    if not within:
        where = f"the corpus's {lang} text" if lang else "the corpus"
        raise InputError(f"The word {term!r} is not in {where}. `icadb explain` scores new text.")
    best = min(within, key=lambda part: (-len(part), key.index(part)))
    if best != key:
        if not any(map(_is_caseless_letter, key)):
            raise InputError(f"The word {term!r} is not in the corpus, but {within[best]!r} is.")
        note(f"No word is {term!r}; showing {within[best]!r}.")
    return str(within[best])


def _is_caseless_letter(character: str) -> bool:
    """Scripts without letter case include those whose word boundaries a user cannot know."""
    return unicodedata.category(character) == "Lo"
