"""The tables that measuring writes."""

import pyarrow as pa

from icadb.warehouse.tables.column_types import AXIS, DOUBLE, FLOAT, INT, SMALL, TEXT, doubles, measures_in

_OCCURRENCE = {"word_id": INT, "value": FLOAT}
_LINK = {"word_id": INT, "other_word_id": INT}

# Of the part `word_links`, which all fits share.
LINK_TABLES: dict[str, pa.Schema] = {
    "word_links": pa.schema(_LINK),
    "misaligned_lines": pa.schema({"lang": TEXT, "first_line": INT, "last_line": INT, "shift": INT}),
}

# Of a layer's part `measures`.
MEASURE_TABLES: dict[str, pa.Schema] = {
    "axes": measures_in("axes"),
    "top_words": pa.schema({**AXIS, "rank": SMALL, **_OCCURRENCE}),
    "language_top_words": pa.schema({**AXIS, "rank": SMALL, **_OCCURRENCE}),
    "axis_examples": pa.schema({**AXIS, "quantile": DOUBLE, **_OCCURRENCE}),
    "axis_neighbours": pa.schema({**AXIS, "rank": SMALL, "neighbour": SMALL, "dependence": FLOAT}),
    "axis_translations": pa.schema({**AXIS, "rank": SMALL, **_LINK, "count": INT}),
    "language_pairs": pa.schema({"layer": SMALL, "lang": TEXT, "other_lang": TEXT, "score": DOUBLE, "n_links": INT}),
    "layer_measures": pa.schema({"layer": SMALL, "basis": TEXT, "measure": TEXT, **doubles("mean low high")}),
}
