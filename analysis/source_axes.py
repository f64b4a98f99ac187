"""What `icadb apply` takes from another fit."""

import hashlib
from typing import Any

import polars as pl

from icadb.analysis.layer_fit import FoundAxes
from icadb.common.errors import InputError
from icadb.common.model_identity import same_model
from icadb.warehouse import Warehouse
from icadb.warehouse.labels import Label, store_labels


def require_same_model(source: Warehouse, provenance: dict[str, Any]) -> None:
    theirs = source.provenance
    if not same_model(theirs, provenance):
        unsure = "" if "model_id" in theirs and "model_id" in provenance else _UNSURE
        raise InputError(
            f"Axes hold only in the model that they were found in. The source has {_described(theirs)}, and this "
            f"warehouse {_described(provenance)}. Ingest the corpus with the source's model.{unsure}"
        )


_UNSURE = " If one is a copy of the other, repeat `icadb ingest` on both: it records a digest of the weights."


def source_axes(source: Warehouse, layer: int, scores: str) -> FoundAxes:
    stored = source.snapshot()
    lens, part = stored.lens(layer), stored.dataset.of_kind("fit")[layer]
    origin = part.settings["source"] or {
        "name": f"{source.provenance['corpus']}@{source.fit}",
        "axes": hashlib.sha256(lens.unmixing.tobytes()).hexdigest()[:16],
    }
    stability = source.sql(f"SELECT stability FROM axes WHERE layer = {layer:d} ORDER BY axis")["stability"]
    return FoundAxes(
        lens,
        part.settings | {"scores": scores, "source": origin},
        stored.frame(part, "layers").with_columns(scores_kept=pl.lit(scores)),
        stability.to_numpy() if stability.is_not_null().any() else None,
    )


def copy_labels(source: Warehouse, applied: Warehouse, layers: list[int]) -> None:
    """A label that the user gave here stays."""
    taken = set(applied.sql("SELECT layer, axis FROM labels").rows())
    theirs = source.sql("SELECT layer, axis, label, note, top_words FROM labels WHERE axis IS NOT NULL").rows()
    if new := [Label(*row) for row in theirs if row[0] in layers and row[:2] not in taken]:
        store_labels(applied, new)


def _described(provenance: dict[str, Any]) -> str:
    untrained = "an untrained " if provenance.get("untrained") else ""
    return f"{untrained}{provenance['model']} ({provenance['revision'][:12]})"
