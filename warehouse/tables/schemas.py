"""Every stored table's columns and types. The files in sql/views describe each column."""

import pyarrow as pa

from icadb.warehouse.tables.column_types import (
    AXIS,
    DOUBLE,
    FLOAT,
    INT,
    SMALL,
    TEXT,
    VECTOR,
    doubles,
    measures_in,
    required,
)
from icadb.warehouse.tables.effects import EFFECT_TABLES
from icadb.warehouse.tables.measured import LINK_TABLES, MEASURE_TABLES

SHARED_TABLES: dict[str, pa.Schema] = {
    "sentences": pa.schema({"sentence_id": INT, "lang": TEXT, "line": INT, "text": TEXT, "shard": INT}),
    "words": pa.schema(
        {
            "word_id": INT,
            "sentence_id": INT,
            "lang": TEXT,
            "position": INT,
            "word": TEXT,
            "spelling_id": INT,
            "char_start": INT,
            "char_end": INT,
            "n_tokens": INT,
            "shares_token": pa.bool_(),
            "upos": TEXT,
            "lemma": TEXT,
            "feats": TEXT,
        }
    ),
    "embeddings": required(layer=SMALL, word_id=INT, embedding=VECTOR),
    **LINK_TABLES,
}

FIT_TABLES: dict[str, pa.Schema] = {
    "scores": required(axis=SMALL, word_id=INT, value=pa.float16()),
    "axis_vectors": pa.schema({**AXIS, "unmixing": VECTOR, "mixing": VECTOR}),
    "layers": pa.schema(
        {
            "layer": SMALL,
            "n_axes": INT,
            "rank": INT,
            "solver": TEXT,
            "seed": pa.int64(),
            "contrast": DOUBLE,
            "convergence": TEXT,
            **doubles("passes seconds"),
            **dict.fromkeys(["device", "precision", "scores_kept", "versions"], TEXT),
            "mean": pa.list_(DOUBLE),
        }
    ),
    "axis_stability": pa.schema({**AXIS, "stability": DOUBLE}),
    "axis_checks": measures_in("axis_checks"),
    "axis_links": pa.schema({**AXIS, "next_layer": SMALL, "next_axis": SMALL, "correlation": FLOAT}),
    "layer_similarity": pa.schema({"layer": SMALL, "other_layer": SMALL, **doubles("cka svcca")}),
    **MEASURE_TABLES,
    **EFFECT_TABLES,
}

TABLES = SHARED_TABLES | FIT_TABLES

LABELS = pa.schema(
    {
        "label_id": INT,
        "layer": SMALL,
        "label": TEXT,
        "note": TEXT,
        "top_words": TEXT,
        "vectors_id": TEXT,
        "unmixing": VECTOR,
    }
)
