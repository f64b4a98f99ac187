"""Finds the corpus word that a user means, by the rule of the page's search."""

import unicodedata

from icadb.common.errors import InputError
from icadb.common.progress import note
from icadb.common.spelling import search_key
from icadb.warehouse import Warehouse


def nearest_word(store: Warehouse, term: str, lang: str | None) -> str:
    """A word with the term's key; failing that, the longest that lies within it and covers half, as 日曜 in 日曜日."""
    key = search_key(term)
    # Only in scripts without letter case can a user not know where icadb parts the words.
    shortest = len(key) / 2 if any(unicodedata.category(letter) == "Lo" for letter in key) else len(key)
    written = store.sql("SELECT DISTINCT word FROM words WHERE lang = coalesce($lang, lang) ORDER BY word", lang=lang)
    within = {part: word for word in written["word"] if (part := search_key(word)) in key and len(part) >= shortest}
    if not within:
        where = f"the corpus's {lang} text" if lang else "the corpus"
        raise InputError(f"The word {term!r} is not in {where}. `icadb explain` scores new text.")
    best = min(within, key=lambda part: (-len(part), key.index(part)))
    if best != key:
        note(f"No word is {term!r}; showing {within[best]!r}.")
    return str(within[best])
