"""How a value reads in a table that is meant for people: in the terminal, in LaTeX or in Markdown."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from icadb.common.stability import UNSTABLE_BELOW

UNSTABLE_NOTE = f"Unstable axis (stability below {UNSTABLE_BELOW})"

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_LIST_ITEMS_SHOWN = 6


def as_text(value: Any) -> str:
    """Short, on one line, and with no control character."""
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2e}"
    if isinstance(value, list) and len(value) > _LIST_ITEMS_SHOWN:
        return f"[{', '.join(map(as_text, value[:_LIST_ITEMS_SHOWN]))}, ... {len(value)} in all]"
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(value))


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def numeric_columns(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> list[bool]:
    return [any(is_number(row[place]) for row in rows) for place in range(len(columns))]


def unstable_cells(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> set[tuple[int, int]]:
    """The row and column of each unstable axis: `axis` is judged by `stability`, `axis_a` by `stability_a`."""
    cells = set()
    for place, name in enumerate(columns):
        if name.startswith("axis") and (judge := name.replace("axis", "stability", 1)) in columns:
            stabilities = enumerate(row[columns.index(judge)] for row in rows)
            cells |= {(row, place) for row, value in stabilities if is_number(value) and value < UNSTABLE_BELOW}
    return cells
