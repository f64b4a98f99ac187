"""Answers the same questions many times, running only what lies between an edited layer and the answers."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import torch

from icadb.common.device import has_fast_bfloat16
from icadb.common.errors import InputError
from icadb.common.tasks import kept_between_tasks
from icadb.models.head import Head
from icadb.models.predictor import Batch, Predictor
from icadb.models.prompts import Prompt, Question

_TOLERANCE = 0.01  # nats


class Recording(NamedTuple):
    """What the blocks below `layer` made of a batch: the output of the last of them."""

    layer: int
    output: Any

    def rows(self, rows: Sequence[int]) -> "Recording":
        """For a batch of these rows, padded as the recorded one was."""
        whole = self.output if isinstance(self.output, tuple) else (self.output,)
        # Beside its states, T5's block passes on a position bias, which has one row for all or one for each.
        parts = tuple(part[list(rows)] if torch.is_tensor(part) and len(part) > 1 else part for part in whole[1:])
        states = None if whole[0] is None else whole[0][list(rows)]
        return self._replace(output=(states, *parts) if isinstance(self.output, tuple) else states)


class _HeadReached(Exception):
    """Ends a forward pass before the logits."""


class Replayer:
    def __init__(self, predictor: Predictor, precision: str = "fp32") -> None:
        self.predictor = predictor
        self.bfloat16 = False  # until the shortcuts have been checked in float32
        self._blocks: Any = predictor.stack.blocks
        self._projection = predictor.model.get_output_embeddings()
        if not isinstance(self._projection, torch.nn.Linear):
            raise self._unsupported()
        ids = list(range(5, 11))
        decoder_ids = ids if predictor.prompter.kind == "translation" else []
        batch = predictor.batch([Question(Prompt(ids, range(len(ids)), []), decoder_ids, [i], [7]) for i in (2, 4)])
        states, [recording] = self.record(batch, [predictor.stack.depth - 1])
        self.head = Head(predictor.model, states.mean(0), torch.float32)
        replayed = self.log_probabilities(self.replay(batch, recording), batch.answer)
        if not torch.allclose(replayed, predictor.log_probabilities(batch), rtol=0, atol=_TOLERANCE):
            raise self._unsupported()
        if precision == "bf16" and has_fast_bfloat16(predictor.device):
            self.bfloat16, self.head = True, Head(predictor.model, states.mean(0), torch.bfloat16)
            with torch.no_grad():
                self.record(batch, [0])  # casts the weights now, so that the memory in use is known

    def log_probabilities(self, final_states: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        with self.predictor.running():
            return self.head.log_probabilities(final_states, tokens)

    def record(self, batch: Batch, layers: Sequence[int]) -> tuple[torch.Tensor, list[Recording]]:
        """The final states at the answers' places, and what `replay` needs to start at each of these layers."""
        outputs: dict[int, Any] = {}

        def keep(layer: int, block: object, args: object, output: Any) -> None:
            outputs[layer] = output

        with ExitStack() as hooks:
            for layer in filter(None, layers):
                hooks.enter_context(self._blocks[layer - 1].register_forward_hook(partial(keep, layer)))
            states = self._final_states(batch, max(layers))
        return states, [Recording(layer, outputs.get(layer)) for layer in layers]

    def replay(self, batch: Batch, recording: Recording) -> torch.Tensor:
        """The final states, under whatever hooks now edit the recording's layer."""
        with _skipping(self._blocks[: recording.layer], recording.output):
            return self._final_states(batch, recording.layer)

    def _final_states(self, batch: Batch, last_edited: int) -> torch.Tensor:
        found = []

        def narrow(module: object, args: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
            return tuple(states[batch.rows, batch.places][None] for states in args)

        def stop(module: object, args: tuple[torch.Tensor, ...]) -> None:
            found.append(args[0][0])
            raise _HeadReached

        with (
            self._first_tokenwise_module(last_edited).register_forward_pre_hook(narrow),
            self._projection.register_forward_pre_hook(stop),
            suppress(_HeadReached),
        ):
            self.predictor.run(batch, self.bfloat16)
        return found[0]

    def _first_tokenwise_module(self, last_edited: int) -> Any:
        """From here on no token looks at another, so only the answers' places need to go on."""
        after_attention = getattr(getattr(self._blocks[-1], "attention", None), "output", None)
        like_bert = type(after_attention).__name__.endswith(("BertSelfOutput", "RobertaSelfOutput"))
        return after_attention if like_bert and last_edited < len(self._blocks) else self._projection

    def _unsupported(self) -> InputError:
        return InputError(
            f"icadb cannot reproduce the logits of {self.predictor.name} from its layers, so it cannot measure "
            "effects on them. `icadb steer` still works."
        )


@contextmanager
def _skipping(blocks: Sequence[torch.nn.Module], output: Any) -> Iterator[None]:
    for block in blocks:
        block.forward = lambda *args, **kwargs: output
    try:
        yield
    finally:
        for block in blocks:
            del block.forward


load_replayer = kept_between_tasks(Replayer)
