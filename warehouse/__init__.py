"""The store: Parquet files, the manifest that lists them, and the DuckDB views over them."""

from icadb.warehouse.locations import DEFAULT_LOCATION, Location
from icadb.warehouse.store import Warehouse, open_warehouse

__all__ = ["DEFAULT_LOCATION", "Location", "Warehouse", "open_warehouse"]
