"""Ingests a corpus with a model: makes every check that can fail, then stores the vectors a shard at a time."""

from functools import partial

import polars as pl

from icadb.common.errors import InputError
from icadb.common.progress import note
from icadb.common.tasks import run_tasks
from icadb.common.versions import library_versions
from icadb.ingest import datasets
from icadb.ingest.corpora import Corpus
from icadb.ingest.shards import ModelJob, words_a_shard
from icadb.ingest.word_table import WordTable, build_word_table
from icadb.models.encoder import load_tokenizer
from icadb.warehouse.arrays import Snapshot
from icadb.warehouse.draft import Draft
from icadb.warehouse.embedding_files import TRAINED_LINK_VECTORS
from icadb.warehouse.manifest import Dataset
from icadb.warehouse.writer import Writer

_TRIAL_SENTENCES = 40
_LIBRARIES = ("transformers", "tokenizers", "sentencepiece", "fugashi", "unidic-lite", "icu4py")


def encode_corpus(writer: Writer, corpus: Corpus, job: ModelJob, precision: str, overwrite: bool) -> None:
    settings = {
        "revision": job.checkpoint.revision,
        "untrained": job.checkpoint.untrained,
        "corpus_digest": corpus.digest(),
        "layers": list(job.layers),
        "parallel": corpus.parallel,
    } | ({"precision": "fp32"} if precision == "fp32" else {})
    dataset = datasets.resumable(writer, settings, overwrite)
    in_pairs = False
    if dataset is None or not dataset.complete:
        [in_pairs] = run_tasks("Checking memory", [job.check_memory], job.scheduler)
    if dataset is None:
        dataset = _begin(writer, corpus, job, settings)
    elif not writer.intact(dataset, "corpus"):
        datasets.restore_words(writer, dataset, _word_table(corpus, job))
    _add_missing_feats(writer, dataset, corpus)
    _encode_missing_shards(writer, dataset, job, in_pairs)
    if "model_id" not in dataset.provenance:
        [dataset.provenance["model_id"]] = run_tasks("Loading the model", [job.identify_model], job.scheduler)
        writer.save()


def _begin(writer: Writer, corpus: Corpus, job: ModelJob, settings: datasets.Settings) -> Dataset:
    table = _word_table(corpus, job)
    outline = job.checkpoint.outline()
    _require_space(writer, len(table.words), job, outline.width)
    with_words = table.words["sentence_id"].unique().sort()
    spread = with_words.gather_every(max(len(with_words) // _TRIAL_SENTENCES, 1))
    task = partial(job.try_model, [corpus.sentences[index] for index in spread], settings.get("precision", "auto"))
    [trial] = run_tasks("Loading the model", [task], job.scheduler)
    provenance = {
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
        "versions": library_versions(*_LIBRARIES),
    }
    if job.trained_link_layer is not None:
        provenance |= {"link_layer": TRAINED_LINK_VECTORS, "trained_link_layer": job.trained_link_layer}
    return datasets.begin(writer, provenance, table)


def _word_table(corpus: Corpus, job: ModelJob) -> WordTable:
    tokenizer = load_tokenizer(job.checkpoint)
    for lang in corpus.langs:
        tokenizer.frame(lang)  # refuses a language that the model lacks
    shard_size = words_a_shard(len(job.layers), job.checkpoint.outline().width)
    table = build_word_table(corpus.sentences, tokenizer, shard_size)
    if table.words.is_empty():
        raise InputError(f"{corpus.name} has no word that this model's tokenizer knows. Check the corpus.")
    kept = dict(table.words["lang"].value_counts().rows())
    for lang, dropped in table.dropped.items():
        share = dropped / max(dropped + kept.get(lang, 0), 1)
        note(f"  {lang:<8}{kept.get(lang, 0):>10,} words; {dropped:,} dropped for lack of a token ({share:.1%})")
    return table


def _add_missing_feats(writer: Writer, dataset: Dataset, corpus: Corpus) -> None:
    """Features shape no vector, so words that were stored without them get them, and all else stays."""
    feats = [
        (sentence_id, word.start, word.feats)
        for sentence_id, sentence in enumerate(corpus.sentences)
        for word in sentence.words or ()
        if word.feats
    ]
    stored = Snapshot(writer.layout, dataset)
    if not feats or (words := stored.words())["feats"].is_not_null().any():
        return
    found = pl.DataFrame(feats, {"sentence_id": pl.Int32, "char_start": pl.Int32, "feats": pl.String}, orient="row")
    words = words.drop("feats").join(found, on=["sentence_id", "char_start"], how="left").sort("word_id")
    datasets.store_words(writer, dataset, stored.sentences(), words)
    note("Added the treebank's features to the stored words. Repeat `icadb ica` to measure the axes with them.")


def _encode_missing_shards(writer: Writer, dataset: Dataset, job: ModelJob, in_pairs: bool) -> None:
    stored = Snapshot(writer.layout, dataset)
    sentences, done = stored.sentences(), writer.intact(dataset, "shard")
    shards = datasets.words_by_shard(sentences, stored.words())
    missing = {index: words for index, words in shards.items() if index not in done}
    if not missing:
        note("This ingest is already stored.")
        return
    n_words, precision = sum(map(len, missing.values())), dataset.provenance["precision"]
    _require_space(writer, n_words, job, stored.dimension)
    resumed = f", after {len(done)} finished shards" if done else ""
    note(f"Encoding {n_words:,} words in {precision}{resumed}.")
    tasks = [
        partial(
            job.encode_shard,
            sentences[words["sentence_id"].unique(maintain_order=True)],
            words,
            precision,
            Draft(writer.layout, "shard", index),
        )
        for index, words in missing.items()
    ]
    for draft in run_tasks("Encoding", tasks, job.scheduler, in_pairs=in_pairs and len(shards) > 1):
        writer.publish(dataset, draft)


def _require_space(writer: Writer, n_words: int, job: ModelJob, dimension: int) -> None:
    datasets.require_space(writer, n_words * job.n_stored_layers, dimension, "ingest fewer --layers or --sentences")
