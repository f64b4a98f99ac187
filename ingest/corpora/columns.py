"""A table's sentences: `lang` and `text` columns, or a column for each language."""

import re
from collections.abc import Sequence
from functools import lru_cache

from icadb.common.errors import InputError
from icadb.common.languages import find_language_tag
from icadb.common.progress import note
from icadb.common.table_files import Row, Table
from icadb.ingest.corpora.names import language_of_label
from icadb.ingest.corpora.parts import Line, NoLanguageError, Part, clean

# Column names without case or punctuation, the likeliest first. The ISO ones are those of FLORES+.
_TEXT = ("text", "sentence", "sentences")
_LANG = ("lang", "language", "langcode", "languagecode", "locale", "iso6393")
_SCRIPT = ("iso15924",)
_ID = ("line", "id", "sentid", "sentenceid")
_ALSO_NOT_LANGUAGES = ("id", "no", "nr", "to", "ts", "cat")
_AFFIX = re.compile(r"^(text|sentence|translation)[\W_]+|[\W_]+(text|sentence|translation)$", re.IGNORECASE)


def is_header(cells: Sequence[str]) -> bool:
    """A title may name a language in passing, so one known name among others is not enough."""
    filled = [cell for cell in cells if cell]
    languages = [cell for cell in filled if _language(cell) and _key(cell) not in _ALSO_NOT_LANGUAGES]
    known = [cell for cell in filled if is_useful_column(cell)]
    is_wide = bool(languages) and len(known) >= min(2, len(filled)) and _find(cells, _LANG) is None
    return is_wide or _find(cells, _TEXT) is not None


@lru_cache(maxsize=1024)
def is_useful_column(name: str) -> bool:
    return _key(name) in (*_TEXT, *_LANG, *_SCRIPT, *_ID, "translation") or _language(name) is not None


def table_parts(table: Table | None, origin: str, lang: str | None) -> list[Part]:
    """`lang` is the language of a `text` column that has no `lang` column beside it."""
    by_lang = _lines_by_language(table, origin, lang) if table else {}
    if not by_lang:
        raise (InputError if lang else NoLanguageError)(
            f"Found no sentences in {origin}. It needs rows under the columns lang and text, or a column "
            "for each language (en, de, ...), or a text column and a language given as LANG=FILE."
        )
    return [Part(tag, origin, lines.copy) for tag, lines in by_lang.items()]


def _lines_by_language(table: Table, origin: str, lang: str | None) -> dict[str, list[Line]]:
    keys = [_key(name) for name in table.header]
    if twice := [key for key in (*_TEXT, *_LANG) if keys.count(key) > 1]:
        raise InputError(f"{origin} has two columns named {twice[0]}. Rename or remove one.")

    text, lang_column = _find(table.header, _TEXT), _find(table.header, _LANG)
    if text is not None and lang_column is not None:
        return _long_form(table, text, lang_column, origin)
    columns = _language_columns(table, origin)
    if text is not None and _is_prose(table, text) and columns:
        raise InputError(
            f"{origin} has both a column {table.header[text]!r} and columns for {', '.join(columns)}. "
            "Name each column of sentences after its language."
        )
    if text is not None and lang and not columns:
        columns = {lang: text}
    # Among several languages an empty row is spacing. With one, it may be a missing translation.
    rows = [row for row in table.rows if len(columns) == 1 or any(row.cells)]
    return {tag: [_line(row, column) for row in rows] for tag, column in columns.items()}


def _language_columns(table: Table, origin: str) -> dict[str, int]:
    columns: dict[str, int] = {}
    ignored = []
    for column, name in enumerate(table.header):
        tag = _language(name)
        if tag is None or not _holds_language(table, column, tag):
            ignored += [name] if name and _key(name) not in (*_TEXT, *_ID) else []
        elif columns.setdefault(tag, column) != column:
            first = table.header[columns[tag]]
            raise InputError(f"{origin}: the columns {first!r} and {name!r} are both {tag}. Remove one.")
    if columns and ignored:
        note(f"Skipping the columns of {origin} that are not languages: {', '.join(ignored)}.")
    return columns


def _long_form(table: Table, text: int, lang_column: int, origin: str) -> dict[str, list[Line]]:
    script = _find(table.header, _SCRIPT)
    rows: dict[str, list[Row]] = {}
    for row in table.rows:
        if not any(row.cells):
            continue
        spelling = row.cells[lang_column] + ("" if script is None else f"_{row.cells[script]}")
        tag = find_language_tag(spelling)
        if tag is None or spelling == "NA":  # R's missing value, far more often than Nauruan
            raise InputError(
                f"{origin}, line {row.line}: {spelling[:40]!r} in the column {table.header[lang_column]!r} "
                "is not a language. Give every row a code, such as en, deu or jpn_Jpan."
            )
        rows.setdefault(tag, []).append(row)
    ids = _find(table.header, _ID)
    aligned = None if ids is None else _aligned_by_id(rows, ids, text)
    return aligned or {tag: [_line(row, text) for row in rows[tag]] for tag in rows}


def _aligned_by_id(rows: dict[str, list[Row]], ids: int, text: int) -> dict[str, list[Line]] | None:
    """Line up the rows that share an id, unless the ids are of documents or merely count the rows."""
    by_id = {tag: {row.cells[ids]: _line(row, text) for row in rows[tag]} for tag in rows}
    order = list(dict.fromkeys(key for lines in by_id.values() for key in lines))
    n_rows = sum(map(len, rows.values()))
    if sum(map(len, by_id.values())) < n_rows or 1.25 * len(order) > n_rows:
        return None
    if all(key.isdecimal() for key in order):
        order.sort(key=lambda key: key.zfill(30))
    missing = Line("", 0)
    return {tag: [lines.get(key, missing) for key in order] for tag, lines in by_id.items()}


def _line(row: Row, column: int) -> Line:
    return Line(clean(row.cells[column]), row.line)


def _holds_language(table: Table, column: int, tag: str) -> bool:
    """Tells an Indonesian column `id` from a column of identifiers, and Malay `ms` from milliseconds."""
    key = _key(table.header[column])
    if key in _ALSO_NOT_LANGUAGES or (key == tag and len(key) == 3):
        return _is_prose(table, column)
    cells = "".join(row.cells[column] for row in table.rows)
    return not cells or any(map(str.isalpha, cells))


def _is_prose(table: Table, column: int) -> bool:
    cells = [row.cells[column] for row in table.rows if row.cells[column]]
    prose = sum(not cell[-1].isdigit() and (" " in cell or not cell.isascii()) for cell in cells)
    return 2 * prose > len(cells)


def _language(name: str) -> str | None:
    """The language of a column such as `de`, `German`, `text_de`, `German (de)` or `German (CH)`."""
    if len(name) > 60:  # a sentence, in a row that is not the header
        return None
    label, _, bracketed = _AFFIX.sub("", name).removesuffix(")").partition(" (")
    tag = language_of_label(label)
    if tag and bracketed and find_language_tag(bracketed) != tag:
        return find_language_tag(f"{tag}-{bracketed}") or tag
    return tag


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _find(header: Sequence[str], names: Sequence[str]) -> int | None:
    keys = [_key(cell) for cell in header]
    return next((keys.index(name) for name in names if name in keys), None)
