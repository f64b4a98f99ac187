"""Finds the blocks that read the text in any Hugging Face model, and hooks the site of a layer."""

import copy
import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

from icadb.common.errors import InputError

# Given batch x tokens x width, returns the states to go on with, or None to leave them.
Change = Callable[[torch.Tensor], torch.Tensor | None]

_DIGEST_ROWS = 8  # reading more would bring layers that were not asked for into memory


class Stack:
    """A translation model's encoder, or the body of a masked or causal model, without head or vision tower."""

    def __init__(self, model: Any) -> None:
        body = model.get_encoder() if model.config.is_encoder_decoder else model.base_model
        self.module = body.get_decoder()  # transformers' name for the text model inside a wrapper, else `body`
        self.config = self.module.config
        self.depth = int(self.config.num_hidden_layers)
        self.width = int(self.config.hidden_size)
        self.vocabulary_size = int(self.module.get_input_embeddings().num_embeddings)
        lists = (module for module in self.module.modules() if isinstance(module, torch.nn.ModuleList))
        self.blocks = next((blocks for blocks in lists if len(blocks) == self.depth), None)

    def weights(self) -> list[torch.Tensor]:
        """The learned weights that shape the hidden states: not BERT's pooler, nor Marian's computed positions."""
        computed = [name for name, module in self.module.named_modules() if "Sinusoidal" in type(module).__name__]
        others = tuple(f"{name}." for name in ("pooler", *computed))
        return [weight for name, weight in self.module.named_parameters() if not name.startswith(others)]

    def weights_id(self) -> str:
        """A digest of every weight's shape and some of its rows, whatever their names, files and number format."""
        digests = []
        for weight in self.weights():
            rows = weight.detach()[:: max(len(weight) // _DIGEST_ROWS, 1)] if weight.ndim > 1 else weight.detach()
            digests.append(hashlib.sha256(f"{list(weight.shape)}".encode() + rows.float().numpy().tobytes()).digest())
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:32]

    def replica(self) -> "Stack":
        """Modules of its own around the same weights, since hooks and some models change them while they run."""
        shared = (*self.module.parameters(), *self.module.buffers())
        return copy.deepcopy(self, {id(tensor): tensor for tensor in shared})

    def keep_up_to(self, layer: int) -> None:
        """Drop the blocks above the layer's site, whose weights are then never read from their file."""
        if self.blocks is not None:
            del self.blocks[layer + 1 :]

    def n_weights(self, up_to: int) -> int:
        """How many numbers `keep_up_to` would leave."""
        dropped = [] if self.blocks is None else self.blocks[up_to + 1 :].parameters()
        return sum(map(torch.numel, self.module.parameters())) - sum(map(torch.numel, dropped))

    @contextmanager
    def at(self, layer: int, change: Change) -> Iterator[None]:
        """Call `change` at the layer's site: the input of block `layer`, or the stack's output at the last layer."""
        if layer == self.depth:
            hook = self.module.register_forward_hook(partial(_change_output, change))
        elif self.blocks is None:
            raise self._no_sites()
        else:
            hook = self.blocks[layer].register_forward_pre_hook(partial(_change_input, change), with_kwargs=True)
        try:
            yield
        finally:
            hook.remove()

    def run(self, ids: torch.Tensor, mask: torch.Tensor, **inputs: Any) -> Any:
        no_cache = {"use_cache": False} if getattr(self.config, "use_cache", False) else {}
        return self.module(input_ids=ids, attention_mask=mask, return_dict=True, **no_cache, **inputs)

    def has_sites(self, **inputs: Any) -> bool:
        """Whether hooks see exactly the model's own `hidden_states`. ALBERT's and XLNet's do not."""
        if self.blocks is None:
            return False
        ids = torch.arange(5, 9, device=self.module.device)[None]
        layers = range(len(self.blocks) + (len(self.blocks) == self.depth))
        hooked: dict[int, torch.Tensor] = {}
        with torch.no_grad(), ExitStack() as hooks:
            for layer in layers:
                hooks.enter_context(self.at(layer, partial(hooked.__setitem__, layer)))
            official = self.run(ids, torch.ones_like(ids), output_hidden_states=True, **inputs).hidden_states
        return len(official) == len(self.blocks) + 1 and all(
            layer in hooked and _same(hooked[layer], official[layer]) for layer in layers
        )

    def require_sites(self) -> None:
        if not self.has_sites():
            raise self._no_sites()

    def _no_sites(self) -> InputError:
        return InputError(
            f"The layers of {self.config.model_type} models cannot be edited, because the inputs of their blocks "
            "are not their hidden states. Use another model."
        )


def _same(a: torch.Tensor, b: torch.Tensor) -> bool:
    return a.shape == b.shape and torch.allclose(a, b, rtol=0, atol=0, equal_nan=True)


def _change_input(
    change: Change, block: object, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]] | None:
    states = change(args[0] if args else kwargs["hidden_states"])
    if states is None:
        return None
    return ((states, *args[1:]), kwargs) if args else (args, kwargs | {"hidden_states": states})


def _change_output(change: Change, module: object, args: object, output: Any) -> Any:
    states = change(output[0])
    if states is None:
        return None
    if isinstance(output, tuple):
        return (states, *output[1:])
    output.last_hidden_state = states
    return output
