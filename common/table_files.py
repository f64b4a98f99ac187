"""Text files and tables as people save them, read as strings: `NA`, `null` and `007` stay text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, NamedTuple

from icadb.common.errors import InputError
from icadb.common.progress import note

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_LINE_CHARS = 10_000_000

_CHUNK_BYTES = 1 << 20
_DELIMITERS = "\t,;|"
_MAX_ROWS_ABOVE_HEADER = 30
_TSV_CELL = r'(?:"(?:[^"]++|"")*+"|[^"\t\n]*+)'
_QUOTED_TSV = re.compile(rf"(?:{_TSV_CELL}[\t\n])*+{_TSV_CELL}")

IsHeader = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet numbers it
    cells: list[str]


class Table(NamedTuple):
    """Cells are stripped, every row is as wide as the header, and empty rows are kept. Rows can be read once."""

    header: list[str]
    rows: Iterable[Row]


def text_chunks(stream: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """A file's text, with LF for CR if that is what ends its lines. A byte-order mark beats `encoding`."""
    import webencodings

    line, line_end = 1, None
    try:
        blocks = iter(lambda: stream.read(_CHUNK_BYTES), b"")
        for text in webencodings.iter_decode(blocks, encoding or "utf-8", errors="strict")[0]:
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise InputError(
                    f"{name}, line {line}: a NUL character, so this is not plain text. If it is UTF-16 without "
                    "a byte-order mark, add --encoding utf-16le or utf-16be."
                )
            line_end = line_end or ("\r" if "\r" in text and "\n" not in text else "\n")
            line += text.count(line_end)
            yield text.replace(line_end, "\n")
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Use a name such as shift_jis or utf-16le.") from None
    except UnicodeDecodeError as error:
        line += len((error.object[: error.start] + b".").splitlines()) - 1
        raise InputError(
            f"{name}, line {line}: not valid {encoding or 'UTF-8'}. Save the file as UTF-8, or name its "
            "encoding with --encoding (such as shift_jis, windows-1251 or windows-1252)."
        ) from None


def text_lines(stream: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """The lines that `wc -l` counts. Breaking at a stray CR, a form feed or U+2028 would shift one language."""
    rest = ""
    for text in text_chunks(stream, name, encoding):
        *lines, rest = (rest + text).split("\n")
        yield from (line.rstrip("\r").replace("\r", " ") for line in lines)
        if len(rest) > MAX_LINE_CHARS:
            raise InputError(f"{name} has a line of over {MAX_LINE_CHARS:,} characters. Give a sentence to a line.")
    if rest:
        yield rest.replace("\r", " ")


def read_table(
    data: bytes | IO[bytes],
    name: str,
    is_header: IsHeader,
    encoding: str | None = None,
    n_lines_to_judge: int | None = None,
    default_header: Sequence[str] | None = None,
) -> Table | None:
    """The table in a CSV, TSV or workbook file. If `is_header` accepts none of its first rows, it is None,
    or tab-separated under `default_header`. The first `n_lines_to_judge` show whether a TSV file is quoted."""
    stream = io.BytesIO(data) if isinstance(data, bytes) else data
    if PurePath(name).suffix.lower() in WORKBOOK_SUFFIXES:
        return _read_workbook(stream.read(), name, is_header)
    lines = text_lines(stream, name, encoding)
    first = list(islice(lines, n_lines_to_judge))

    def header_width(delimiter: str) -> int:
        rows = [[cell.strip().strip('"') for cell in line.split(delimiter)] for line in first[:_MAX_ROWS_ABOVE_HEADER]]
        index = _find_header(rows, is_header)
        return 0 if index is None else len(rows[index])

    # A table of one column ties, and is split at tabs so that commas in its sentences do no harm.
    delimiter = max(_DELIMITERS, key=header_width)
    if delimiter == "\t" and not _is_quoted_tsv("\n".join(first), name, len(first) == n_lines_to_judge):
        rows = (Row(line, _stripped(text.split("\t"))) for line, text in enumerate(chain(first, lines), 1))
        return _table(rows, name, is_header, default_header)
    return _table(_quoted_rows(chain(first, lines), delimiter, name), name, is_header, default_header)


def _quoted_rows(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Row]:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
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


def _is_quoted_tsv(text: str, name: str, is_cut_short: bool) -> bool:
    """Spreadsheets quote the cells of a TSV file as in CSV. Scripts do not: their quotation marks are text."""
    if '"' not in text or not _QUOTED_TSV.fullmatch(text + '"' * (is_cut_short and text.count('"') % 2)):
        return False
    # A quotation that opens in one row and closes in a later one only looks like a quoted cell.
    is_one_tsv_column = "\t" not in text and ".csv" not in name.lower()
    return not any("\n" in cell and ("\t" in cell or is_one_tsv_column) for cell in text.split('"')[1::2])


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


def _table(rows: Iterator[Row], name: str, is_header: IsHeader, default: Sequence[str] | None = None) -> Table | None:
    top = list(islice(rows, _MAX_ROWS_ABOVE_HEADER))
    index = _find_header([row.cells for row in top], is_header)
    if index is not None:
        return Table(top[index].cells, _body(chain(top[index + 1 :], rows), top[index].cells, name))
    if not default or len(default) != next((len(row.cells) for row in top if row.cells), 0):
        return None
    note(f"{name} names no columns, so they are taken as {' and '.join(default)}, starting from line 1.")
    return Table(list(default), _body(chain(top, rows), list(default), name))


def _body(rows: Iterable[Row], header: list[str], name: str) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) > len(header):
            raise InputError(
                f"{name}, line {line}: {len(cells)} cells under a header of {len(header)}. Name every "
                "column, and put quotation marks around a cell that holds the separator."
            )
        if cells != header or len(header) == 1:  # files that were joined repeat their header
            yield Row(line, cells + [""] * (len(header) - len(cells)))
