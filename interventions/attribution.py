"""`icadb why`: the axes, layers and source words that made the model write a word."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import polars as pl
import torch

from icadb.common.errors import InputError
from icadb.common.layers import Layers, choose_layers
from icadb.common.spelling import spelling_of
from icadb.common.text import Sentence, Word
from icadb.ingest.new_text import corpus_tag, ingested_model
from icadb.interventions.hooks import Shift
from icadb.interventions.steering import shown_output
from icadb.interventions.texts import Text, read_text
from icadb.lens.edits import Edit
from icadb.lens.lens import Lens
from icadb.models.predictor import Predictor, load_predictor
from icadb.models.prompts import Question
from icadb.models.replay import Recording, Replayer, load_replayer
from icadb.models.words import split_words
from icadb.warehouse import Location, open_warehouse

_SHORTLIST = 12  # axes of a layer that are really ablated, or more if more rows are wanted
_SOURCES = 2  # an axis is ablated alone on this many words by the gradient, and as many by score
_BATCH_TOKENS = 2048


class _Site(NamedTuple):
    """One layer in the unedited pass. Both matrices are tokens x axes."""

    lens: Lens
    recording: Recording
    scores: torch.Tensor
    estimates: torch.Tensor  # gradient times score: to first order, what ablating there would cost

    def shortlist(self, n: int) -> list[int]:
        """Half by the gradient, and half by the length of the move.

        Where the model is sure, the gradient is flat for the very axis that made it sure, so it would miss that one.
        """
        lengths = self.scores.abs().amax(0) * torch.from_numpy(self.lens.mixing.copy()).norm(dim=1)
        rankings = torch.stack([self.estimates.sum(0), lengths]).argsort(descending=True)
        return list(dict.fromkeys((rankings.T.flatten() + 1).tolist()))[:n]


def why(
    warehouse: Location,
    text: str,
    lang: str,
    word: str,
    *,
    to: str | None = None,
    layers: Layers = "all",
    n: int = 10,
    model: str | os.PathLike[str] | None = None,
    device: str = "auto",
) -> pl.DataFrame:
    """The `n` axes whose ablation costs `word` most log-probability. Every effect is measured, none estimated.

    `word` is a word of the translation or continuation; for a masked model, a word of the text or one for its mask.
    Columns: layer, axis, effect, effect_control, source_word, source_effect (of ablating on that word alone),
    score (of that word), char_start, char_end, kind, name, label, stability, text, output, word.
    """
    if n < 1:
        raise InputError(f"Ask for at least 1 axis, not {n}.")
    store = open_warehouse(warehouse)
    chosen = choose_layers(layers, store.require_fitted(), "the warehouse has fitted")
    stored = store.snapshot()
    predictor = load_predictor(ingested_model(store.provenance, model), device)
    read = read_text(stored, predictor.prompter, text, lang, to)
    if predictor.prompter.kind == "masked":
        question, read, output = _masked_question(predictor, read, word.strip())
    else:
        question, read, output = _written_question(predictor, read, word.strip(), corpus_tag(to or lang, []))
    tester = _Tester(load_replayer(predictor), question, [stored.lens(layer) for layer in chosen])

    effects: dict[tuple[int, int], float] = {}
    for site in tester.sites:
        axes = site.shortlist(max(n, _SHORTLIST))
        effects |= {(site.lens.layer, axis): loss for axis, loss in zip(axes, tester.losses(site, axes), strict=True)}
    best = sorted(effects, key=effects.__getitem__, reverse=True)[:n]
    rows = []
    for site in tester.sites:
        here = {axis: effects[layer, axis] for layer, axis in best if layer == site.lens.layer}
        rows += _details(tester, site, read, here)
    names = store.sql("SELECT layer, axis, kind, name, label, stability FROM axes LEFT JOIN labels USING (layer, axis)")
    named = pl.DataFrame(rows).join(names, on=["layer", "axis"], how="left").sort("effect", descending=True)
    return named.with_columns(text=pl.lit(read.string), output=pl.lit(output), word=pl.lit(word.strip()))


class _Tester:
    """Runs one question forwards and backwards once, and then again under any ablations."""

    def __init__(self, replayer: Replayer, question: Question, lenses: Sequence[Lens]) -> None:
        self._replayer, self._question = replayer, question
        stack, batch = replayer.predictor.stack, replayer.predictor.batch([question])
        states: list[torch.Tensor] = []

        def watch(found: torch.Tensor) -> torch.Tensor:
            states.append(found.requires_grad_())
            return found

        with torch.enable_grad(), ExitStack() as hooks:
            for lens in lenses:
                hooks.enter_context(stack.at(lens.layer, watch))
            final, recordings = replayer.record(batch, [lens.layer for lens in lenses])
            likelihood = replayer.log_probabilities(final, batch.answer).sum()
            gradients = torch.autograd.grad(likelihood, states)
        self._likelihood = likelihood.item()
        self.sites = []
        for lens, recording, state, gradient in zip(lenses, recordings, states, gradients, strict=True):
            scores = torch.from_numpy(lens.scores(state[0].detach().cpu().numpy())) * batch.text[0, :, None].cpu()
            slopes = torch.from_numpy(gradient[0].cpu().numpy() @ lens.mixing.T)
            self.sites.append(_Site(lens, recording, scores, scores * slopes))

    @torch.no_grad()
    def losses(
        self, site: _Site, axes: Sequence[int], places: Sequence[list[int]] | None = None, *, control: bool = False
    ) -> list[float]:
        """What the answer loses when each axis is ablated: on the whole text, or at its own `places`."""
        replayer, predictor = self._replayer, self._replayer.predictor
        size = max(_BATCH_TOKENS // (len(self._question.prompt.ids) + len(self._question.decoder_ids)), 1)
        losses = []
        for first in range(0, len(axes), size):
            edits = [Edit.ablate(site.lens, axis) for axis in axes[first : first + size]]
            batch = predictor.batch([self._question] * len(edits))
            tokens = batch.text if places is None else torch.zeros_like(batch.text)
            for row, chosen in enumerate(places[first : first + size] if places else ()):
                tokens[row, chosen] = True
            shift = Shift.per_row(edits, [edit.control_direction(0, 0) if control else None for edit in edits])
            with predictor.stack.at(site.lens.layer, partial(shift.apply, tokens)):
                final = replayer.replay(batch, site.recording.rows([0] * len(edits)))
            likelihoods = batch.by_question(replayer.log_probabilities(final, batch.answer))
            losses += (self._likelihood - likelihoods).tolist()
        return losses


def _details(tester: _Tester, site: _Site, text: Text, effects: dict[int, float]) -> list[dict[str, object]]:
    """Each axis's control, and the word of the text on which ablating it costs most."""
    axes = list(effects)
    places = [text.places_of(word) for word in text.words]
    estimates = torch.stack([site.estimates[one].sum(0) for one in places])
    scores = torch.stack([site.scores[one].mean(0) for one in places])
    likeliest = torch.cat([ranking.argsort(0, descending=True)[:_SOURCES] for ranking in (estimates, scores.abs())])
    tried = sorted({(axis, index) for axis in axes for index in likeliest[:, axis - 1].tolist()})
    losses = tester.losses(site, [axis for axis, _ in tried], [places[index] for _, index in tried])
    rows: list[dict[str, object]] = []
    for axis, control in zip(axes, tester.losses(site, axes, control=True), strict=True):
        loss, index = max((loss, index) for loss, (other, index) in zip(losses, tried, strict=True) if other == axis)
        source = text.words[index]
        rows.append(
            {
                "layer": site.lens.layer,
                "axis": axis,
                "effect": effects[axis],
                "effect_control": control,
                "source_word": text.spelt(source),
                "source_effect": loss,
                "score": scores[index, axis - 1].item(),
                "char_start": source.start,
                "char_end": source.end,
            }
        )
    return rows


