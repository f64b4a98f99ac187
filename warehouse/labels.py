"""Stores the user's labels. A label keeps its axis's direction, not its number, so it survives refits."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from icadb.common.output import replacing
from icadb.warehouse.locations import require_writable
from icadb.warehouse.store import Warehouse


class Label(NamedTuple):
    layer: int
    axis: int | None  # None: no current axis fits
    label: str  # empty: remove the axis's label
    note: str | None = None
    top_words: str | None = None


def store_labels(warehouse: Warehouse, labels: Sequence[Label], remove: Collection[int] = ()) -> None:
    """Add labels, replacing those on the same axes, and `remove` others by label_id.

    Their lock is their own, so a fit does not block them.
    """
    import filelock
    import pyarrow as pa
    import pyarrow.parquet as pq

    from icadb.warehouse.tables.schemas import LABELS

    require_writable(warehouse.layout)
    with filelock.FileLock(warehouse.layout.lock("labels")):
        snapshot = warehouse.snapshot()
        fits = {layer: snapshot.lens(layer) for layer in {new.layer for new in labels if new.axis}}
        scopes = dict(warehouse.sql("FROM icadb_label_scopes(icadb_fit())").rows())
        known = warehouse.sql("SELECT label_id, layer, axis, label FROM labels").rows()
        on_axis = {(layer, axis): label_id for label_id, layer, axis, _ in known if axis}
        by_text = {(layer, text) for _, layer, axis, text in known if not axis}
        with pq.ParquetFile(warehouse.layout.labels) as file:
            rows = {row["label_id"]: row for row in file.read().to_pylist() if row["label_id"] not in remove}
        for label_id, new in enumerate(labels, start=max(rows, default=0) + 1):
            rows.pop(on_axis.get((new.layer, new.axis)), None)
            if new.label and (new.axis or (new.layer, new.label) not in by_text):
                rows[label_id] = new._asdict() | {
                    "label_id": label_id,
                    "vectors_id": scopes[new.layer] if new.axis else None,
                    "unmixing": fits[new.layer].unmixing[new.axis - 1] if new.axis else None,
                }
        with replacing(warehouse.layout.labels) as draft:
            pq.write_table(pa.Table.from_pylist(list(rows.values()), LABELS), draft, write_page_checksum=True)
