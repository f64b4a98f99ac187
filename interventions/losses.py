"""Measures what many ablations cost, each on its own question, with as little of the model as possible."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import torch

from icadb.common.progress import Advance, no_progress
from icadb.interventions.hooks import Shift
from icadb.lens.edits import Edit
from icadb.lens.lens import Matrix
from icadb.models.predictor import Batch, like_lengths
from icadb.models.prompts import Question
from icadb.models.replay import Replayer

_HEAD_ROWS = 512  # the head's matrix is read from memory once for at least this many tokens


class Trial(NamedTuple):
    question: Question
    edit: Edit
    control: Matrix | None = None  # if given, the state moves in this direction instead of the edit's


class Losses(NamedTuple):
    nats: torch.Tensor  # by trial: the log-probability that the answer loses
    states: torch.Tensor  # trials x width: what the final states lose, summed over the answer's tokens


class _Pass(NamedTuple):
    results: list[int]  # the rows of the result that it fills: one for each trial, and then one for each question
    batch: Batch
    states: torch.Tensor


@torch.no_grad()
def measure_losses(
    replayer: Replayer, trials: Sequence[Trial], batch_tokens: int, advance: Advance = no_progress
) -> Losses:
    """All trials edit one layer. Equal questions share their unedited pass."""
    keys = [tuple(map(tuple, (t.question.prompt.ids, t.question.decoder_ids, t.question.answer))) for t in trials]
    groups: dict[object, list[int]] = {}
    for index, key in enumerate(keys):
        groups.setdefault(key, []).append(index)
    unedited_rows = {key: len(trials) + number for number, key in enumerate(groups)}

    nats = torch.zeros(len(trials) + len(groups))
    states = torch.zeros(len(nats), replayer.head.width)
    for passes in _in_blocks(_passes(replayer, trials, list(groups.values()), batch_tokens)):
        answers = torch.cat([one.batch.answer for one in passes])
        likelihoods = replayer.log_probabilities(torch.cat([one.states for one in passes]), answers)
        for one, part in zip(passes, likelihoods.split([len(one.states) for one in passes]), strict=True):
            nats[one.results] = one.batch.by_question(part).cpu()
            states[one.results] = one.batch.by_question(one.states.float()).cpu()
            advance(len(one.results) / len(nats))
    unedited = [unedited_rows[key] for key in keys]
    return Losses(nats[unedited] - nats[: len(trials)], states[unedited] - states[: len(trials)])


def _passes(replayer: Replayer, trials: Sequence[Trial], groups: list[list[int]], batch_tokens: int) -> Iterator[_Pass]:
    predictor, layer = replayer.predictor, trials[0].edit.lens.layer
    questions = [trials[group[0]].question for group in groups]
    lengths = [len(question.prompt.ids) + len(question.decoder_ids) for question in questions]
    for numbers in like_lengths(lengths, batch_tokens):
        unedited = predictor.batch([questions[number] for number in numbers])
        states, [recording] = replayer.record(unedited, [layer])
        yield _Pass([len(trials) + number for number in numbers], unedited, states)

        todo = [(row, index) for row, number in enumerate(numbers) for index in groups[number]]
        size = max(batch_tokens // lengths[numbers[0]], 1)
        for first in range(0, len(todo), size):
            rows, indices = zip(*todo[first : first + size], strict=True)
            chosen = [trials[index] for index in indices]
            batch = predictor.batch([trial.question for trial in chosen], unedited.text.shape[1])
            shift = Shift.per_row([trial.edit for trial in chosen], [trial.control for trial in chosen])
            with predictor.stack.at(layer, partial(shift.apply, batch.text)):
                states = replayer.replay(batch, recording.rows(rows))
            yield _Pass(list(indices), batch, states)


def _in_blocks(passes: Iterator[_Pass]) -> Iterator[list[_Pass]]:
    block: list[_Pass] = []
    for one in passes:
        block.append(one)
        if sum(len(one.states) for one in block) >= _HEAD_ROWS:
            yield block
            block = []
    if block:
        yield block
