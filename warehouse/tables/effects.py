"""The tables that `icadb ablate` writes."""

import pyarrow as pa

from icadb.warehouse.tables.column_types import AXIS, FLOAT, INT, SMALL, TEXT, measures_in

_MEANS = ("score", "effect", "effect_low", "effect_high", "effect_control", "side_effect")

EFFECT_TABLES: dict[str, pa.Schema] = {
    "axis_summaries": measures_in("axis_summaries"),
    "axis_effects": pa.schema(AXIS | {"lang": TEXT, "n": INT} | dict.fromkeys(_MEANS, FLOAT) | {"to_lang": TEXT}),
    "axis_outputs": pa.schema(AXIS | {"direction": TEXT, "rank": SMALL, "token": TEXT, "logit_change": FLOAT}),
}
