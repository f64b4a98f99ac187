"""The tables that measuring writes."""

import pyarrow as pa

from icadb.warehouse.tables.column_types import AXIS, DOUBLE, FLOAT, INT, SMALL, TEXT, doubles, measures_in

_OCCURRENCE = {"word_id": INT, "value": FLOAT}

# Of the part `word_links`, which all fits share.
LINK_TABLES: dict[str, pa.Schema] = {}

# Of a layer's part `measures`.
MEASURE_TABLES: dict[str, pa.Schema] = {
    "axes": measures_in("axes"),
    "top_words": pa.schema({**AXIS, "rank": SMALL, **_OCCURRENCE}),
    "language_top_words": pa.schema({**AXIS, "rank": SMALL, **_OCCURRENCE}),
    "axis_examples": pa.schema({**AXIS, "quantile": DOUBLE, **_OCCURRENCE}),
    "axis_neighbours": pa.schema({**AXIS, "rank": SMALL, "neighbour": SMALL, "dependence": FLOAT}),
    "layer_measures": pa.schema({"layer": SMALL, "basis": TEXT, "measure": TEXT, **doubles("mean low high")}),
}
