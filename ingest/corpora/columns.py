"""A table's sentences: `lang` and `text` columns, or a column for each language."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from itertools import count, takewhile

from icadb.common.errors import InputError
from icadb.common.languages import find_language_tag
from icadb.common.progress import note
from icadb.common.table_files import Row, Table
from icadb.ingest.corpora.lines import LanguageLines, Line, NoLanguageError, clean
from icadb.ingest.corpora.names import language_of_label

# Column names without case or punctuation, the likeliest first. The ISO ones and varieties are FLORES+'s.
_TEXT = ("text", "sentence", "sentences")
_LANG = ("lang", "language", "langcode", "languagecode", "locale", "iso6393")
_SCRIPT = ("iso15924",)
_VARIETY = ("variant", "glottocode")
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
    return _key(name) in (*_TEXT, *_LANG, *_SCRIPT, *_VARIETY, *_ID, "translation") or _language(name) is not None


def table_languages(table: Table | None, origin: str, lang: str | None, limit: int | None) -> list[LanguageLines]:
    """`lang` is the language of a `text` column that has no `lang` column beside it."""
    by_lang = _lines_by_language(table, origin, lang, limit or sys.maxsize) if table else {}
    if not by_lang:
        raise (InputError if lang else NoLanguageError)(
            f"Found no sentences in {origin}. It needs rows under the columns lang and text, or a column "
            "for each language (en, de, ...), or a text column and a language given as LANG=FILE."
        )
    return [LanguageLines(tag, origin, lines.copy) for tag, lines in by_lang.items()]


def _lines_by_language(table: Table, origin: str, lang: str | None, limit: int) -> dict[str, list[Line]]:
    keys = [_key(name) for name in table.header]
    if twice := [key for key in (*_TEXT, *_LANG) if keys.count(key) > 1]:
        raise InputError(f"{origin} has two columns named {twice[0]}. Rename or remove one.")

    text, lang_column = _find(table.header, _TEXT), _find(table.header, _LANG)
    if text is not None and lang_column is not None:
        return _long_form(table, text, lang_column, origin, limit)
    n_filled = count(1)
    table = Table(table.header, list(takewhile(lambda row: not any(row.cells) or next(n_filled) <= limit, table.rows)))
    columns = _language_columns(table, origin)
    if text is not None and _is_prose(table, text) and columns:
        both = f"a column {table.header[text]!r} and columns for {', '.join(columns)}"
        raise InputError(f"{origin} has both {both}. Name each column of sentences after its language.")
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


def _long_form(table: Table, text: int, lang_column: int, origin: str, limit: int) -> dict[str, list[Line]]:
    """The whole table is gone through, since a language may start anywhere, but few of its rows are held."""
    script, ids = _find(table.header, _SCRIPT), _find(table.header, _ID)
    varieties = [column for name in _VARIETY if script is not None and (column := _find(table.header, [name]))]
    rows: dict[str, list[Row]] = {}
    first_ids: set[str] = set()
    for row in (row for row in table.rows if any(row.cells)):
        spelling = row.cells[lang_column] + ("" if script is None else f"_{row.cells[script]}")
        if variety := next((_key(row.cells[column]) for column in varieties if row.cells[column]), None):
            spelling += f"-x-{variety[:8]}"
        tag = find_language_tag(spelling)
        if tag is None or spelling == "NA":  # R's missing value, far more often than Nauruan
            cell = f"{spelling[:40]!r} in the column {table.header[lang_column]!r}"
            raise InputError(f"{origin}, line {row.line}: {cell} is not a language. Give a code such as en or deu.")
        if ids is not None and len(first_ids) < limit:
            first_ids.add(row.cells[ids])
        n_held = len(rows.setdefault(tag, []))
        if n_held < limit or (ids is not None and row.cells[ids] in first_ids and n_held < 2 * limit):
            rows[tag].append(row)
    if ids is None or not _are_sentence_ids(rows, ids, origin):
        return {tag: [_line(row, text) for row in rows[tag]] for tag in rows}
    by_id = {tag: {row.cells[ids]: _line(row, text) for row in rows[tag]} for tag in rows}
    order = [key for key in dict.fromkeys(key for lines in by_id.values() for key in lines) if key in first_ids]
    if all(key.isdecimal() for key in order):
        order.sort(key=lambda key: key.zfill(30))
    return {tag: [lines.get(key, Line("", 0)) for key in order] for tag, lines in by_id.items()}


def _are_sentence_ids(rows: dict[str, list[Row]], ids: int, origin: str) -> bool:
    """Whether rows are to be lined up by their ids. They are not if the ids are of documents or count the rows."""
    keys = [[row.cells[ids] for row in rows[tag]] for tag in rows]
    n_rows, n_distinct = sum(map(len, keys)), sum(len(set(one)) for one in keys)
    is_in_step = n_distinct < n_rows and all(one == keys[0] for one in keys)
    if is_in_step or 2 * n_distinct < n_rows or 1.25 * len(set().union(*keys)) > n_distinct:
        return False
    lines: dict[tuple[str, str], int] = {}
    for tag in rows:
        for row in rows[tag]:
            if (earlier := lines.setdefault((tag, row.cells[ids]), row.line)) != row.line:
                raise InputError(
                    f"{origin}, line {row.line}: {tag} has the id {row.cells[ids]!r} in line {earlier} too, so its "
                    "translations are unclear. Correct one, or rename the column if it does not pair sentences."
                )
    return True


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
