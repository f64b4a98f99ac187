"""Prepares what the measures of every layer and fit share: facts about the words, and their links."""

from functools import partial

from icadb.analysis.job import Job
from icadb.analysis.measuring.translations import Lines
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.word_linking import link_words
from icadb.common.progress import note
from icadb.common.tasks import run_tasks
from icadb.warehouse.misalignment import describe_misalignment
from icadb.warehouse.writer import Writer


def corpus_facts(writer: Writer, job: Job, scheduler: str | None) -> WordFacts:
    """A parallel corpus's words are linked first, unless they have been."""
    stored, dataset = job.stored, job.stored.dataset
    words = stored.words()
    facts = WordFacts.of(words, dataset.has_sentences)
    if not dataset.provenance["parallel"] or len(facts.lang_names) < 2:
        return facts
    lines = Lines.of(stored.sentences(), facts.sentence)
    if not writer.intact(dataset, "word_links"):
        writer.publish(
            dataset, *run_tasks("Linking words", [partial(link_words, job, lines, facts.sentence)], scheduler)
        )
    part = dataset.of_kind("word_links")[0]
    misaligned = stored.frame(part, "misaligned_lines")
    for message in describe_misalignment(misaligned):
        note(message)
    return facts.translated(lines.without(misaligned), stored.frame(part, "word_links"))
