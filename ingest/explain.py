"""`icadb explain`: encodes new text as the corpus was, and scores it with the stored fits."""

import os
from collections.abc import Sequence

import numpy as np
import polars as pl

from icadb.common.errors import InputError
from icadb.common.languages import language_tag, match_language
from icadb.common.layers import Layers, choose_layers
from icadb.common.text import MAX_SENTENCE_CHARS, Sentence, Word
from icadb.ingest.word_table import word_rows
from icadb.models.checkpoint import Checkpoint
from icadb.models.encoder import load_encoder
from icadb.models.tokens import Tokenizer
from icadb.models.word_tokens import Aligned, align
from icadb.warehouse import Location, open_warehouse
from icadb.warehouse.arrays import Snapshot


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

    Columns: position, word, char_start, char_end, layer, rank, axis, value, kind, name, label.
    `model` says where the ingested model is now, if its folder has moved.
    """
    store = open_warehouse(warehouse)
    chosen = choose_layers(layers, store.require_fitted(), "the warehouse has fitted")
    if len(text) > MAX_SENTENCE_CHARS:
        raise InputError(f"The text has {len(text):,} characters; the limit is {MAX_SENTENCE_CHARS:,}.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise InputError("The text is not valid Unicode. Set your terminal's encoding to UTF-8.")
    stored = store.snapshot()
    tag = language_tag(lang)
    sentence = Sentence(match_language(tag, stored.dataset.provenance["langs"]) or tag, 1, text)
    encoder = load_encoder(_ingested_model(stored, model), tuple(chosen), device)
    aligned = _aligned(stored, sentence, encoder.tokenizer)
    if not aligned.words:
        raise InputError("The text has no word that the model's tokenizer knows.")
    found = word_rows([sentence], [aligned]).select("position", "word", "char_start", "char_end")
    wanted = [word.lower() for word in words] or found["word"].str.to_lowercase().to_list()
    if absent := set(wanted) - set(found["word"].str.to_lowercase()):
        raise InputError(f"The text has no word {min(absent)!r}. Its words are: {' '.join(found['word'])}")
    frames = []
    for layer, vectors in encoder.word_vectors([aligned], stored.dataset.provenance["precision"]).items():
        scores = stored.lens(layer).scores(vectors)
        best = np.argsort(-scores, axis=1)[:, :n]
        rows, ranks = np.indices(best.shape).reshape(2, -1)
        axes = best.ravel()
        frames.append(found[rows].with_columns(layer=layer, rank=ranks + 1, axis=axes + 1, value=scores[rows, axes]))
    names = store.sql("SELECT layer, axis, kind, name, label FROM axes LEFT JOIN labels USING (layer, axis)")
    shown = pl.concat(frames).filter(pl.col("word").str.to_lowercase().is_in(wanted))
    return shown.join(names, on=["layer", "axis"]).sort("position", "layer", "rank")


def _aligned(stored: Snapshot, sentence: Sentence, tokenizer: Tokenizer) -> Aligned:
    """A corpus sentence keeps its stored words, whose boundaries a treebank may have drawn."""
    same = stored.sentences().filter(lang=sentence.lang, text=sentence.text)
    if same.is_empty():
        return next(align([sentence], tokenizer))
    words = stored.words().filter(sentence_id=same["sentence_id"][0]).sort("position")
    spans = tuple(Word(*span) for span in words.select("char_start", "char_end").rows())
    return next(align([sentence._replace(words=spans)], tokenizer))._replace(positions=words["position"].to_numpy())


def _ingested_model(stored: Snapshot, moved_to: str | os.PathLike[str] | None) -> Checkpoint:
    provenance = stored.dataset.provenance
    if not provenance["model_is_local"] and moved_to is None:
        return Checkpoint(provenance["model"], provenance["revision"], local=False)
    found = Checkpoint.find(moved_to or provenance["model"])
    if found.revision != provenance["revision"]:
        raise InputError(
            f"{found.name} is not the model that was ingested ({provenance['model']}, "
            f"{provenance['revision']}). Name that one with --model."
        )
    return found
