"""Finds files that are not as they were written, and says how to get them back."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from icadb.common.errors import WarehouseError
from icadb.warehouse.layout import MAIN_FIT, Layout
from icadb.warehouse.manifest import Part

if TYPE_CHECKING:
    import pyarrow.parquet as pq

_WRITTEN_BY = {"corpus": "ingest", "shard": "ingest", "validation": "validate", "effects": "ablate"}


def require_present(layout: Layout, parts: Iterable[Part]) -> None:
    """The quick check, by size, that every command makes."""
    folder = str(layout.parquet)
    for part in parts:
        for file in part.files:
            if _size(f"{folder}/{file.path}") != file.size:
                raise WarehouseError(f"{layout.parquet / file.path} is missing or truncated. {_remedy(part)}")


@contextmanager
def checked_file(layout: Layout, part: Part, table: str) -> Iterator["pq.ParquetFile"]:
    """Open a file whose pages are held against their checksums as they are read."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    require_present(layout, [part])
    path = layout.parquet / part.path_of(table)
    try:
        # Through a small buffer, since a mapped file would count against the memory limit.
        yield pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeDecodeError, OSError) as error:
        if getattr(error, "errno", None):  # the system's, such as a lack of permission
            raise
        raise WarehouseError(f"{path} is damaged. {_remedy(part)}") from error


def is_intact(layout: Layout, part: Part) -> bool:
    """The thorough check, which reads every page."""
    try:
        for stored in part.files:
            with checked_file(layout, part, stored.table) as file:
                for index in range(file.num_row_groups):
                    file.read_row_group(index)
    except WarehouseError:
        return False
    return True


def _size(path: str) -> int | None:
    try:
        return os.stat(path).st_size  # noqa: PTH116 - every query checks every file, and pathlib triples that time
    except (FileNotFoundError, NotADirectoryError):
        return None


def _remedy(part: Part) -> str:
    command = _WRITTEN_BY.get(part.kind, "apply" if part.settings.get("source") else "ica")
    fit = "" if part.fit in (None, MAIN_FIT) else f" --fit {part.fit}"
    return f"Restore it, or repeat the `icadb {command}{fit}` command that wrote it."
