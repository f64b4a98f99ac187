"""`icadb ingest`: settles what to encode, then stores it a shard at a time."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import polars as pl

from icadb.common.errors import InputError, WarehouseError
from icadb.common.layers import Layers, choose_layers
from icadb.common.progress import note
from icadb.common.sizes import Size, memory_limit_bytes
from icadb.common.tasks import forget_kept, run_tasks
from icadb.common.versions import library_versions
from icadb.ingest.corpora import Corpus, read_corpus
from icadb.ingest.shards import ModelJob, words_a_shard
from icadb.ingest.word_table import WordTable, build_word_table
from icadb.models.checkpoint import Checkpoint
from icadb.models.encoder import load_tokenizer
from icadb.warehouse import DEFAULT_LOCATION, Location, Warehouse
from icadb.warehouse.arrays import Snapshot
from icadb.warehouse.draft import Draft
from icadb.warehouse.manifest import Dataset
from icadb.warehouse.writer import Writer, writing

PAPER_MODEL = "facebook/m2m100_418M"

Source = str | os.PathLike[str]

_TRIAL_SENTENCES = 40
_SETTING_NAMES = {
    "revision": "model or revision",
    "corpus_digest": "corpus",
    "parallel": "--parallel setting",
}


def ingest(
    warehouse: Location = DEFAULT_LOCATION,
    corpus: Source | Sequence[Source] = (),
    *,
    model: Source = PAPER_MODEL,
    revision: str | None = None,
    langs: str | Sequence[str] | None = None,
    sentences: int | None = None,
    layers: Layers = "all",
    encoding: str | None = None,
    parallel: bool | None = None,
    device: str = "auto",
    precision: Literal["auto", "fp32"] = "auto",
    overwrite: bool = False,
    memory_limit: Size | None = None,
    scheduler: str | None = None,
) -> Warehouse:
    """Store each word's vector at each layer. The defaults are the paper's; a repeated call resumes."""
    if precision not in ("auto", "fp32"):
        raise InputError(f"The precision is auto or fp32, not {precision!r}.")
    limit = None if memory_limit is None else memory_limit_bytes(memory_limit)
    with writing(warehouse, "ingest", create=True) as writer:
        text = read_corpus(
            [corpus] if isinstance(corpus, str | os.PathLike) else corpus,
            langs=langs.split(",") if isinstance(langs, str) else langs,
            sentences=sentences,
            encoding=encoding,
            parallel=parallel,
        )
        note(f"Taking the corpus as {'' if text.parallel else 'not '}parallel: {text.parallel_reason}.")
        checkpoint = Checkpoint.find(model, revision)
        depth = checkpoint.outline().depth
        job = ModelJob(checkpoint, tuple(choose_layers(layers, range(depth + 1), "the model has")), device)
        settings = {
            "revision": checkpoint.revision,
            "corpus_digest": text.digest(),
            "layers": list(job.layers),
            "parallel": text.parallel,
        } | ({"precision": "fp32"} if precision == "fp32" else {})
        try:
            dataset = _resumable(writer, settings, overwrite)
            if dataset is None or not dataset.complete:
                list(run_tasks("Checking memory", [partial(job.check_memory, limit)], scheduler))
            if dataset is None or not writer.intact(dataset, "corpus"):
                dataset = _begin(writer, dataset, text, job, settings, scheduler)
            _encode_missing_shards(writer, dataset, text, job, scheduler)
        finally:
            forget_kept()
    return Warehouse(warehouse)


def _resumable(writer: Writer, settings: dict[str, Any], overwrite: bool) -> Dataset | None:
    """The stored dataset with these settings, if there is one."""
    current, pending = writer.manifest.current, writer.manifest.pending
    if current is None or not _differences(current, settings):
        return current
    if not overwrite:
        raise WarehouseError(
            f"{writer.layout.root} holds {current.provenance['model']} on {current.provenance['corpus']}, and "
            f"this command differs in its {' and '.join(_differences(current, settings))}. Use another "
            "folder (-w), or add --overwrite to replace the vectors and their fits."
        )
    return pending if pending and not _differences(pending, settings) else None


def _differences(dataset: Dataset, settings: dict[str, Any]) -> list[str]:
    return [_SETTING_NAMES.get(key, key) for key, value in settings.items() if dataset.provenance[key] != value]


def _begin(
    writer: Writer,
    dataset: Dataset | None,
    corpus: Corpus,
    job: ModelJob,
    settings: dict[str, Any],
    scheduler: str | None,
) -> Dataset:
    """Make every check that can fail, then store the words."""
    tokenizer = load_tokenizer(job.checkpoint)
    for lang in corpus.langs:
        tokenizer.frame(lang)
    outline = job.checkpoint.outline()
    width = outline.width
    table = build_word_table(corpus.sentences, tokenizer, words_a_shard(len(job.layers), width))
    if table.words.is_empty():
        raise InputError(f"{corpus.name} has no word that this model's tokenizer knows. Check the corpus.")
    _note_counts(table)
    if dataset is None:
        _require_space(writer, len(table.words), len(job.layers), width)
        with_words = table.words["sentence_id"].unique().sort()
        spread = with_words.gather_every(max(len(with_words) // _TRIAL_SENTENCES, 1))
        trial_sentences = [corpus.sentences[index] for index in spread]
        task = partial(job.try_model, trial_sentences, settings.get("precision", "auto"))
        [trial] = run_tasks("Loading the model", [task], scheduler)
        vectors = json.dumps([settings["revision"], settings["corpus_digest"]])
        writer.prepare()
        dataset = writer.begin(
            {
                "model": job.checkpoint.name,
                "model_is_local": job.checkpoint.local,
                "model_id": trial.model_id,
                "corpus": corpus.name,
                "langs": corpus.langs,
                **settings,
                "precision": trial.precision,
                "device": trial.device,
                "depth": outline.depth,
                "dimension": trial.dimension,
                "n_sentences": len(table.sentences),
                "n_words": len(table.words),
                "dropped_words": table.dropped,
                "n_shards": table.n_shards,
                "vectors_id": hashlib.sha256(vectors.encode()).hexdigest()[:16],
                "versions": library_versions(
                    "transformers", "tokenizers", "sentencepiece", "fugashi", "unidic-lite", "icu4py"
                ),
            }
        )
    draft = Draft(writer.layout, "corpus")
    draft.write("sentences", table.sentences)
    draft.write("words", table.words)
    writer.publish(dataset, draft)
    return dataset


def _encode_missing_shards(
    writer: Writer, dataset: Dataset, corpus: Corpus, job: ModelJob, scheduler: str | None
) -> None:
    stored = Snapshot(writer.layout, dataset)
    done = list(writer.intact(dataset, "shard"))
    words = (
        stored.words()
        .select("word_id", "sentence_id", "position", "char_start", "n_tokens")
        .join(stored.sentences().select("sentence_id", "shard"), on="sentence_id")
        .filter(~pl.col("shard").is_in(done))
        .sort("shard", "sentence_id", "position")
    )
    if words.is_empty():
        note("This ingest is already stored.")
        return
    _require_space(writer, len(words), len(job.layers), stored.dimension)
    precision = dataset.provenance["precision"]
    resumed = f", after {len(done)} finished shards" if done else ""
    note(f"Encoding {len(words):,} words in {precision}{resumed}.")
    tasks = [
        partial(
            job.encode_shard,
            [corpus.sentences[index] for index in shard["sentence_id"].unique(maintain_order=True)],
            shard,
            precision,
            Draft(writer.layout, "shard", shard["shard"][0]),
        )
        for shard in words.partition_by("shard", maintain_order=True)
    ]
    for draft in run_tasks("Encoding", tasks, scheduler):
        writer.publish(dataset, draft)


def _require_space(writer: Writer, n_words: int, n_layers: int, dimension: int) -> None:
    writer.require_space(4.05 * n_words * n_layers * dimension, "ingest fewer --layers or --sentences")


def _note_counts(table: WordTable) -> None:
    kept = dict(table.words["lang"].value_counts().rows())
    for lang, dropped in table.dropped.items():
        share = dropped / max(dropped + kept.get(lang, 0), 1)
        note(f"  {lang:<8}{kept.get(lang, 0):>10,} words; {dropped:,} dropped for lack of a token ({share:.1%})")
