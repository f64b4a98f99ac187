"""`icadb steer`: the model's output without an edit, with it, and under its control."""

import os
from collections.abc import Iterable, Sequence
from functools import partial

import polars as pl
import torch

from icadb.common.errors import InputError
from icadb.common.progress import note, progress
from icadb.ingest.corpora import read_corpus
from icadb.ingest.new_text import corpus_tag, ingested_model
from icadb.interventions.hooks import editing
from icadb.interventions.naming import Axis, NamedEdits, Pairs, pairs
from icadb.interventions.texts import Text, read_text
from icadb.lens.edits import Edit
from icadb.models.predictor import Batch, Predictor, like_lengths, load_predictor
from icadb.models.prompts import Question
from icadb.warehouse import Location, open_warehouse

_BATCH_LOGITS = 50_000_000  # the model's own logits, one for each token and entry of its vocabulary
_MOST_BATCH_TOKENS = 2048
_SCHEMA = dict.fromkeys(("text", "original", "edited", "control"), str) | {"effect": float, "effect_control": float}

Row = tuple[str, str, str, str, float, float]


def steer(
    warehouse: Location,
    text: str | Sequence[str] | os.PathLike[str],
    lang: str,
    layer: int,
    *,
    ablate: Axis | Iterable[Axis] = (),
    add: Pairs[float] = (),
    swap: Pairs[Axis] = (),
    to: str | None = None,
    words: Sequence[str] = (),
    lineage: bool = False,
    seed: int = 0,
    encoding: str | None = None,
    model: str | os.PathLike[str] | None = None,
    device: str = "auto",
) -> pl.DataFrame:
    """Translate, fill the masks of, or continue a sentence, several, or the `Path` of a file of them, under edits.

    An axis is a number, a label, or a word of the corpus, which stands for the axis where it scores highest.
    The edits apply to all of a text's tokens, or only to `words`. `seed` chooses the control's direction.
    Columns: text, original, edited, control, effect, effect_control (the nats that the original output loses), edit.
    """
    store = open_warehouse(warehouse)
    stored = store.snapshot()
    checkpoint = ingested_model(store.provenance, model)
    named = NamedEdits(store, layer, corpus_tag(lang, store.provenance["langs"]), lineage)
    for axis in [ablate] if isinstance(ablate, int | str) else ablate:
        named.ablate(axis)
    for axis, amount in pairs(add):
        named.add(axis, amount)
    for axis, other in pairs(swap):
        named.swap(axis, other)

    strings = _strings(text, lang, encoding)
    predictor = load_predictor(checkpoint, device)
    texts = []
    for number, string in enumerate(strings, 1):
        try:
            texts.append(read_text(stored, predictor.prompter, string, lang, to))
            if predictor.prompter.kind == "masked" and not texts[-1].masks:
                raise InputError(f"{checkpoint.name} fills in masks. Write [MASK] in place of a word of the text.")
        except InputError as error:
            raise InputError(f"Sentence {number}: {error}" if len(strings) > 1 else str(error)) from None
    words = [words] if isinstance(words, str) else words
    for word in words:
        if not any(one.find(word) for one in texts):
            raise InputError(f"The text has no word {word!r}. Name one of its words, or leave out --word.")

    rows: dict[int, Row] = {}
    batch_tokens = min(_BATCH_LOGITS // len(predictor.prompter.tokenizer.hf), _MOST_BATCH_TOKENS)
    with torch.no_grad(), progress("Steering", len(texts)) as advance:
        for indices in like_lengths([len(one.prompt.ids) for one in texts], batch_tokens):
            found = _steered(predictor, [texts[index] for index in indices], named.edits, words, seed)
            rows.update(zip(indices, found, strict=True))
            advance(len(indices))
    frame = pl.DataFrame([rows[index] for index in range(len(texts))], _SCHEMA, orient="row")
    return frame.with_columns(edit=pl.lit("; ".join(named.descriptions) or "none"))


def _strings(text: str | Sequence[str] | os.PathLike[str], lang: str, encoding: str | None) -> Sequence[str]:
    if not isinstance(text, os.PathLike):
        return [text] if isinstance(text, str) else text
    sentences = read_corpus([f"{lang}={os.fspath(text)}"], encoding=encoding).sentences
    note(f"Read {len(sentences):,} sentences from {os.fspath(text)}.")
    return [sentence.text for sentence in sentences]


def _steered(predictor: Predictor, texts: list[Text], edits: list[Edit], words: Sequence[str], seed: int) -> list[Row]:
    edited = partial(editing, predictor.model, *edits, new_tokens=not words, seed=seed)
    prompts = predictor.prompt_batch([text.prompt for text in texts])
    outputs = [predictor.write(prompts)]
    asked = predictor.batch([_question(predictor, text, ids) for text, ids in zip(texts, outputs[0], strict=True)])
    likelihood = predictor.log_probabilities(asked)
    losses = []
    for control in (False, True):
        with edited(tokens=_chosen_tokens(prompts, texts, words), control=control):
            outputs.append(predictor.write(prompts))
        with edited(tokens=_chosen_tokens(asked, texts, words), control=control):
            losses.append((likelihood - predictor.log_probabilities(asked)).tolist())
    shown = [[shown_output(predictor, *pair) for pair in zip(texts, ids, strict=True)] for ids in outputs]
    return list(zip((text.string for text in texts), *shown, *losses, strict=True))


def _chosen_tokens(batch: Batch, texts: list[Text], words: Sequence[str]) -> torch.Tensor:
    if not words:
        return batch.text
    chosen = torch.zeros_like(batch.text)
    for row, (text, padding) in enumerate(zip(texts, batch.inputs["attention_mask"].argmax(1).tolist(), strict=True)):
        places = [place for word in words for found in text.find(word) for place in text.places_of(found)]
        chosen[row, [padding + place for place in places]] = True
    return chosen


def _question(predictor: Predictor, text: Text, output: list[int]) -> Question:
    if text.masks:
        return Question(text.prompt, [], [place for mask in text.masks for place in text.places_of(mask)], output)
    return predictor.prompter.written(text.prompt, output)


def shown_output(predictor: Predictor, text: Text, output: list[int]) -> str:
    """The translation or continuation, or the text with its masks filled."""
    if not text.masks:
        return predictor.text(output).strip()
    filled = text.string
    for mask, token in reversed(list(zip(text.masks, output, strict=True))):
        filled = filled[: mask.start] + predictor.prompter.tokenizer.hf.decode([token]).strip() + filled[mask.end :]
    return filled
