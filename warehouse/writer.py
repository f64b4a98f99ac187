"""The one process that may change a warehouse: it holds the lock and publishes drafts."""

import errno
import getpass
import os
import shutil
import socket
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import filelock
import pyarrow.parquet as pq

from icadb.common.errors import WarehouseError
from icadb.common.output import replacing
from icadb.common.sizes import format_size
from icadb.warehouse.catalog import ensure_catalog
from icadb.warehouse.draft import Draft
from icadb.warehouse.layout import Layout, part_file
from icadb.warehouse.manifest import Dataset, File, Kind, Manifest, Part, damaged_files
from icadb.warehouse.store import Location, locate
from icadb.warehouse.tables import LABELS, TABLES


class Writer:
    def __init__(self, layout: Layout, command: str, cleanup: ExitStack) -> None:
        self.layout = layout
        self.manifest = Manifest(id=uuid.uuid4().hex)
        self._command = command
        self._cleanup = cleanup
        self._locked = False

    def intact(self, dataset: Dataset, kind: Kind) -> dict[int, Part]:
        """Finished work. A part with a damaged file is left out, so a repeated command redoes it."""
        parts = dataset.of_kind(kind)
        return {index: part for index, part in parts.items() if not damaged_files(self.layout, part)}

    def require_space(self, needed: float, advice: str) -> None:
        folder = next(path for path in (self.layout.root, *self.layout.root.parents) if path.exists())
        free = shutil.disk_usage(folder).free
        if needed > free:
            raise WarehouseError(
                f"This needs about {format_size(needed)} of disk at {self.layout.root}, and "
                f"{format_size(free)} is free. Free some space, or {advice}."
            )

    def prepare(self) -> None:
        """Create the warehouse if it is new. Deferred to here so that a refused command leaves nothing."""
        if not self._locked:
            self.layout.root.mkdir(parents=True, exist_ok=True)
            self._lock()
            if self.layout.manifest.exists() or self.layout.part_files():
                raise WarehouseError(
                    f"{self.layout.root} holds icadb's Parquet files, but had no {self.layout.manifest.name} "
                    "when this command began. Restore that file, or use another folder."
                )
            self._scaffold()
            self.manifest.save(self.layout)

    def begin(self, provenance: dict[str, Any]) -> Dataset:
        """Start a dataset. A stored one stays what readers see until the new one is complete."""
        dataset = Dataset(provenance)
        if self.manifest.current is None:
            self.manifest.current = dataset
        else:
            self.manifest.pending = dataset
        return dataset

    def publish(self, dataset: Dataset, draft: Draft) -> None:
        files = []
        for staged in sorted(draft.folder.glob("*.parquet")):
            path = part_file(staged.stem, draft.kind, draft.index, self.manifest.next_serial)
            files.append(File(path, staged.stat().st_size))
            staged.replace(self.layout.parquet / path)
        self.manifest.next_serial += 1
        listed_before = set(self.manifest.files())
        dataset.add(Part(draft.kind, draft.index, draft.settings, files))
        if dataset is self.manifest.pending and dataset.complete:
            self.manifest.current, self.manifest.pending = dataset, None
        self.manifest.save(self.layout)
        for outdated in listed_before - set(self.manifest.files()):
            (self.layout.parquet / outdated.path).unlink(missing_ok=True)

    def _resume(self) -> None:
        Manifest.load(self.layout)  # names a missing or newer warehouse before a lock file appears
        self._lock()
        self.manifest = Manifest.load(self.layout)
        self._remove_leftovers()
        self._cleanup.callback(self._remove_leftovers)
        if not self.layout.catalog.exists() or _missing_scaffold(self.layout):
            self._scaffold()

    def _lock(self) -> None:
        try:
            self._cleanup.enter_context(filelock.FileLock(self.layout.lock("writer"), timeout=0))
        except filelock.Timeout:
            holder = self.layout.lock_holder
            who = holder.read_text(encoding="utf-8") if holder.exists() else "Another icadb command"
            raise WarehouseError(f"{who} is writing to {self.layout.root}. Wait for it, or stop it.") from None
        self._locked = True
        shutil.rmtree(self.layout.staging, ignore_errors=True)
        self.layout.staging.mkdir(exist_ok=True)
        self._cleanup.callback(shutil.rmtree, self.layout.staging, ignore_errors=True)
        self._cleanup.callback(self.layout.lock_holder.unlink, missing_ok=True)
        self.layout.lock_holder.write_text(
            f"`icadb {self._command}` (process {os.getpid()} of {getpass.getuser()} on "
            f"{socket.gethostname()}, since {datetime.now():%Y-%m-%d %H:%M})",
            encoding="utf-8",
        )

    def _scaffold(self) -> None:
        for path, schema in _missing_scaffold(self.layout).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                pq.write_table(schema.empty_table(), draft)
        ensure_catalog(self.layout, self.manifest.id)

    def _remove_leftovers(self) -> None:
        listed = {self.layout.parquet / file.path for file in Manifest.load(self.layout).files()}
        for path in self.layout.part_files() - listed:
            path.unlink()


def _missing_scaffold(layout: Layout) -> dict[Path, Any]:
    schemas = {layout.placeholder(table): schema for table, schema in TABLES.items()} | {layout.labels: LABELS}
    return {path: schema for path, schema in schemas.items() if not path.exists()}


@contextmanager
def writing(location: Location, command: str, *, create: bool = False) -> Iterator[Writer]:
    """Hold the warehouse's lock, which dies with this process."""
    layout = locate(location)
    try:
        with ExitStack() as cleanup:
            writer = Writer(layout, command, cleanup)
            if layout.manifest.exists() or not create:
                writer._resume()
            yield writer
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise WarehouseError(
            f"The disk at {layout.root} is full. Finished work is kept: free some space and repeat the command."
        ) from error
