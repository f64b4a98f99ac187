"""Which measures the explorer shows where, and what it says of how the run was made."""

from typing import Literal, NamedTuple

import polars as pl

from icadb.warehouse import Warehouse
from icadb.warehouse.tables.measures import MEASURES

SHOWN_MEASURES = {name: measure for name, measure in MEASURES.items() if measure.title}
EVIDENCE = ("stability", "aligned_score", "spelling_share", "effect", "effect_control", "context", "best_feature")


class Column(NamedTuple):
    title: str
    definition: str
    is_number: bool
    shown: Literal["always", "when-wide", "when-sorted"]


def table_columns(axes: pl.DataFrame, drawn: dict[str, str]) -> dict[str, Column]:
    """The table's columns, in order: every measure that some axis has."""
    columns = {
        "layer": Column("Layer", "The model's layer", True, "always"),
        "axis": Column("Axis", "Its number within the layer", True, "always"),
        "name": Column("Name and top words", MEASURES["name"].definition, False, "always"),
        "kind": Column("Kind", MEASURES["kind"].definition, False, "when-wide"),
        "top_lang": Column("Language", MEASURES["top_lang"].definition, False, "when-sorted"),
    }
    wide = ["skew", *drawn.values(), "stability", "effect", "effect_control", "context", "best_feature"]
    for name in dict.fromkeys([*wide, *SHOWN_MEASURES]):
        if axes[name].is_not_null().any():
            measure, is_number = MEASURES[name], axes[name].dtype.is_numeric()
            columns[name] = Column(
                measure.title, measure.definition, is_number, "when-wide" if name in wide else "when-sorted"
            )
    return columns


def provenance_lines(store: Warehouse, layers: pl.DataFrame) -> dict[str, str]:
    """What another person needs to repeat the run. Where layers differ in a setting, all its values."""
    facts = store.provenance
    fit = store.sql("FROM fits WHERE fit = $fit", fit=store.fit)

    def values(column: pl.Series) -> str:
        return ", ".join(map(str, column.drop_nulls().unique().sort()))

    lines = {
        "Model": store.full_title,
        "Revision": facts["revision"],
        "Corpus": f"{facts['corpus']}, {'parallel' if facts['parallel'] else 'not parallel'}",
        "Digest": facts["corpus_digest"],
        "Languages": ", ".join(facts["langs"]),
        "Fit": store.fit,
        "Axes taken from": values(fit["source"]),
        "Fitted on": values(fit["langs"].list.join(", ")),
        "Solver": values(fit["solver"]),
        "Seed": values(fit["seed"]),
        "Starts": values(fit["starts"]),
        "Components": f"{values(layers['n_axes'])} a layer",
        "Precision": f"{facts['precision']} in the model, {values(layers['precision'])} in the solver",
        "Versions": ", ".join(f"{name} {version}" for name, version in facts.get("versions", {}).items()),
    }
    return {title: line for title, line in lines.items() if line}
