"""`icadb ingest`: settles what to store, from a corpus and a model or from files of vectors."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from icadb.common.errors import InputError
from icadb.common.layers import Layers, choose_layers, word_link_layer
from icadb.common.progress import note
from icadb.common.sizes import Size, memory_limit_bytes
from icadb.common.tasks import forget_kept
from icadb.ingest.corpora import read_corpus
from icadb.ingest.encoding_run import encode_corpus
from icadb.ingest.shards import ModelJob
from icadb.ingest.vectors_run import store_vectors
from icadb.models.checkpoint import Checkpoint
from icadb.warehouse import DEFAULT_LOCATION, Location, Warehouse
from icadb.warehouse.writer import writing

PAPER_MODEL = "facebook/m2m100_418M"

Source = str | os.PathLike[str]


def ingest(
    warehouse: Location = DEFAULT_LOCATION,
    corpus: Source | Sequence[Source] = (),
    *,
    model: Source = PAPER_MODEL,
    revision: str | None = None,
    untrained: bool = False,
    langs: str | Sequence[str] | None = None,
    sentences: int | None = None,
    layers: Layers = "all",
    vectors: Source | Sequence[Source] = (),
    words: int | None = None,
    encoding: str | None = None,
    parallel: bool | None = None,
    device: str = "auto",
    precision: Literal["auto", "fp32"] = "auto",
    overwrite: bool = False,
    memory_limit: Size | None = None,
    scheduler: str | None = None,
) -> Warehouse:
    """Store each word's vector at each layer. The defaults are the paper's; a repeated call resumes.

    `untrained` gives the model seeded random weights, as a control. `vectors` names files of word
    vectors to store in place of a corpus and a model, and `words` keeps the first so many of each.
    """
    if precision not in ("auto", "fp32"):
        raise InputError(f"The precision is auto or fp32, not {precision!r}.")
    limit = None if memory_limit is None else memory_limit_bytes(memory_limit)
    if vectors:
        for_text = {
            "a corpus": corpus,
            "--model": model != PAPER_MODEL or revision,
            "--untrained": untrained,
            "--langs": langs,
            "--sentences": sentences,
            "--layers": layers != "all",
            "--parallel": parallel,
        }
        if given := [name for name, value in for_text.items() if value]:
            raise InputError(
                f"--vectors stores ready-made vectors, so {given[0]} does not apply. Write --vectors before "
                "each file, and use --words N for the first N words."
            )
        with writing(warehouse, "ingest", create=True) as writer:
            store_vectors(writer, _listed(vectors), words, encoding, overwrite, limit)
        return Warehouse(warehouse)
    if words is not None:
        raise InputError("--words goes with --vectors. Use --sentences to shorten a corpus.")

    with writing(warehouse, "ingest", create=True) as writer:
        text = read_corpus(
            _listed(corpus),
            langs=langs.split(",") if isinstance(langs, str) else langs,
            sentences=sentences,
            encoding=encoding,
            parallel=parallel,
        )
        note(f"Taking the corpus as {'' if text.parallel else 'not '}parallel: {text.parallel_reason}.")
        checkpoint = replace(Checkpoint.find(model, revision), untrained=untrained)
        depth = checkpoint.outline().depth
        chosen = choose_layers(layers, range(depth + 1), "the model has")
        link_layer = word_link_layer(chosen, depth) if untrained and text.parallel else None
        job = ModelJob(checkpoint, tuple(chosen), link_layer, device, limit, scheduler)
        try:
            encode_corpus(writer, text, job, precision, overwrite)
        finally:
            forget_kept()
    return Warehouse(warehouse)


def _listed(sources: Source | Sequence[Source]) -> Sequence[Source]:
    return [sources] if isinstance(sources, str | os.PathLike) else sources
