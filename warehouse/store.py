"""Reading a warehouse: what it holds, and SQL over it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from icadb.common.errors import InputError, WarehouseError
from icadb.common.sizes import Size, memory_limit_bytes
from icadb.warehouse import scaffold
from icadb.warehouse.checks import current_dataset, require_fitted, require_known_fit
from icadb.warehouse.damage import require_present
from icadb.warehouse.locations import DEFAULT_LOCATION, Location, locate, require_writable
from icadb.warehouse.manifest import Dataset, Manifest

if TYPE_CHECKING:
    import duckdb
    import polars as pl

    from icadb.lens import Lens
    from icadb.warehouse.arrays import Snapshot
    from icadb.warehouse.session import Session


class Warehouse:
    """A warehouse folder and one fit in it, read through a private in-memory DuckDB. It sees what writers publish."""

    def __init__(
        self, location: Location = DEFAULT_LOCATION, *, fit: str | None = None, memory_limit: Size | None = None
    ) -> None:
        self.layout = locate(location, fit)
        self._memory_limit = None if memory_limit is None else memory_limit_bytes(memory_limit)
        self._session: Session | None = None
        scaffold.renew_if_possible(self.layout, self._checked_manifest())

    def __repr__(self) -> str:
        return f"Warehouse({str(self.layout.root)!r}, fit={self.fit!r})"

    @property
    def fit(self) -> str:
        return self.layout.fit

    @property
    def dataset(self) -> Dataset:
        return current_dataset(self.layout, self._checked_manifest())

    @property
    def unfinished_overwrite(self) -> Dataset | None:
        """What an interrupted `ingest --overwrite` has written so far."""
        return self._checked_manifest().pending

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
    def full_title(self) -> str:
        """The title, which also says if the model is the untrained control."""
        return f"untrained {self.title}" if self.dataset.is_untrained else self.title

    @property
    def fitted_layers(self) -> list[int]:
        return list(self.dataset.of_kind("fit"))

    @property
    def basis(self) -> str:
        """`pca` for a fit of principal components, otherwise `ica`."""
        return "pca" if {part.settings["solver"] for part in self.dataset.of_kind("fit").values()} == {"pca"} else "ica"

    def require_fitted(self, *layers: int) -> list[int]:
        """All fitted layers, after checking that there is one and that `layers` are among them."""
        return require_fitted(self.dataset, *layers)

    def lens(self, layer: int) -> "Lens":
        """A fitted layer's axes, to use apart from the warehouse."""
        return self.snapshot().lens(layer)

    def sql(self, query: str, **parameters: object) -> "pl.DataFrame":
        """Run SQL. `$name` in it stands for the keyword argument of that name; a frame is a table of that name."""
        import polars as pl

        with self.running(query, **parameters) as result:
            return pl.DataFrame() if result is None else result.pl()

    @contextmanager
    def running(self, query: str, **parameters: object) -> Iterator["duckdb.DuckDBPyRelation | None"]:
        """Yield a query's unfetched result (None if it has none), turning DuckDB's errors into icadb's."""
        import duckdb

        try:
            with self._connect().running(query, parameters) as result:
                yield result
        except duckdb.Error as error:
            self._checked_manifest()
            raise InputError(str(error).removeprefix("Invalid Input Error: ")) from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB passes Ctrl-C on
                raise KeyboardInterrupt from None
            raise

    def snapshot(self) -> "Snapshot":
        """The stored files as of now, to read as arrays."""
        from icadb.warehouse.arrays import Snapshot

        return Snapshot(self.layout, self.dataset)

    def catalog_path(self) -> Path:
        """icadb.duckdb, given its views again if it was lost."""
        if not self.layout.catalog.exists():
            require_writable(self.layout)
            scaffold.renew(self.layout, self._checked_manifest())
        return self.layout.catalog

    def _connect(self) -> "Session":
        from icadb.warehouse.session import Session

        manifest = self._checked_manifest()
        dataset = manifest.current or Dataset({}, fit=self.fit)
        require_known_fit(dataset)
        self._session = self._session or Session(self.layout, manifest.id, self._memory_limit)
        self._session.use_files_of(dataset)
        return self._session

    def _checked_manifest(self) -> Manifest:
        manifest = Manifest.load(self.layout)
        try:
            require_present(self.layout, manifest.current.visible_parts if manifest.current else [])
        except WarehouseError:
            if Manifest.load(self.layout) == manifest:
                raise
            return self._checked_manifest()  # a writer replaced files as we looked
        return manifest


def open_warehouse(location: Location) -> Warehouse:
    return location if isinstance(location, Warehouse) else Warehouse(location)
