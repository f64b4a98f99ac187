"""What a warehouse holds besides data: placeholders and icadb.duckdb. Both follow the installed version."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from icadb.common.errors import WarehouseError
from icadb.common.output import replacing
from icadb.warehouse.definitions import digest
from icadb.warehouse.layout import MAIN_FIT, Layout
from icadb.warehouse.manifest import Manifest


def is_current(layout: Layout, subject: str) -> bool:
    """Whether this version wrote the `placeholders` or the `views`."""
    stamp = layout.stamp(subject)
    return stamp.exists() and stamp.read_bytes() == digest().encode()


def renew_if_possible(layout: Layout, manifest: Manifest) -> None:
    """A read-only disk or an open shell puts this off until a later command."""
    current = is_current(layout, "placeholders") and is_current(layout, "views") and layout.catalog.exists()
    if not current and not layout.downloaded:
        with suppress(OSError, WarehouseError):
            renew(layout, manifest)


def renew(layout: Layout, manifest: Manifest) -> None:
    """Write what is missing or outdated. Only an open shell's hold on icadb.duckdb is no error."""
    import filelock

    from icadb.warehouse.catalog import update_catalog

    with filelock.FileLock(layout.lock("scaffold")):
        fits = [MAIN_FIT, *(manifest.current.fit_names if manifest.current else [])]
        write_placeholders(layout, fits, only_missing=is_current(layout, "placeholders"))
        _stamp(layout, "placeholders")
        if not layout.catalog.exists():
            update_catalog(layout, manifest.id)
            _stamp(layout, "views")
        elif not is_current(layout, "views"):
            with suppress(WarehouseError):
                update_catalog(layout, manifest.id)
                _stamp(layout, "views")


def write_placeholders(layout: Layout, fits: Iterable[str], only_missing: bool = False) -> None:
    import pyarrow.parquet as pq

    from icadb.warehouse.tables.schemas import FIT_TABLES, LABELS, TABLES

    for fit in fits:
        place = replace(layout, fit=fit)
        tables = TABLES if fit == MAIN_FIT else FIT_TABLES
        schemas = {place.placeholder(table): schema for table, schema in tables.items()} | {place.labels: LABELS}
        for path, schema in schemas.items():
            if not path.exists() or not (only_missing or path == place.labels):
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as draft:
                    pq.write_table(schema.empty_table(), draft)


def _stamp(layout: Layout, subject: str) -> None:
    if not is_current(layout, subject):
        with replacing(layout.stamp(subject)) as draft:
            draft.write_text(digest(), encoding="utf-8")
