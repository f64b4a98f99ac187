"""Text files and tables as people save them, read as strings: `NA`, `null` and `007` stay text."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import PurePath
from typing import NamedTuple

from icadb.common.errors import InputError
from icadb.common.progress import note

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_DELIMITERS = "\t,;|"
_MAX_ROWS_ABOVE_HEADER = 30
_TSV_CELL = r'(?:"(?:[^"]++|"")*+"|[^"\t\n]*+)'
_QUOTED_TSV = re.compile(rf"(?:{_TSV_CELL}[\t\n])*+{_TSV_CELL}")

IsHeader = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[str]


class Table(NamedTuple):
    """Cells are stripped, every row is as wide as the header, and empty rows are kept."""

    header: list[str]
    rows: list[Row]


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of a file, with every line ending in a bare line feed. A byte-order mark beats `encoding`."""
    import webencodings

    try:
        text: str = webencodings.decode(data, encoding or "utf-8", errors="strict")[0]
    except LookupError:
        raise InputError(
            f"Unknown encoding {encoding!r}. Use a name such as shift_jis, windows-1251 or utf-16le."
        ) from None
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        raise InputError(
            f"{name}, line {line}: not valid {encoding or 'UTF-8'}. Save the file as UTF-8, or name its "
            "encoding with --encoding (such as shift_jis, windows-1251 or windows-1252)."
        ) from None
    text = re.sub(r"\r{0,2}\n|\r", "\n", text)  # Python's csv module can write CR CR LF on Windows
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{name}, line {line}: a NUL character, so this is not plain text. If it is UTF-16 without "
            "a byte-order mark, add --encoding utf-16le or utf-16be."
        )
    return text


def read_table(data: bytes, name: str, is_header: IsHeader, encoding: str | None = None) -> Table | None:
    """The table in a CSV, TSV or workbook file, or None if `is_header` accepts none of its first rows."""
    if PurePath(name).suffix.lower() in WORKBOOK_SUFFIXES:
        return _read_workbook(data, name, is_header)
    text = decode(data, name, encoding)

    lines = text.split("\n", _MAX_ROWS_ABOVE_HEADER)[:_MAX_ROWS_ABOVE_HEADER]

    def header_width(delimiter: str) -> int:
        rows = [[cell.strip().strip('"') for cell in line.split(delimiter)] for line in lines]
        index = _find_header(rows, is_header)
        return 0 if index is None else len(rows[index])

    # A table of one column ties, and is split at tabs so that commas in its sentences do no harm.
    delimiter = max(_DELIMITERS, key=header_width)
    return _table(_split_rows(text, delimiter, name), name, is_header) if header_width(delimiter) else None


def _split_rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    # Spreadsheets quote the cells of a TSV file as in CSV. Scripts do not: their quotation marks are text.
    if delimiter == "\t" and not _is_quoted_tsv(text):
        for line, content in enumerate(text.removesuffix("\n").split("\n"), 1):
            yield Row(line, _stripped(content.split("\t")))
        return
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, _stripped(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: cannot read this row ({error}). A cell that starts with a quotation "
            "mark must end with one, and the marks inside it must be doubled."
        ) from None


def _is_quoted_tsv(text: str) -> bool:
    if not _QUOTED_TSV.fullmatch(text):
        return False
    # A quotation that opens in one row and closes in a later one only looks like a quoted cell.
    return not any("\t" in cell and "\n" in cell for cell in text.split('"')[1::2])


def _read_workbook(data: bytes, name: str, is_header: IsHeader) -> Table | None:
    import fastexcel

    tables = {}
    try:
        workbook = fastexcel.read_excel(data)
        for sheet_name in workbook.sheet_names:
            sheet = workbook.load_sheet(sheet_name, header_row=None, skip_rows=0, dtypes="string")
            rows = (Row(n, _stripped(cells)) for n, cells in enumerate(sheet.to_polars().iter_rows(), 1))
            if sheet.visible == "visible" and (table := _table(rows, name, is_header)):
                tables[sheet_name] = table
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name} is not a readable workbook ({cause}). Save it again as xlsx.") from None
    if len(tables) > 1:
        first, *others = tables
        note(f"{name}: reading the sheet {first!r}, and not {', '.join(map(repr, others))}.")
    return next(iter(tables.values()), None)


def _stripped(cells: Sequence[str | None]) -> list[str]:
    """The cells without the space around each, and without the empty ones at the end."""
    stripped = [(cell or "").strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def _find_header(rows: Sequence[list[str]], is_header: IsHeader) -> int | None:
    """The first row that may be the header. A row of one cell is a title if there is a wider choice."""
    accepted = [index for index, cells in enumerate(rows) if is_header(cells)]
    return min(accepted, key=lambda index: sum(map(bool, rows[index])) < 2, default=None)


def _table(rows: Iterator[Row], name: str, is_header: IsHeader) -> Table | None:
    top = list(islice(rows, _MAX_ROWS_ABOVE_HEADER))
    index = _find_header([row.cells for row in top], is_header)
    if index is None:
        return None
    header, body = top[index].cells, []
    for line, cells in chain(top[index + 1 :], rows):
        if len(cells) > len(header):
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells under a header of {len(header)}. Name every "
                "column, and put quotation marks around a cell that holds the separator."
            )
        if cells != header or len(header) == 1:  # files that were joined repeat their header
            body.append(Row(line, cells + [""] * (len(header) - len(cells))))
    return Table(header, body)