def _masked_question(predictor: Predictor, text: Text, word: str) -> tuple[Question, Text, str]:
    """Ask for the word in the text's mask, or else hide it where the text has it."""
    if len(text.masks) > 1:
        raise InputError(f"The text has {len(text.masks)} masks. Keep the one in which to explain {word!r}.")
    if not text.masks:
        if not (found := text.find(word)):
            raise InputError(f"The text has neither the word {word!r} nor a [MASK] to put it in.")
        return predictor.prompter.masked(text.prompt, text.tokens_of(found[0])), text, text.string
    [mask] = text.masks
    spaced = text.string[mask.start - 1 : mask.start].isspace()
    answer = _word_ids(predictor, word, spaced)
    [output] = predictor.write(predictor.prompt_batch([text.prompt]))
    [place] = text.places_of(mask)
    widened = text.with_mask_of(len(answer))
    question = Question(widened.prompt, [], list(range(place, place + len(answer))), answer)
    if not predictor.prompter.fits(question):
        raise InputError("The text and the word are longer than the model takes. Shorten them.")
    return question, widened, shown_output(predictor, text, output)


def _written_question(predictor: Predictor, text: Text, word: str, lang: str) -> tuple[Question, Text, str]:
    """Ask for the word where the model first writes it. What a causal model wrote before it joins the text."""
    [ids] = predictor.write(predictor.prompt_batch([text.prompt]))
    output = predictor.text(ids)
    words: list[Word] = split_words(Sentence(lang, 1, output))
    found = next((one for one in words if spelling_of(output[one.start : one.end]) == spelling_of(word)), None)
    if found is None:
        spelt = " ".join(output[one.start : one.end] for one in words)
        raise InputError(f"The model did not write {word!r}. Give --word one of the words that it wrote: {spelt}")
    # A token that ends inside a character decodes to U+FFFD, and is counted with the character's last token.
    ends = [len(predictor.text(ids[: count + 1]).rstrip("\ufffd")) for count in range(len(ids))]
    first = next(index for index, end in enumerate(ends) if end > found.start)
    last = next(index for index, end in enumerate(ends) if end >= found.end)
    while first and predictor.text(ids[:first]).endswith("\ufffd"):
        first -= 1
    question = predictor.prompter.written(text.prompt, ids[: last + 1], first)
    if predictor.prompter.kind == "causal":
        text = text.continued(output[: found.start].rstrip(), ends[:first], words[: words.index(found)])
    return question, text, output.strip()


def _word_ids(predictor: Predictor, word: str, spaced: bool) -> list[int]:
    hf = predictor.prompter.tokenizer.hf
    ids: list[int] = hf(" " * spaced + word, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    if ids and not spaced and not hf.decode(ids[:1]).strip():
        ids = ids[1:]  # sentencepiece's bare word start, which unspaced text does not have
    if not ids or hf.unk_token_id in ids:
        raise InputError(f"The model's tokenizer does not know {word!r}. Choose another word.")
    return ids
