"""What every kind of ingest does to the warehouse: finds its dataset or begins one, and stores the words."""

import hashlib
import json
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.common.errors import WarehouseError
from icadb.ingest.word_table import WordTable
from icadb.warehouse.arrays import Snapshot
from icadb.warehouse.draft import Draft
from icadb.warehouse.manifest import Dataset
from icadb.warehouse.writer import Writer

Settings = dict[str, Any]  # the part of the provenance that a repeated command must match

_SETTING_NAMES = {
    "revision": "model or revision",
    "corpus_digest": "corpus",
    "parallel": "--parallel setting",
    "untrained": "--untrained setting",
}


def resumable(writer: Writer, settings: Settings, overwrite: bool) -> Dataset | None:
    """The stored dataset with these settings, if there is one."""
    current, pending = writer.manifest.current, writer.manifest.pending
    if current is None or not (current.is_export or _differences(current, settings)):
        return current
    if not overwrite:
        differences = " and ".join(_differences(current, settings))
        raise WarehouseError(
            f"{writer.layout.root} holds {current.provenance['model']} on {current.provenance['corpus']}, and "
            f"{'is an export' if current.is_export else f'this command differs in its {differences}'}. Use another "
            "folder (-w), or add --overwrite to replace the vectors and their fits."
        )
    return pending if pending and not _differences(pending, settings) else None


def _differences(dataset: Dataset, settings: Settings) -> list[str]:
    stored = {"untrained": False} | dataset.provenance
    return [_SETTING_NAMES.get(key, key) for key, value in settings.items() if stored[key] != value]


def begin(writer: Writer, provenance: dict[str, Any], table: WordTable) -> Dataset:
    """Start a dataset with its words. Nothing was written to the folder before this."""
    source = [provenance["revision"], provenance["corpus_digest"], *["untrained"] * provenance["untrained"]]
    writer.prepare()
    dataset = writer.begin(
        provenance
        | {
            "n_sentences": len(table.sentences),
            "n_words": len(table.words),
            "dropped_words": table.dropped,
            "n_shards": table.n_shards,
            "vectors_id": hashlib.sha256(json.dumps(source).encode()).hexdigest()[:16],
        }
    )
    store_words(writer, dataset, table.sentences, table.words)
    return dataset


def restore_words(writer: Writer, dataset: Dataset, table: WordTable) -> None:
    """Replace a damaged word table, if the new one numbers the words as the stored vectors do."""
    intact = Dataset(dataset.provenance, list(writer.intact(dataset, "shard").values()))
    blocks = Snapshot(writer.layout, intact).embedding_blocks(dataset.provenance["layers"][0])
    stored = {index: word_ids for index, (word_ids, _) in zip(intact.of_kind("shard"), blocks, strict=True)}
    same = len(table.words) == dataset.provenance["n_words"]
    if same and intact.complete:
        table = _dealt_as_stored(table, stored)
    shards = words_by_shard(table.sentences, table.words)
    same &= table.n_shards == dataset.provenance["n_shards"] and all(
        index in shards and np.array_equal(word_ids, shards[index]["word_id"]) for index, word_ids in stored.items()
    )
    if not same:
        raise WarehouseError(
            f"The word table of {writer.layout.root} is damaged, and this version of icadb finds other words than "
            "the stored vectors belong to. Restore the file from a copy, or ingest into another folder (-w)."
        )
    store_words(writer, dataset, table.sentences, table.words)


def _dealt_as_stored(table: WordTable, word_ids_by_shard: dict[int, NDArray[np.int32]]) -> WordTable:
    """The files say which shard a sentence is in, whatever size of shard they were written with."""
    shard = np.full(len(table.sentences), -1)
    for index, word_ids in word_ids_by_shard.items():
        shard[table.words["sentence_id"].to_numpy()[word_ids]] = index
    return replace(table, sentences=table.sentences.with_columns(shard=pl.Series(shard).replace(-1, None)))


def store_words(writer: Writer, dataset: Dataset, sentences: pl.DataFrame, words: pl.DataFrame) -> None:
    draft = Draft(writer.layout, "corpus")
    draft.write("sentences", sentences)
    draft.write("words", words)
    writer.publish(dataset, draft)


def words_by_shard(sentences: pl.DataFrame, words: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """Each shard's words, in the order of its rows."""
    needed = words.select("word_id", "sentence_id", "position", "char_start", "char_end", "n_tokens")
    placed = needed.join(sentences.select("sentence_id", "shard"), on="sentence_id")
    shards = placed.sort("shard", "sentence_id", "position").partition_by("shard", maintain_order=True)
    return {shard["shard"][0]: shard for shard in shards}


def require_space(writer: Writer, n_vectors: int, dimension: int, advice: str) -> None:
    writer.require_space(4.05 * n_vectors * dimension, advice)
