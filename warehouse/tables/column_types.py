"""The column types that the stored tables share."""

import pyarrow as pa

from icadb.warehouse.tables.measures import MEASURES

SMALL, INT, FLOAT, DOUBLE, TEXT = pa.int16(), pa.int32(), pa.float32(), pa.float64(), pa.string()
VECTOR = pa.list_(pa.field("element", FLOAT, nullable=False))

AXIS = {"layer": SMALL, "axis": SMALL}


def doubles(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), DOUBLE)


def required(**columns: pa.DataType) -> pa.Schema:
    """Without nulls, Parquet stores no definition levels, which the two large tables cannot afford."""
    return pa.schema([pa.field(name, kind, nullable=False) for name, kind in columns.items()])


def measures_in(table: str) -> pa.Schema:
    """A row an axis, with the columns that measures.toml puts in `table`."""
    types = {name: measure.type for name, measure in MEASURES.items() if measure.table == table}
    return pa.schema(AXIS | {name: pa.list_(INT) if kind == "counts" else kind for name, kind in types.items()})
