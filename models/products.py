"""Chooses the number format and the kernels of a model's matrix products."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def fast_products(device: torch.device, bfloat16: bool, keep_casts: bool) -> AbstractContextManager[Any]:
    """For passes without gradients. With `bfloat16`, the residual stream and the norms still stay float32."""
    if bfloat16:
        return torch.autocast(device.type, torch.bfloat16, cache_enabled=keep_casts)
    if (
        device.type == "cpu"
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and torch.backends.mkldnn.is_available()
    ):
        return _OneDnnLinear()
    return nullcontext()


class _OneDnnLinear(TorchFunctionMode):
    """torch gives float32 products to MKL, which on AMD processors has half the speed of oneDNN."""

    def __torch_function__(
        self, func: Callable[..., Any], types: object, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is torch.nn.functional.linear and len(args) == 3 and args[0].numel():
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **(kwargs or {}))
