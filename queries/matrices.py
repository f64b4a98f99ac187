"""Scores and embeddings in bulk, for work that SQL does not suit."""

from typing import TYPE_CHECKING

import polars as pl

from icadb.warehouse import Location, open_warehouse

if TYPE_CHECKING:
    from icadb.lens.lens import Matrix


def embedding_matrix(warehouse: Location, layer: int) -> "Matrix":
    """words x dimension, float32. Row i is word_id i."""
    return open_warehouse(warehouse).snapshot().embeddings(layer)


def score_matrix(warehouse: Location, layer: int) -> "Matrix":
    """words x axes, float32, as stored. Row i is word_id i, and column j is axis j + 1."""
    return open_warehouse(warehouse).snapshot().scores(layer)


def scan_scores(warehouse: Location) -> pl.LazyFrame:
    """The `scores` view as a lazy Polars scan of the Parquet files."""
    store = open_warehouse(warehouse)
    stored = store.snapshot()
    layers = [stored.scan_scores(layer).with_columns(layer=pl.lit(layer, pl.Int16)) for layer in store.require_fitted()]
    sentences = stored.sentences().lazy().select("sentence_id", sentence="text")
    words = stored.words().lazy().select("word_id", "word", "lang", "sentence_id").join(sentences, on="sentence_id")
    value, low, high = pl.col("value"), pl.col("min"), pl.col("max")
    return (
        pl.concat(layers)
        .with_columns(value.cast(pl.Float32))
        .join(words, on="word_id")
        .join(store.sql("SELECT layer, axis, skew, min, max FROM axes").lazy(), on=["layer", "axis"])
        .with_columns(scaled=(value - low) / (high - low))
        .select(store.sql("FROM stored_scores LIMIT 0").columns)
    )
