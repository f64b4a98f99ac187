"""The tables that `icadb ablate` writes."""

import pyarrow as pa

from icadb.warehouse.tables.column_types import measures_in

EFFECT_TABLES: dict[str, pa.Schema] = {"axis_summaries": measures_in("axis_summaries")}
