"""Reading a warehouse: what it holds, and SQL over it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from icadb.common.errors import InputError, WarehouseError
from icadb.common.layers import format_layers
from icadb.common.sizes import Size, memory_limit_bytes
from icadb.warehouse.layout import Layout
from icadb.warehouse.manifest import Dataset, Manifest, Part, damaged_files

if TYPE_CHECKING:
    import duckdb
    import polars as pl

    from icadb.warehouse.arrays import Snapshot
    from icadb.warehouse.catalog import Session

DEFAULT_LOCATION = "icadb-warehouse"

Location: TypeAlias = "Warehouse | str | os.PathLike[str]"

# Statements that look names up at run time, and so need every view.
_INTROSPECTION = re.compile(r"\b(show|pragma|export|query|query_table|information_schema|duckdb_\w+)\b")
_REDONE_BY = {"corpus": "ingest", "shard": "ingest", "validation": "validate"}


class Warehouse:
    """A warehouse folder, read through a private in-memory DuckDB. It sees what writers publish."""

    def __init__(self, location: Location = DEFAULT_LOCATION, *, memory_limit: Size | None = None) -> None:
        self.layout = locate(location)
        self._memory_limit = None if memory_limit is None else memory_limit_bytes(memory_limit)
        self._session: Session | None = None
        self._checked_manifest()

    def __repr__(self) -> str:
        return f"Warehouse({str(self.layout.root)!r})"

    @property
    def dataset(self) -> Dataset:
        return current_dataset(self.layout, self._checked_manifest())

    @property
    def provenance(self) -> dict[str, Any]:
        """Model, revision, corpus digest, settings, precision and library versions."""
        return self.dataset.provenance

    @property
    def title(self) -> str:
        """The model's name as it may be shown to others: of a local folder, only the last part."""
        provenance = self.provenance
        return Path(provenance["model"]).name if provenance["model_is_local"] else str(provenance["model"])

    @property
    def fitted_layers(self) -> list[int]:
        return list(self.dataset.of_kind("fit"))

    def require_fitted(self, *layers: int) -> list[int]:
        """All fitted layers, after checking that there is one and that `layers` are among them."""
        return require_fitted(self.dataset, *layers)

    def sql(self, query: str, **parameters: object) -> "pl.DataFrame":
        """Run SQL; `$name` in it stands for the keyword argument of that name."""
        import polars as pl

        with self.running(query, **parameters) as result:
            return pl.DataFrame() if result is None else result.pl()

    @contextmanager
    def running(self, query: str, **parameters: object) -> Iterator["duckdb.DuckDBPyRelation | None"]:
        """Yield a query's unfetched result (None if it has none), turning DuckDB's errors into icadb's."""
        import duckdb

        try:
            session = self._connect()
            if _INTROSPECTION.search(query.lower()):
                session.define_all()
            session.define(re.findall(r"\w+", query.lower()))
            yield session.connection.sql(query, params=parameters or None)
        except duckdb.Error as error:
            self._checked_manifest()
            raise InputError(str(error).removeprefix("Invalid Input Error: ")) from error

    def snapshot(self) -> "Snapshot":
        """The stored files as of now, to read as arrays."""
        from icadb.warehouse.arrays import Snapshot

        return Snapshot(self.layout, self.dataset)

    def catalog_path(self) -> Path:
        """icadb.duckdb, given its views again if it was lost."""
        from icadb.warehouse.catalog import ensure_catalog

        ensure_catalog(self.layout, self._checked_manifest().id)
        return self.layout.catalog

    def _connect(self) -> "Session":
        import tempfile

        from icadb.warehouse.catalog import Session, quote

        manifest = self._checked_manifest()
        if self._session is None:
            self._session = Session(self.layout, manifest.id)
            spill = Path(tempfile.gettempdir(), f"icadb-{os.urandom(8).hex()}")
            self._session.connection.execute(f"SET temp_directory = {quote(str(spill))}")
            self._session.connection.execute("SET enable_progress_bar = false")  # it would go to stdout
            self._session.connection.execute("SET parquet_metadata_cache = true")
            if self._memory_limit:  # the other half is for the results
                self._session.connection.execute(f"SET memory_limit = '{self._memory_limit // 2}B'")
        parts = manifest.current.parts if manifest.current else []
        self._session.use_files([file.path for part in parts for file in part.files])
        return self._session

    def _checked_manifest(self) -> Manifest:
        manifest = Manifest.load(self.layout)
        try:
            require_intact(self.layout, manifest.current.parts if manifest.current else [])
        except WarehouseError:
            if Manifest.load(self.layout) == manifest:
                raise
            return self._checked_manifest()  # a writer replaced files as we looked
        return manifest


def locate(location: Location) -> Layout:
    if isinstance(location, Warehouse):
        return location.layout
    path = Path(location).expanduser().resolve()
    return Layout(path.parent if path.name == Layout(path).catalog.name else path)


def open_warehouse(location: Location) -> Warehouse:
    return location if isinstance(location, Warehouse) else Warehouse(location)


def current_dataset(layout: Layout, manifest: Manifest) -> Dataset:
    if manifest.current is None:
        raise WarehouseError(f"The warehouse at {layout.root} is empty. Run `icadb ingest` first.")
    return manifest.current


def require_intact(layout: Layout, parts: list[Part]) -> None:
    for part in parts:
        for path in damaged_files(layout, part):
            raise WarehouseError(
                f"{path} is missing or truncated. Restore it, or repeat the "
                f"`icadb {_REDONE_BY.get(part.kind, 'ica')}` command that wrote it."
            )


def require_fitted(dataset: Dataset, *layers: int) -> list[int]:
    fitted = list(dataset.of_kind("fit"))
    if not fitted:
        raise WarehouseError("No layer is fitted yet. Run `icadb ica` first.")
    for layer in layers:
        if layer not in fitted:
            raise InputError(
                f"Layer {layer} is not fitted; the fitted layers are {format_layers(fitted)}. "
                "Choose one of them, or fit it with `icadb ica --layers`."
            )
    return fitted
