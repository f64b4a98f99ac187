"""Copies one fit into a warehouse of its own, without word vectors and with few scores."""

import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl

from icadb.warehouse.draft import Draft
from icadb.warehouse.layout import Layout
from icadb.warehouse.manifest import Part
from icadb.warehouse.store import Warehouse
from icadb.warehouse.writer import writing


def write_export(store: Warehouse, folder: Path, scores: pl.DataFrame, sentences: bool) -> None:
    """The fit becomes the copy's main one. `scores` has the layer, axis, word_id and value of those to keep."""
    stored = store.snapshot()
    provenance = stored.dataset.provenance | {"model": store.title, "exported": True}
    if not sentences:
        provenance["sentences_left_out"] = True

    def table_of(part: Part, table: str) -> pl.DataFrame:
        if table == "scores":
            return scores.filter(layer=part.index).drop("layer")
        frame = stored.frame(part, table)
        if table == "layers":
            return frame.with_columns(scores_kept=pl.lit("heatmap"))
        return frame if sentences else _without_sentences(table, frame, store.provenance["langs"])

    with writing(folder, "export", create=True) as writer:
        writer.prepare()
        drafts = []
        for part in stored.dataset.visible_parts:
            if part.kind != "shard":
                draft = Draft(writer.layout, part.kind, part.index, part.settings, part.needs)
                if part.kind == "fit":
                    draft = replace(draft, settings=part.settings | {"scores": "heatmap"})
                for file in part.files:
                    draft.write(file.table, table_of(part, file.table))
                drafts.append(draft)
        # A part that arrived after one that needs it would drop that one.
        writer.publish(writer.begin(provenance), *sorted(drafts, key=lambda draft: bool(draft.needs)))
    shutil.copyfile(store.layout.labels, Layout(folder).labels)
    for lock in folder.glob(".icadb-*.lock"):
        lock.unlink()


def _without_sentences(table: str, frame: pl.DataFrame, langs: list[str]) -> pl.DataFrame:
    """Words with their places would spell the text out, so each language's go into one empty sentence."""
    if table == "sentences":
        return pl.DataFrame({"lang": langs, "line": 1, "text": "", "shard": 0}).with_row_index("sentence_id")
    if table == "words":
        sentence = pl.col("lang").replace_strict(langs, range(len(langs)))
        return frame.with_columns(sentence_id=sentence, position=None, char_start=None, char_end=None)
    return frame.clear() if table == "word_links" else frame
