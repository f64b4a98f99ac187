"""Prepares what the measures of every layer and fit share."""

from icadb.analysis.job import Job
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.warehouse.writer import Writer


def corpus_facts(writer: Writer, job: Job, scheduler: str | None) -> WordFacts:
    stored = job.stored
    return WordFacts.of(stored.words(), stored.sentences(), stored.dataset.provenance["parallel"])
