"""Lets a model whose weights have 16 bits compute in float32, without a float32 copy of them."""

from typing import Any

import torch
from torch.nn.utils import parametrize


def widen_on_use(model: Any) -> None:
    """Matrices and the embedding table stay as they were loaded; everything small becomes float32 now."""
    embedding = model.get_input_embeddings()
    for module in list(model.modules()):
        for name, buffer in list(module.named_buffers(recurse=False)):
            if _needs_cast(buffer):
                setattr(module, name, buffer.float())
        for name, weight in list(module.named_parameters(recurse=False)):
            if not _needs_cast(weight):
                continue
            if module is embedding and name == "weight":
                _look_up_widened_rows(module)
            elif weight.ndim > 1 and not isinstance(module, torch.nn.Embedding):
                parametrize.register_parametrization(module, name, _Widened(), unsafe=True)
            else:
                weight.data = weight.data.float()


class _Widened(torch.nn.Module):
    """A matrix for one product. Autocast would only narrow it again."""

    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        return weight if torch.is_autocast_enabled(weight.device.type) else weight.float()


def _look_up_widened_rows(embedding: Any) -> None:
    """Before each call, the embedding gets a float32 table of just the tokens in that call."""

    def use_own_rows(module: Any, args: tuple[torch.Tensor]) -> torch.Tensor:
        tokens, rows = args[0].unique(return_inverse=True)
        module.weight = torch.nn.Parameter(module.table[tokens].float())
        return torch.as_tensor(rows)

    embedding.register_buffer("table", embedding.weight.data)
    embedding.weight = torch.nn.Parameter(embedding.table[:1].float())
    embedding.padding_idx = None  # it matters only to training, and would be out of range
    embedding.register_forward_pre_hook(use_own_rows)


def _needs_cast(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() and tensor.dtype != torch.float32
