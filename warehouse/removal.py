"""Frees what is no longer wanted: a fit, or an overwriting ingest that was given up."""

from icadb.common.errors import WarehouseError
from icadb.warehouse.checks import current_dataset
from icadb.warehouse.locations import Location, locate
from icadb.warehouse.writer import writing


def delete_fit(warehouse: Location, fit: str) -> int:
    """Delete a fit's axes, scores and measures, and return the bytes freed. Its labels wait for a fit of that name."""
    with writing(locate(warehouse, fit), "delete") as writer:
        dataset = current_dataset(writer.layout, writer.manifest)
        if fit not in dataset.fit_names:
            known = ", ".join(dataset.fit_names) or "none"
            raise WarehouseError(f"There is no fit called {fit}; the warehouse has {known}.")
        freed = sum(file.size for part in dataset.parts if part.fit == fit for file in part.files)
        dataset.parts = [part for part in dataset.parts if part.fit != fit]
        writer.save()
    return freed


def delete_unfinished(warehouse: Location) -> int:
    """Delete what an interrupted `ingest --overwrite` has written, and return the bytes freed."""
    with writing(warehouse, "delete") as writer:
        pending, writer.manifest.pending = writer.manifest.pending, None
        if pending is None:
            raise WarehouseError("The warehouse holds no unfinished `ingest --overwrite`.")
        writer.save()
    return pending.size
