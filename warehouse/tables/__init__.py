"""Columns and types of the stored tables. The files in sql/views describe each column."""

import pyarrow as pa

_SMALL, _INT, _FLOAT, _TEXT = pa.int16(), pa.int32(), pa.float32(), pa.string()
VECTOR = pa.list_(pa.field("element", _FLOAT, nullable=False))

_AXIS = {"layer": _SMALL, "axis": _SMALL}
_OCCURRENCE = {"word_id": _INT, "value": _FLOAT}


def _floats(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), pa.float64())


def _required(**columns: pa.DataType) -> pa.Schema:
    """Without nulls, Parquet stores no definition levels, which the two large tables cannot afford."""
    return pa.schema([pa.field(name, kind, nullable=False) for name, kind in columns.items()])


TABLES: dict[str, pa.Schema] = {
    "sentences": pa.schema({"sentence_id": _INT, "lang": _TEXT, "line": _INT, "text": _TEXT, "shard": _INT}),
    "words": pa.schema(
        {
            "word_id": _INT,
            "sentence_id": _INT,
            "lang": _TEXT,
            "position": _INT,
            "word": _TEXT,
            "spelling_id": _INT,
            "char_start": _INT,
            "char_end": _INT,
            "n_tokens": _INT,
            "shares_token": pa.bool_(),
            "upos": _TEXT,
            "lemma": _TEXT,
        }
    ),
    "embeddings": _required(layer=_SMALL, word_id=_INT, embedding=VECTOR),
    "scores": _required(axis=_SMALL, word_id=_INT, value=pa.float16()),
    "axes": pa.schema(
        {
            **_AXIS,
            **_floats("skew kurtosis"),
            "min": _FLOAT,
            "max": _FLOAT,
            **_floats("form_share n_langs translation_score language_variance position_variance"),
            **_floats("n_sentences pos_purity intruder_ratio"),
            **dict.fromkeys(["top_trigram", "top_lang", "top_upos", "kind", "name"], _TEXT),
            "related_order": _SMALL,
            "histogram": pa.list_(_INT),
        }
    ),
    "axis_vectors": pa.schema({**_AXIS, "unmixing": VECTOR, "mixing": VECTOR}),
    "top_words": pa.schema({**_AXIS, "rank": _SMALL, **_OCCURRENCE}),
    "language_top_words": pa.schema({**_AXIS, "rank": _SMALL, **_OCCURRENCE}),
    "axis_examples": pa.schema({**_AXIS, "quantile": pa.float64(), **_OCCURRENCE}),
    "axis_neighbours": pa.schema({**_AXIS, "rank": _SMALL, "neighbour": _SMALL, "dependence": _FLOAT}),
    "layers": pa.schema(
        {
            "layer": _SMALL,
            "n_axes": _INT,
            "rank": _INT,
            "solver": _TEXT,
            "seed": pa.int64(),
            "contrast": pa.float64(),
            "convergence": _TEXT,
            **_floats("passes seconds"),
            **dict.fromkeys(["device", "precision", "scores_kept", "versions"], _TEXT),
            "mean": pa.list_(pa.float64()),
        }
    ),
    "layer_measures": pa.schema({"layer": _SMALL, "basis": _TEXT, "measure": _TEXT, **_floats("mean low high")}),
    "axis_links": pa.schema({**_AXIS, "next_layer": _SMALL, "next_axis": _SMALL, "correlation": _FLOAT}),
    "layer_similarity": pa.schema({"layer": _SMALL, "other_layer": _SMALL, **_floats("cka svcca")}),
    "axis_checks": pa.schema({**_AXIS, **_floats("stability heldout_skew heldout_match")}),
}

LABELS = pa.schema(
    {
        "label_id": _INT,
        "layer": _SMALL,
        "label": _TEXT,
        "note": _TEXT,
        "top_words": _TEXT,
        "vectors_id": _TEXT,
        "unmixing": VECTOR,
    }
)
