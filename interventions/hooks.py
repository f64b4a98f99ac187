"""Applies edits to a running model. Every intervention goes through `Shift`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakSet

import numpy as np
import torch
from transformers.cache_utils import Cache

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

    def apply(self, tokens: torch.Tensor, states: torch.Tensor, read_from: torch.Tensor | None = None) -> torch.Tensor:
        """Move the states where `tokens` is true. All edits read their scores before any moves, or from `read_from`."""
        device, read = states.device, states if read_from is None else read_from
        with torch.autocast(device.type, enabled=False):
            amounts = read.float() @ self.reading.to(device).mT + self.offsets.to(device)[..., None, :]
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
    shifts = {}
    for layer in sorted({edit.lens.layer for edit in edits}):
        here = [edit for edit in edits if edit.lens.layer == layer]
        _require_fitting(here, stack)
        shifts[layer] = Shift.of(
            here, [edit.control_direction(seed, i) for i, edit in enumerate(here)] if control else None
        )
    editor = _Editor(shifts, tokens, new_tokens)
    with ExitStack() as hooks:
        if control and len(shifts) > 1:
            hooks.enter_context(stack.module.register_forward_pre_hook(editor.run_real_edits, with_kwargs=True))
        for layer in shifts:
            hooks.enter_context(stack.at(layer, partial(editor.change, layer)))
        yield


class _Editor:
    """The hooks of one `editing` block."""

    def __init__(self, shifts: dict[int, Shift], tokens: torch.Tensor | None, new_tokens: bool) -> None:
        self._shifts, self._tokens, self._new_tokens = shifts, tokens, new_tokens
        self._running_real_edits = False
        self._really_edited: dict[int, torch.Tensor] = {}  # by layer: the states that its real edit met

    def run_real_edits(self, stack: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """Before a control of several layers. An edit leaves the next layer less to remove, and a control does not."""
        if self._running_real_edits:
            return
        self._running_real_edits = True
        try:
            with torch.no_grad():
                stack(*args, **{name: deepcopy(one) if isinstance(one, Cache) else one for name, one in kwargs.items()})
        finally:
            self._running_real_edits = False

    def change(self, layer: int, states: torch.Tensor) -> torch.Tensor:
        shift, tokens = self._shifts[layer], self._chosen(states.shape[0], states.shape[1])
        if self._running_real_edits:
            self._really_edited[layer] = states
            return replace(shift, controls=None).apply(tokens, states)
        return shift.apply(tokens, states, read_from=self._really_edited.pop(layer, None))

    def _chosen(self, n_rows: int, length: int) -> torch.Tensor:
        tokens = self._tokens
        if length == 1 and (tokens is None or tokens.shape[1] > 1):  # a cached step of generation
            return torch.tensor([[self._new_tokens]])
        if tokens is None:
            return torch.tensor([[True]])
        if length < tokens.shape[1] or n_rows % len(tokens):
            raise InputError(f"`tokens` has the shape {tuple(tokens.shape)}, but the model's input {(n_rows, length)}.")
        beams = tokens.bool().repeat_interleave(n_rows // len(tokens), 0)
        return torch.nn.functional.pad(beams, (0, length - tokens.shape[1]), value=self._new_tokens)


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
