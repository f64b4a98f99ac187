"""The one process that may change a warehouse: it holds the lock and publishes drafts."""

import errno
import getpass
import os
import shutil
import socket
import uuid
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import Any

import filelock

from icadb.common.concurrency import two_at_a_time
from icadb.common.errors import WarehouseError
from icadb.common.progress import note
from icadb.common.sizes import format_size
from icadb.warehouse import scaffold
from icadb.warehouse.damage import is_intact
from icadb.warehouse.draft import Draft
from icadb.warehouse.layout import Layout, part_file
from icadb.warehouse.locations import Location, locate, require_writable
from icadb.warehouse.manifest import SHARED_KINDS, Dataset, Kind, Manifest, Part, StoredFile, absent_manifest_message


class Writer:
    def __init__(self, layout: Layout, command: str, cleanup: ExitStack) -> None:
        self.layout = layout
        self.manifest = Manifest(id=uuid.uuid4().hex)
        self._command = command
        self._cleanup = cleanup
        self._locked = False
        self._listed: set[StoredFile] = set()  # by the manifest on disk
        self._verdicts: dict[tuple[StoredFile, ...], bool] = {}

    def intact(self, dataset: Dataset, kind: Kind, among: Container[int] | None = None) -> dict[int, Part]:
        """Finished work, with every page checked. A damaged part is left out, so a repeated command redoes it."""
        parts = {index: part for index, part in dataset.of_kind(kind).items() if among is None or index in among}
        unchecked = [part for part in parts.values() if tuple(part.files) not in self._verdicts]
        for part, whole in zip(unchecked, two_at_a_time(partial(is_intact, self.layout), unchecked), strict=True):
            self._verdicts[tuple(part.files)] = whole
            if not whole:
                note(f"{' or '.join(file.path for file in part.files)} is missing or damaged, so it is made again.")
        return {index: part for index, part in parts.items() if self._verdicts[tuple(part.files)]}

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
            if self.layout.manifest.exists():
                raise WarehouseError(f"Another command has just made a warehouse at {self.layout.root}. Try again.")
            for subject in ("placeholders", "views"):
                self.layout.stamp(subject).unlink(missing_ok=True)  # of an earlier warehouse in this folder
            scaffold.renew(self.layout, self.manifest)
            self.save()

    def begin(self, provenance: dict[str, Any]) -> Dataset:
        """Start a dataset. A stored one stays what readers see until the new one is complete."""
        dataset = Dataset(provenance, fit=self.layout.fit)
        if self.manifest.current is None:
            self.manifest.current = dataset
        else:
            self.manifest.pending = dataset
        return dataset

    def publish(self, dataset: Dataset, *drafts: Draft) -> None:
        """Readers see all of `drafts` or none."""
        for draft in drafts:
            fit = None if draft.kind in SHARED_KINDS else self.layout.fit
            if fit and fit not in dataset.fit_names:
                scaffold.write_placeholders(self.layout, [fit])
            files = []
            for staged in sorted(draft.folder.glob("*.parquet")):
                path = part_file(staged.stem, fit, draft.kind, draft.index, self.manifest.next_serial)
                files.append(StoredFile(path, staged.stat().st_size))
                staged.replace(self.layout.parquet / path)
            self.manifest.next_serial += 1
            dataset.add(Part(draft.kind, fit, draft.index, draft.settings, draft.needs, files))
        if dataset is self.manifest.pending and dataset.complete:
            self.manifest.current, self.manifest.pending = dataset, None
        self.save()

    def save(self) -> None:
        """Replace the manifest on disk by this one, and delete the files that it no longer lists."""
        self.manifest.save(self.layout)
        listed = set(self.manifest.files())
        for outdated in self._listed - listed:
            (self.layout.parquet / outdated.path).unlink(missing_ok=True)
        self._listed = listed

    def _resume(self) -> None:
        Manifest.load(self.layout)  # names a missing or newer warehouse before a lock file appears
        self._lock()
        self.manifest = Manifest.load(self.layout)
        self._listed = set(self.manifest.files())
        self._remove_leftovers()
        self._cleanup.callback(self._remove_leftovers)
        scaffold.renew(self.layout, self.manifest)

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
            f"`icadb {self._command}` (process {os.getpid()} of {_user()} on "
            f"{socket.gethostname()}, since {datetime.now():%Y-%m-%d %H:%M})",
            encoding="utf-8",
        )

    def _remove_leftovers(self) -> None:
        listed = {self.layout.parquet / file.path for file in Manifest.load(self.layout).files()}
        for path in self.layout.part_files() - listed:
            path.unlink()


def _user() -> str:
    with suppress(KeyError, OSError):  # a container's user id may have no name
        return getpass.getuser()
    return "an unnamed user"


@contextmanager
def writing(location: Location, command: str, *, create: bool = False) -> Iterator[Writer]:
    """Hold the warehouse's lock, which dies with this process."""
    layout = locate(location)
    require_writable(layout)
    try:
        with ExitStack() as cleanup:
            writer = Writer(layout, command, cleanup)
            if layout.manifest.exists() or not create:
                writer._resume()
                if create and writer.manifest.current and writer.manifest.current.is_export:
                    raise WarehouseError(f"{layout.root} is an export. Ingest into another folder (-w).")
            elif layout.part_files():
                raise WarehouseError(absent_manifest_message(layout))
            yield writer
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise WarehouseError(
            f"The disk at {layout.root} is full. Finished work is kept: free some space and repeat the command."
        ) from error
