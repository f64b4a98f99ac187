"""`icadb explain`: encodes new text as the corpus was, and scores it with the stored fits."""

import os
from collections.abc import Sequence

import numpy as np
import polars as pl

from icadb.common.errors import InputError
from icadb.common.layers import Layers, choose_layers
from icadb.common.spelling import spelling_of
from icadb.ingest.new_text import ingested_model, read_sentence
from icadb.ingest.word_table import word_rows
from icadb.models.encoder import load_encoder
from icadb.warehouse import Location, open_warehouse


def explain(
    warehouse: Location,
    text: str,
    lang: str,
    *,
    layers: Layers = "all",
    words: Sequence[str] = (),
    n: int | None = 3,
    model: str | os.PathLike[str] | None = None,
    device: str = "auto",
) -> pl.DataFrame:
    """Each word's `n` highest axes (None: all) at each fitted layer; only for `words`, if any are given.

    Columns: position, word, char_start, char_end, layer, rank, axis, value, kind, name, label, stability, shares_token.
    `model` says where the ingested model is now, if its folder has moved.
    """
    store = open_warehouse(warehouse)
    chosen = choose_layers(layers, store.require_fitted(), "the warehouse has fitted")
    stored = store.snapshot()
    encoder = load_encoder(ingested_model(stored.dataset.provenance, model), tuple(chosen), device)
    sentence, aligned = read_sentence(stored, text, lang, encoder.tokenizer)
    found = word_rows([sentence], [aligned]).select("position", "word", "char_start", "char_end", "shares_token")
    spellings = [spelling_of(word) for word in found["word"]]
    if absent := [word for word in words if spelling_of(word) not in spellings]:
        raise InputError(f"The text has no word {absent[0]!r}. Its words are: {' '.join(found['word'])}")
    wanted = set(map(spelling_of, words) if words else spellings)
    shown = [spelling in wanted for spelling in spellings]
    found = found.filter(shown)
    frames = []
    for layer, vectors in encoder.word_vectors([aligned], stored.dataset.provenance["precision"]).items():
        scores = stored.lens(layer).scores(vectors[shown])
        best = np.argsort(-scores, axis=1)[:, :n]
        rows, ranks = np.indices(best.shape).reshape(2, -1)
        axes = best.ravel()
        frames.append(found[rows].with_columns(layer=layer, rank=ranks + 1, axis=axes + 1, value=scores[rows, axes]))
    names = store.sql("SELECT layer, axis, kind, name, label, stability FROM axes LEFT JOIN labels USING (layer, axis)")
    named = pl.concat(frames).join(names, on=["layer", "axis"]).sort("position", "layer", "rank")
    return named.select(pl.exclude("shares_token"), "shares_token")
