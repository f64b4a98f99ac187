"""Brings a manifest of an earlier format up to date. No other module knows the earlier formats.

This happens in memory at each read, and reaches the disk with the next published work. No data file is
rewritten: a column that an old file lacks reads as NULL.
"""

from typing import Any

FORMAT_VERSION = 2

Stored = dict[str, Any]


def migrated(manifest: Stored) -> Stored:
    for version in range(manifest["format"], FORMAT_VERSION):
        for dataset in filter(None, (manifest["current"], manifest["pending"])):
            _FROM_VERSION[version](dataset)
    return manifest


def _from_format_1(dataset: Stored) -> None:
    """The one fit gets the name main, a layer's measures become a part of their own, and parts name their needs."""
    fitted = sorted(part["index"] for part in dataset["parts"] if part["kind"] == "fit")
    for part in list(dataset["parts"]):
        kind, layer = part["kind"], part["index"]
        part.update(fit=None if kind in ("corpus", "shard") else "main", needs=[])
        if kind == "validation":
            part["needs"] = [["fit", layer]]
        elif kind == "link":
            next_layer = min(other for other in fitted if other > layer)
            part["needs"] = [["fit", between] for between in range(layer, next_layer + 1)]
        elif kind == "fit":
            kept = [file for file in part["files"] if file["path"].startswith(("layers/", "axis_vectors/", "scores/"))]
            moved = [file for file in part["files"] if file not in kept]
            dataset["parts"].append(
                part | {"kind": "measures", "settings": {"version": 1}, "needs": [["fit", layer]], "files": moved}
            )
            part.update(files=kept, settings=part["settings"] | {"starts": 1, "langs": None, "source": None})


_FROM_VERSION = {1: _from_format_1}
