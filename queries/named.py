"""The named queries of the sql folder as functions that check their arguments."""

import polars as pl

from icadb.common.errors import InputError
from icadb.common.languages import choose_languages
from icadb.common.progress import note
from icadb.queries.word_search import nearest_word
from icadb.warehouse import Location, Warehouse, open_warehouse
from icadb.warehouse.manifest import TOP_WORDS


def sql(warehouse: Location, query: str, **parameters: object) -> pl.DataFrame:
    """Run any SQL; `$name` in it stands for the keyword argument of that name; a frame is a table of that name."""
    return open_warehouse(warehouse).sql(query, **parameters)


def axes(warehouse: Location) -> pl.DataFrame:
    """Every axis with its measures, its label and its lineage."""
    return sql(warehouse, "FROM axis_table()")


def labels(warehouse: Location) -> pl.DataFrame:
    """Your labels; `axis` is null where the current fit has no such axis."""
    return sql(warehouse, "FROM label_list()")


def layer_summary(warehouse: Location) -> pl.DataFrame:
    """One row a fitted layer: its fit, and how far its axes follow form and meaning."""
    return sql(warehouse, "FROM layer_summary()")


def top(warehouse: Location, layer: int, axis: int, n: int = 20) -> pl.DataFrame:
    """An axis's highest distinct words, each with its sentence."""
    _require_stored_words(n)
    return sql(require_axis(warehouse, layer, axis), f"FROM axis_top({layer:d}, {axis:d}, n := {n:d})")


def trace(warehouse: Location, layer: int, axis: int) -> pl.DataFrame:
    """The axis's lineage, a row for each layer that it lives in."""
    store = require_axis(warehouse, layer, axis)
    if store.dataset.unlinked_layers():
        note("Some layers are not linked yet, so this lineage may be cut short. Repeat `icadb ica` to link them.")
    return store.sql(f"FROM axis_trace({layer:d}, {axis:d})")


def heatmap(warehouse: Location, layer: int, n_axes: int = 5, n_words: int = 5) -> pl.DataFrame:
    """Step 5 of the paper, its heatmap: the leading axes' top words on each of those axes."""
    _require_stored_words(n_words)
    store = open_warehouse(warehouse)
    store.require_fitted(layer)
    return store.sql(f"FROM heatmap({layer:d}, n_axes := {n_axes:d}, n_words := {n_words:d})")


def word(warehouse: Location, word: str, lang: str | None = None, n: int = 3) -> pl.DataFrame:
    """At each layer, the `n` axes on which the word's occurrences score highest on average."""
    store = open_warehouse(warehouse)
    store.require_fitted()
    tag = None if lang is None else choose_languages([lang], store.provenance["langs"])[0]
    query = "FROM word_axes($word, in_lang := $lang, n := $n)"
    found = store.sql(query, word=word, lang=tag, n=n)
    return found if len(found) else store.sql(query, word=nearest_word(store, word, tag), lang=tag, n=n)


def require_axis(warehouse: Location, layer: int, axis: int) -> Warehouse:
    store = open_warehouse(warehouse)
    store.require_fitted(layer)
    n_axes = store.sql(f"SELECT n_axes FROM icadb_table('layers', icadb_fit()) WHERE layer = {layer:d}").item()
    if not 1 <= axis <= n_axes:
        raise InputError(f"Layer {layer} has axes 1-{n_axes}, and no axis {axis}.")
    return store


def _require_stored_words(n: int) -> None:
    if not 1 <= n <= TOP_WORDS:
        raise InputError(f"Each axis stores {TOP_WORDS} top words; ask for 1-{TOP_WORDS}, or query `scores`.")
