"""Runs the model, and averages each word's tokens at each layer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache, partial

import numpy as np
import torch
from numpy.typing import NDArray

from icadb.common.device import choose_device, has_fast_bfloat16
from icadb.common.errors import InputError
from icadb.common.progress import Advance, no_progress
from icadb.models.checkpoint import Checkpoint
from icadb.models.tokens import Tokenizer
from icadb.models.word_tokens import Aligned, Window, windows

Vectors = dict[int, NDArray[np.float32]]  # by layer: words x dimension

_BATCH_TOKENS = {"cuda": 16384, "mps": 4096, "cpu": 1536}
_CLOSE_COSINE, _CLOSE_SHARE = 0.999, 0.99


class _LastLayerReached(Exception):
    """Ends a forward pass early."""


class Encoder:
    def __init__(self, checkpoint: Checkpoint, layers: tuple[int, ...], device: str) -> None:
        self.tokenizer = load_tokenizer(checkpoint)
        self.device = choose_device(device)
        self._layers = layers
        self._stack = checkpoint.stack()
        self.model_id = self._stack.weights_id()
        self._hooked = self._stack.has_sites()
        if self._hooked and self._stack.blocks is not None:
            del self._stack.blocks[max(layers) + 1 :]
        self._stack.module.to(self.device)

    def word_vectors(self, sentences: Sequence[Aligned], precision: str, advance: Advance = no_progress) -> Vectors:
        """One row per word, in the order of the sentences."""
        first_rows = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
        rows = [
            window
            for sentence, first_row in zip(sentences, first_rows, strict=False)
            for window in windows(sentence, first_row, self.tokenizer)
        ]
        sums: dict[int, torch.Tensor] = {}

        def pool(bags: _Bags, layer: int, states: torch.Tensor) -> None:
            if layer not in sums:
                sums[layer] = torch.zeros(first_rows[-1], states.shape[-1])
            sums[layer].index_add_(0, bags.rows, bags.pool(states))

        # A warehouse begun on other hardware may ask for bf16 where it would be emulated, and very slow.
        lowered = precision == "bf16" and has_fast_bfloat16(self.device)
        # Autocast lowers only the matrix products: the residual stream and LayerNorm stay float32.
        with torch.no_grad(), torch.autocast(self.device.type, torch.bfloat16, enabled=lowered):
            for batch in _batches(rows, _BATCH_TOKENS.get(self.device.type, 4096)):
                self._forward(batch, partial(pool, _Bags(batch, self.device)))
                advance(len(batch) / len(rows))
        vectors = {layer: sums[layer].numpy() for layer in self._layers}
        for layer, matrix in vectors.items():
            if not np.isfinite(matrix.sum(dtype=np.float32)):
                raise InputError(
                    f"The model's activations at layer {layer} are not finite. Check its weights"
                    + (", or use --precision fp32." if lowered else ".")
                )
        return vectors

    def fastest_faithful_precision(self, sentences: Sequence[Aligned]) -> str:
        """bf16 where it is fast and leaves these sentences' vectors as float32 has them; else fp32."""
        if not has_fast_bfloat16(self.device):
            return "fp32"
        exact = self.word_vectors(sentences, "fp32")
        with suppress(InputError):
            if share_close(self.word_vectors(sentences, "bf16"), exact) >= _CLOSE_SHARE:
                return "bf16"
        return "fp32"

    def _forward(self, batch: list[Window], collect: Callable[[int, torch.Tensor], None]) -> None:
        ids = torch.full((len(batch), len(batch[0].ids)), self.tokenizer.pad_id)
        mask = torch.zeros_like(ids)
        for row, window in enumerate(batch):
            ids[row, : len(window.ids)] = torch.tensor(window.ids)
            mask[row, : len(window.ids)] = 1
        ids, mask = ids.to(self.device), mask.to(self.device)
        if not self._hooked:
            states = self._stack.run(ids, mask, output_hidden_states=True).hidden_states
            for layer in self._layers:
                collect(layer, states[layer][:, : ids.shape[1]])
            return

        def read(layer: int, states: torch.Tensor) -> None:
            collect(layer, states)
            if layer == self._layers[-1]:
                raise _LastLayerReached

        with ExitStack() as hooks, suppress(_LastLayerReached):
            for layer in self._layers:
                hooks.enter_context(self._stack.at(layer, partial(read, layer)))
            self._stack.run(ids, mask)


class _Bags:
    """Which of a batch's tokens are summed into which word, with what weight."""

    def __init__(self, batch: list[Window], device: torch.device) -> None:
        width = len(batch[0].ids)
        rows = np.concatenate([window.rows for window in batch])
        order = np.argsort(rows, kind="stable")
        tokens = np.concatenate([window.columns + row * width for row, window in enumerate(batch)])
        weights = np.concatenate([window.weights for window in batch]).astype(np.float32)
        words, offsets = np.unique(rows[order], return_index=True)
        self.rows = torch.from_numpy(words)
        self._tokens, self._offsets, self._weights = (
            torch.from_numpy(array).to(device) for array in (tokens[order], offsets, weights[order])
        )

    def pool(self, states: torch.Tensor) -> torch.Tensor:
        table = states.flatten(0, 1).float()
        return torch.nn.functional.embedding_bag(
            self._tokens, table, self._offsets, mode="sum", per_sample_weights=self._weights
        ).cpu()


def _batches(rows: list[Window], n_tokens: int) -> Iterator[list[Window]]:
    """Windows of like length, longest first, so that almost nothing is padding."""
    rows = sorted(rows, key=lambda window: -len(window.ids))
    first = 0
    while first < len(rows):
        size = max(n_tokens // len(rows[first].ids), 1)
        yield rows[first : first + size]
        first += size


def share_close(vectors: Vectors, exact: Vectors) -> float:
    """At the worst layer, the share of words whose centred cosine with the exact vector reaches 0.999."""
    shares = []
    for layer, truth in exact.items():
        a, b = (torch.from_numpy(matrix - truth.mean(axis=0)) for matrix in (vectors[layer], truth))
        shares.append(float((torch.cosine_similarity(a, b) >= _CLOSE_COSINE).float().mean()))
    return min(shares)


# Every task in a process uses the same model.
load_tokenizer = lru_cache(maxsize=1)(Tokenizer)
load_encoder = lru_cache(maxsize=1)(Encoder)
