"""Tells from two warehouses' provenance whether their vectors come from one model."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

Provenance = Mapping[str, Any]


def same_model(one: Provenance, other: Provenance) -> bool:
    """A copy of a model is that model, wherever it lies; the model with random weights is another."""
    if one.get("untrained", False) != other.get("untrained", False):
        return False
    if one.get("model_id") and other.get("model_id"):
        return bool(one["model_id"] == other["model_id"])
    return bool(_revisions(one) & _revisions(other))


def _revisions(provenance: Provenance) -> set[str]:
    """The hub's cache keeps a model in `snapshots/COMMIT`, so such a folder is that commit too."""
    folder = PurePath(provenance["model"])
    return {provenance["revision"], *([folder.name] if folder.parent.name == "snapshots" else [])}
