"""The SQL of the sql folder. A chart runs the very text that it shows, so values are written into it.

A statement that is shown must not open with a comment: `icadb sql` would read the dashes as an option.
"""

from collections.abc import Iterable
from pathlib import Path
from string import Template

import polars as pl

from icadb.common.layers import Layers, choose_layers
from icadb.warehouse import Location, open_warehouse


def statement(name: str, **values: int | Iterable[int] | Iterable[str]) -> str:
    """A `$name` that is given no value stays, for the page to fill in."""
    text = (Path(__file__).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")
    return Template(text.strip()).safe_substitute({key: _literals(value) for key, value in values.items()})


def fitted(warehouse: Location, layers: Layers) -> list[int]:
    return choose_layers(layers, open_warehouse(warehouse).require_fitted(), "the warehouse has fitted")


def run_on_layers(name: str, warehouse: Location, layers: Layers) -> tuple[pl.DataFrame, str]:
    """The rows of a statement that takes `$layers`, and its text."""
    store = open_warehouse(warehouse)
    sql = statement(name, layers=fitted(store, layers))
    return store.sql(sql), sql


def _literals(values: int | Iterable[int] | Iterable[str]) -> str:
    listed = values if isinstance(values, Iterable) else [values]
    return ", ".join("'" + item.replace("'", "''") + "'" if isinstance(item, str) else f"{item:d}" for item in listed)
