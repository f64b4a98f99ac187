"""Writes a part's Parquet files in the staging folder, where no reader looks."""

import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq

from icadb.warehouse.layout import Layout
from icadb.warehouse.manifest import Key, Kind
from icadb.warehouse.tables.schemas import TABLES


@dataclass(frozen=True)
class Draft:
    """An unpublished part of the layout's fit. It holds no open file, so a worker can return it to the writer."""

    layout: Layout
    kind: Kind
    index: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    needs: list[Key] = field(default_factory=list)
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def about_layer(cls, layout: Layout, kind: Kind, layer: int, settings: dict[str, Any] | None = None) -> "Draft":
        """A part that is dropped when the layer is fitted anew."""
        return cls(layout, kind, layer, settings or {}, needs=[("fit", layer)])

    @property
    def folder(self) -> Path:
        return self.layout.staging / self.name

    def fresh(self) -> "Draft":
        """The same part in a folder of its own, so that two attempts at one task never share files."""
        return replace(self, name=uuid.uuid4().hex)

    def write(self, table: str, frame: pl.DataFrame) -> None:
        schema = TABLES[table]
        if differing := set(frame.columns) ^ set(schema.names):
            raise ValueError(f"The frame and the table {table} differ in the columns {sorted(differing)}.")
        with self.parquet_writer(table, compression="snappy") as writer:
            writer.write_table(frame.select(schema.names).to_arrow().cast(schema), row_group_size=1 << 16)

    def parquet_writer(self, table: str, compression: str = "none", **options: Any) -> pq.ParquetWriter:
        self.folder.mkdir(exist_ok=True)
        defaults = {"write_batch_size": 1 << 16, "max_rows_per_page": 1 << 20, "write_page_checksum": True}
        return pq.ParquetWriter(
            self.folder / f"{table}.parquet", TABLES[table], compression=compression, **defaults | options
        )
