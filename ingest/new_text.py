"""Reads new text as a warehouse's corpus was read: with its model, its language tags and its words."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from icadb.common.errors import InputError, WarehouseError
from icadb.common.languages import language_tag, match_language
from icadb.common.model_identity import Provenance, same_model
from icadb.common.text import MAX_SENTENCE_CHARS, Sentence
from icadb.ingest.stored_words import realign
from icadb.models.checkpoint import Checkpoint
from icadb.models.tokens import Tokenizer
from icadb.models.word_tokens import Aligned, align
from icadb.warehouse.arrays import Snapshot


def ingested_model(provenance: Provenance, moved_to: str | os.PathLike[str] | None = None) -> Checkpoint:
    """The model that made a warehouse's vectors. `moved_to` names a copy of it."""
    if not provenance.get("has_sentences", True):
        raise WarehouseError("These vectors came from a file, so there is no model to run. Ingest a corpus for that.")
    untrained = provenance.get("untrained", False)
    if not provenance["model_is_local"] and moved_to is None:
        return Checkpoint(provenance["model"], provenance["revision"], local=False, untrained=untrained)
    if moved_to is None and not Path(provenance["model"]).is_dir():
        raise InputError(f"The model's folder {provenance['model']} is not here. Name it, or a copy, with --model.")
    found = replace(Checkpoint.find(moved_to or provenance["model"]), untrained=untrained)
    described = {"model": found.name, "revision": found.revision, "untrained": untrained}
    if same_model(provenance, described) or same_model(provenance, described | {"model_id": found.model_id()}):
        return found
    advice = "" if "model_id" in provenance else " If it is a copy, repeat `icadb ingest` so that copies are known."
    raise InputError(
        f"{found.name} is not the model that was ingested ({provenance['model']}, "
        f"{provenance['revision']}). Name that one with --model.{advice}"
    )


def read_sentence(stored: Snapshot, text: str, lang: str, tokenizer: Tokenizer) -> tuple[Sentence, Aligned]:
    """The text's words and tokens. A corpus sentence keeps its stored words, which a treebank may have drawn."""
    if len(text) > MAX_SENTENCE_CHARS:
        raise InputError(f"The text has {len(text):,} characters; the limit is {MAX_SENTENCE_CHARS:,}.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise InputError("The text is not valid Unicode. Set your terminal's encoding to UTF-8.")
    sentence = Sentence(corpus_tag(lang, stored.dataset.provenance["langs"]), 1, text)
    same = stored.sentences().filter(lang=sentence.lang, text=text)
    if same.is_empty():
        aligned = next(align([sentence], tokenizer))
    else:
        [(_, aligned)] = stored_sentences(stored, [same["sentence_id"][0]], tokenizer)
    if not aligned.words:
        raise InputError("The text has no word that the model's tokenizer knows.")
    return sentence, aligned


def stored_sentences(
    stored: Snapshot, sentence_ids: Sequence[int], tokenizer: Tokenizer
) -> list[tuple[Sentence, Aligned]]:
    """These corpus sentences, in this order, with their stored words in reading order."""
    words = stored.words().filter(pl.col("sentence_id").is_in(list(sentence_ids)))
    return realign(stored.sentences()[list(sentence_ids)], words, tokenizer)


def corpus_tag(lang: str, corpus_langs: list[str]) -> str:
    """A bare `pt` on a `pt-BR` corpus is `pt-BR`. A script or region that the user names, as in `zh-Hant`, is kept."""
    tag = language_tag(lang)
    return tag if "-" in lang or "_" in lang else match_language(tag, corpus_langs) or tag
