"""Chooses the number format and the kernels of a model's matrix products, for passes without gradients."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from icadb.common.device import has_fast_bfloat16


class Products:
    """With `keep_casts`, each float32 matrix is cast to bfloat16 once, at 2 more bytes a number."""

    def __init__(self, device: torch.device, keep_casts: bool) -> None:
        self._device = device
        self._keep_casts = keep_casts
        on_x86 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        self._kernels = _OneDnnLinear(keep_casts) if on_x86 and torch.backends.mkldnn.is_available() else nullcontext()

    @contextmanager
    def running(self, bfloat16: bool) -> Iterator[None]:
        """bfloat16 is for the products alone: the residual stream and the norms stay float32."""
        autocast = torch.autocast(self._device.type, torch.bfloat16, enabled=bfloat16, cache_enabled=self._keep_casts)
        with torch.no_grad(), autocast, self._kernels:
            yield


class _OneDnnLinear(TorchFunctionMode):
    """Gives linear layers straight to oneDNN, as torch.compile does.

    In float32 it has twice the speed of torch's default, MKL, on AMD processors. In bfloat16 it saves
    repacking the weights at each call, and adds the bias in float32.
    """

    def __init__(self, keep_casts: bool) -> None:
        super().__init__()
        self._has_bfloat16 = has_fast_bfloat16(torch.device("cpu"))
        self._keep_casts = keep_casts
        self._packed: dict[torch.Tensor, torch.Tensor] = {}

    def __torch_function__(
        self, func: Callable[..., Any], types: object, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is torch.nn.functional.linear and len(args) == 3 and args[0].numel():
            states, weight, bias = args
            if not torch.is_autocast_enabled("cpu"):
                return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")
            if self._has_bfloat16:
                return torch.ops.mkldnn._linear_pointwise(states.bfloat16(), self._cast(weight), bias, "none", [], "")
        return func(*args, **(kwargs or {}))

    def _cast(self, weight: torch.Tensor) -> torch.Tensor:
        if not (self._keep_casts and isinstance(weight, torch.nn.Parameter)):
            return weight.bfloat16()
        if weight not in self._packed:
            self._packed[weight] = torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16())
        return self._packed[weight]
