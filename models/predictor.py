"""Runs a whole model, with its decoder and head: what it writes, and how likely it finds an answer."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from icadb.common.device import choose_device
from icadb.common.tasks import kept_between_tasks
from icadb.models.checkpoint import Checkpoint
from icadb.models.products import Products
from icadb.models.prompts import Prompt, Prompter, Question
from icadb.models.stack import Stack

_CONTINUATION_TOKENS = 20
_TRANSLATION_GROWTH, _TRANSLATION_SLACK = 3, 10  # the longest translation, from the text's number of tokens


class Batch:
    """Questions as padded tensors. Answer token i belongs to question `rows[i]` and is read at `places[i]`."""

    def __init__(
        self, questions: Sequence[Question], pad_id: int, device: torch.device, *, length: int = 0, left: bool = False
    ) -> None:
        def padded(rows: list[list[int]], fill: int, length: int) -> torch.Tensor:
            length = max(length, *map(len, rows))
            gaps = [[fill] * (length - len(row)) for row in rows]
            return torch.tensor([gap + row if left else row + gap for gap, row in zip(gaps, rows, strict=True)]).to(
                device
            )

        prompts = [question.prompt for question in questions]
        self.inputs = {
            "input_ids": padded([prompt.ids for prompt in prompts], pad_id, length),
            "attention_mask": padded([[1] * len(prompt.ids) for prompt in prompts], 0, length),
        }
        if questions[0].decoder_ids:
            self.inputs["decoder_input_ids"] = padded([question.decoder_ids for question in questions], pad_id, 0)
        self.text = padded([[i in prompt.text for i in range(len(prompt.ids))] for prompt in prompts], 0, length).bool()
        self.rows = torch.tensor([row for row, one in enumerate(questions) for _ in one.places], device=device)
        self.places = torch.tensor([place for one in questions for place in one.places], device=device)
        self.answer = torch.tensor([token for one in questions for token in one.answer], device=device)

    def by_question(self, values: torch.Tensor) -> torch.Tensor:
        """Add up what was read for each answer's tokens."""
        return values.new_zeros(len(self.text), *values.shape[1:]).index_add(0, self.rows, values)


class Predictor:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self.name = checkpoint.name
        self.prompter = Prompter(checkpoint)
        self.device = choose_device(device)
        self.model = checkpoint.whole_model()
        self.stack = Stack(self.model)
        self.stack.require_sites()
        self._products = Products(self.device, keep_casts=True)
        self.model.to(self.device)

    def batch(self, questions: Sequence[Question], length: int = 0) -> Batch:
        """Padded to the longest prompt, or to `length` if that is more."""
        return Batch(questions, self.prompter.tokenizer.pad_id, self.device, length=length)

    def prompt_batch(self, prompts: Sequence[Prompt]) -> Batch:
        """For `write`. A causal model goes on from the last column, so its padding comes first."""
        questions = [Question(prompt, prompt.opening, [], []) for prompt in prompts]
        return Batch(questions, self.prompter.tokenizer.pad_id, self.device, left=self.prompter.kind == "causal")

    def running(self, bfloat16: bool = False) -> AbstractContextManager[None]:
        """The fastest kernels, unless gradients are wanted."""
        return nullcontext() if torch.is_grad_enabled() else self._products.running(bfloat16)

    def run(self, batch: Batch, bfloat16: bool = False) -> Any:
        no_cache = {} if self.prompter.kind == "masked" else {"use_cache": False}
        with self.running(bfloat16):
            return self.model(**batch.inputs, **no_cache)

    def log_probabilities(self, batch: Batch, bfloat16: bool = False) -> torch.Tensor:
        """Of each question's answer, from the model's own logits."""
        logits = self.run(batch, bfloat16).logits[batch.rows, batch.places].float()
        return batch.by_question(logits.log_softmax(-1).gather(1, batch.answer[:, None])[:, 0])

    @torch.no_grad()
    def write(self, batch: Batch) -> list[list[int]]:
        """Each prompt's greedy translation or continuation, with its end token; or the best token for each mask."""
        ids = batch.inputs["input_ids"]
        if self.prompter.kind == "masked":
            best = self.run(batch).logits.argmax(-1)
            return [row[masks].tolist() for row, masks in zip(best, ids == self.prompter.mask_id(), strict=True)]

        tokenizer = self.prompter.tokenizer
        given = batch.inputs.get("decoder_input_ids", ids)
        if self.prompter.kind == "causal":
            limits = [_CONTINUATION_TOKENS] * len(ids)
            options = {}
        else:
            limits = (batch.text.sum(1) * _TRANSLATION_GROWTH + _TRANSLATION_SLACK).tolist()
            options = {"decoder_start_token_id": int(given[0, 0])}
        with self.running():
            written = self.model.generate(
                **batch.inputs,
                **options,
                **_GREEDY,
                max_length=min(given.shape[1] + max(limits), tokenizer.window),
                pad_token_id=tokenizer.pad_id,
            )
        ends = self.model.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        rows = [row[:limit] for row, limit in zip(written[:, given.shape[1] :].tolist(), limits, strict=True)]
        return [row[: next((i + 1 for i, token in enumerate(row) if token in ends), None)] for row in rows]

    def text(self, ids: Sequence[int]) -> str:
        return str(self.prompter.tokenizer.hf.decode(ids, skip_special_tokens=True))


# A checkpoint's own settings for beams, sampling and penalties would blur what an edit did.
_GREEDY = {
    "num_beams": 1,
    "do_sample": False,
    "early_stopping": False,
    "length_penalty": 1.0,
    "repetition_penalty": 1.0,
    "no_repeat_ngram_size": 0,
    "min_length": 0,
    "max_new_tokens": None,
    "forced_eos_token_id": None,
}


def like_lengths(lengths: Sequence[int], n_tokens: int) -> Iterator[list[int]]:
    """Indices in batches of about `n_tokens`, longest first, so that little is padding."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    first = 0
    while first < len(order):
        size = max(n_tokens // lengths[order[first]], 1)
        yield order[first : first + size]
        first += size


load_predictor = kept_between_tasks(Predictor)
