"""The last product of a language model, from its final states to log-probabilities."""

from typing import Any

import torch
from torch.nn.functional import linear

# A tile of logits stays in the processor's cache from its product to its sum.
_TILE = {"cpu": (768, 1024)}
_GPU_TILE = (4096, 16384)


class Head:
    """`typical` is any final state. Only the difference from it is multiplied in `dtype`.

    Final states share a large constant part, and logits that held it would lose 0.1 to bfloat16's rounding.
    """

    def __init__(self, model: Any, typical: torch.Tensor, dtype: torch.dtype) -> None:
        projection = model.get_output_embeddings()
        self.width = len(typical)
        self._typical = typical.float()
        self._weight = projection.weight.to(dtype)
        self._bias = projection(self._typical) + getattr(model, "final_logits_bias", [0])[0]
        self._cap = getattr(model.config.get_text_config(), "final_logit_softcapping", None)
        self._rows, self._columns = _TILE.get(typical.device.type, _GPU_TILE)

    def log_probabilities(self, states: torch.Tensor, tokens: torch.Tensor) -> torch.Tensor:
        """Of one token for each row of states."""
        centred = (states.float() - self._typical).to(self._weight.dtype)
        # Rounded as the tiles are, so that the errors cancel where one token takes nearly all the probability.
        products = (centred.float() * self._weight[tokens].float()).sum(1).to(centred.dtype)
        blocks = centred.tensor_split(-(-len(centred) // self._rows))
        return self._logits(products, self._bias[tokens]) - torch.cat([self._log_sum(block) for block in blocks])

    def logit_changes(self, changes: torch.Tensor) -> torch.Tensor:
        """rows x vocabulary, for changes of the final state; less their mean, which moves no probability."""
        logits: torch.Tensor = (changes.to(self._weight.dtype) @ self._weight.T).float()
        return logits.sub_(logits.mean(1, keepdim=True))

    def _log_sum(self, centred: torch.Tensor) -> torch.Tensor:
        tiles = zip(self._weight.split(self._columns), self._bias.split(self._columns), strict=True)
        sums = [self._logits(linear(centred, weight, None), bias).logsumexp(1) for weight, bias in tiles]
        return torch.stack(sums).logsumexp(0)

    def _logits(self, products: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        logits = products.float().add_(bias)
        return logits if self._cap is None else torch.tanh(logits / self._cap) * float(self._cap)
