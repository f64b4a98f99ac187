"""Names axes, and moves those names in and out of CSV files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from icadb.common.errors import InputError
from icadb.common.progress import note as print_note
from icadb.common.spelling import spelling_of
from icadb.queries.exporting import export, without_formula_guard
from icadb.queries.named import require_axis
from icadb.warehouse import Location, Warehouse, open_warehouse
from icadb.warehouse.labels import Label, store_labels

_REQUIRED_COLUMNS = {"layer", "axis", "label"}

WordLists = dict[int, dict[int, str]]  # by layer, then axis: the top words


def label(warehouse: Location, layer: int, axis: int, label: str, note: str | None = None) -> None:
    """Name an axis. An empty label removes its name; without `note`, an earlier note stays."""
    store = require_axis(warehouse, layer, axis)
    if note is None:
        notes = store.sql(f"SELECT note FROM labels WHERE layer = {layer:d} AND axis = {axis:d}")["note"]
        note = notes[0] if len(notes) else None
    store_labels(store, [Label(layer, axis, label.strip(), note or None, _word_lists(store)[layer][axis])])


def forget_label(warehouse: Location, label: str) -> None:
    """Remove the labels with this text that match no axis."""
    store = open_warehouse(warehouse)
    found = store.sql("SELECT label_id FROM labels WHERE axis IS NULL AND label = $label", label=label.strip())
    if found.is_empty():
        raise InputError(f"No label {label!r} is without an axis. To remove one that has an axis, give it empty text.")
    store_labels(store, [], remove=set(found["label_id"]))


def export_labels(warehouse: Location, out: str | os.PathLike[str] | IO[bytes]) -> None:
    """Write the labels as CSV, with the top words by which `import_labels` finds each axis again."""
    export(warehouse, "FROM label_list()", out, "csv")


def import_labels(warehouse: Location, file: str | os.PathLike[str], encoding: str | None = None) -> int:
    """Read a table with columns layer, axis, label and perhaps note and top_words; return how many it has."""
    from icadb.common.table_files import read_table

    store, path = open_warehouse(warehouse), Path(file)
    if not path.is_file():
        raise InputError(f"The label file {path} does not exist.")
    table = read_table(path.read_bytes(), path.name, lambda cells: set(_names(cells)) >= _REQUIRED_COLUMNS, encoding)
    if table is None:
        raise InputError(f"{path.name} needs a header with the columns layer, axis and label.")
    word_lists = _word_lists(store)
    found: list[Label] = []
    lines: dict[tuple[int, int | None], int] = {}
    for row in table.rows:
        cells = dict(zip(_names(table.header), (without_formula_guard(c.strip()) for c in row.cells), strict=False))
        if not cells.get("label"):
            continue
        try:
            new = _placed(cells, word_lists)
        except InputError as error:
            raise InputError(f"{path.name}, line {row.line}: {error}") from None
        if new.axis and (earlier := lines.setdefault((new.layer, new.axis), row.line)) != row.line:
            if not new.top_words:
                raise InputError(f"{path.name}: lines {earlier} and {row.line} label the same axis. Keep one.")
            new = new._replace(axis=None)
        found.append(new)
    store_labels(store, [new._replace(top_words=word_lists[new.layer][new.axis]) if new.axis else new for new in found])
    if unplaced := sum(new.axis is None for new in found):
        print_note(f"{unplaced} of the labels match no axis of this fit. They are kept, with a NULL axis.")
    return len(found)


def _names(header: Sequence[str]) -> list[str]:
    return [name.strip().lower().replace(" ", "_") for name in header]


def _word_lists(store: Warehouse) -> WordLists:
    lists: WordLists = {}
    for layer, axis, words in store.sql("FROM axis_word_lists()").iter_rows():
        lists.setdefault(layer, {})[axis] = words
    return lists


def _placed(cells: dict[str, str], word_lists: WordLists) -> Label:
    """An exported label goes to the axis that shares most of its words, because numbers change with a refit."""
    layer = _whole_number(cells, "layer")
    axis = _whole_number(cells, "axis") if cells.get("axis") else None
    candidates = word_lists.get(layer, {})
    if words := set(spelling_of(cells.get("top_words", "")).split()):
        shared = {number: len(words & set(spelling_of(text).split())) for number, text in candidates.items()}
        best = max(shared, key=lambda number: (shared[number], number == axis), default=0)
        axis = best if shared.get(best, 0) > len(words) / 2 else None
    elif axis not in candidates:
        raise InputError(f"the warehouse has no axis {axis} in layer {layer}.")
    return Label(layer, axis, cells["label"], cells.get("note") or None, cells.get("top_words"))


def _whole_number(cells: dict[str, str], column: str) -> int:
    digits = cells.get(column, "").removesuffix(".0")
    if not digits.isdecimal() or len(digits) > 4:
        raise InputError(f"the {column} must be a whole number, not {cells.get(column, '')!r}.")
    return int(digits)
