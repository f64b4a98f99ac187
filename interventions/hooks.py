"""Applies edits to a running model. Every intervention goes through `Shift`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakSet

import numpy as np
import torch

from icadb.common.errors import InputError
from icadb.lens.edits import Edit
from icadb.lens.lens import Matrix
from icadb.models.stack import Stack

_checked_models: WeakSet[Any] = WeakSet()


@dataclass(frozen=True)
class Shift:
    """Edits of one layer as tensors: edits x width for all rows of a batch, or rows x 1 x width for one each."""

    reading: torch.Tensor
    offsets: torch.Tensor
    directions: torch.Tensor
    controls: torch.Tensor | None

    @classmethod
    def of(cls, edits: Sequence[Edit], controls: Sequence[Matrix] | None = None) -> "Shift":
        """All edits on every row. With `controls`, a state moves along their sum, as far as the edits would move it."""
        reading = _tensor([edit.lens.unmixing[edit.axis - 1] * (edit.amount is None) for edit in edits])
        offsets = _tensor([edit.amount or 0 for edit in edits]) - (_tensor([e.lens.mean for e in edits]) * reading).sum(
            1
        )
        return cls(
            reading, offsets, _tensor([edit.direction for edit in edits]), _tensor(controls) if controls else None
        )

    @classmethod
    def per_row(cls, edits: Sequence[Edit], controls: Sequence[Matrix | None]) -> "Shift":
        """One edit on each row, or its control where that is given."""
        whole = cls.of(edits)
        directions = [
            edit.direction if control is None else control for edit, control in zip(edits, controls, strict=True)
        ]
        return cls(whole.reading[:, None], whole.offsets[:, None], _tensor(directions)[:, None], None)

    def apply(self, tokens: torch.Tensor | None, states: torch.Tensor) -> torch.Tensor:
        """`tokens` is batch x tokens, true where states are to move. All edits read the unedited states."""
        device = states.device
        with torch.autocast(device.type, enabled=False):
            amounts = states.float() @ self.reading.to(device).mT + self.offsets.to(device)[..., None, :]
            if tokens is not None:
                amounts = amounts * tokens.to(device)[..., None]
            move = amounts @ self.directions.to(device)
            if self.controls is not None:
                random = amounts @ self.controls.to(device)
                lengths = move.norm(dim=-1, keepdim=True), random.norm(dim=-1, keepdim=True)
                move = random * (lengths[0] / lengths[1].clamp_min(torch.finfo(torch.float32).tiny))
            return (states + move).to(states.dtype)


def _tensor(rows: Sequence[Any]) -> torch.Tensor:
    return torch.from_numpy(np.array(rows, np.float32))


@contextmanager
def editing(
    model: Any,
    *edits: Edit,
    tokens: torch.Tensor | None = None,
    new_tokens: bool = True,
    control: bool = False,
    seed: int = 0,
) -> Iterator[None]:
    """Apply the edits whenever this Hugging Face model runs inside the block.

    `tokens` has the shape of `input_ids` and is true where to edit (default: everywhere). `new_tokens` says whether
    that includes what a causal model writes after them. With `control`, each state instead moves by the same
    length in a random direction, which `seed` chooses.
    """
    stack = Stack(model)
    if model not in _checked_models:  # only once, because the check would fail under an outer edit
        stack.require_sites()
        _checked_models.add(model)
    with ExitStack() as hooks:
        for layer in sorted({edit.lens.layer for edit in edits}):
            here = [edit for edit in edits if edit.lens.layer == layer]
            _require_fitting(here, stack)
            controls = [edit.control_direction(seed, i) for i, edit in enumerate(here)] if control else None
            hooks.enter_context(stack.at(layer, partial(_edit, Shift.of(here, controls), tokens, new_tokens)))
        yield


def _edit(shift: Shift, tokens: torch.Tensor | None, new_tokens: bool, states: torch.Tensor) -> torch.Tensor:
    if tokens is None:
        return shift.apply(None, states) if new_tokens or states.shape[1] > 1 else states
    n_rows, length = states.shape[:2]
    if length == 1 < tokens.shape[1]:  # a cached step of generation
        return shift.apply(None, states) if new_tokens else states
    if length < tokens.shape[1] or n_rows % len(tokens):
        raise InputError(f"`tokens` has the shape {tuple(tokens.shape)}, but the model's input {(n_rows, length)}.")
    beams = tokens.bool().repeat_interleave(n_rows // len(tokens), 0)
    return shift.apply(torch.nn.functional.pad(beams, (0, length - tokens.shape[1]), value=new_tokens), states)


def _require_fitting(edits: Sequence[Edit], stack: Stack) -> None:
    for lens in (edit.lens for edit in edits):
        if len(lens.mean) != stack.width or not 0 <= lens.layer <= stack.depth:
            raise InputError(
                f"The lens is of layer {lens.layer} and width {len(lens.mean)}, but this model has {stack.depth} "
                f"layers of width {stack.width}. Load the model that was ingested{lens.model and f', {lens.model}'}."
            )
    removed = [(id(edit.lens), edit.axis) for edit in edits if edit.amount is None]
    if twice := [axis for lens, axis in removed if removed.count((lens, axis)) > 1]:
        raise InputError(f"Axis {twice[0]} of layer {edits[0].lens.layer} is ablated or swapped twice. Name it once.")
