"""Runs the model, and averages each word's tokens at each layer."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray

from icadb.common.device import choose_device, has_fast_bfloat16
from icadb.common.errors import InputError
from icadb.common.progress import Advance, no_progress
from icadb.common.tasks import kept_between_tasks
from icadb.models.checkpoint import Checkpoint
from icadb.models.narrow_weights import widen_on_use
from icadb.models.products import Products
from icadb.models.stack import Stack
from icadb.models.tokens import Tokenizer
from icadb.models.word_tokens import Aligned, Window, windows

Vectors = dict[int, NDArray[np.float32]]  # by layer: words x dimension

_BATCH_TOKENS = {"cuda": 16384, "mps": 4096, "cpu": 1024}
_CLOSE_COSINE, _CLOSE_SHARE = 0.999, 0.99
_MOST_CAST_BYTES = 1e9
_MOST_PADDING = 0.05  # of a full batch


class _LastLayerReached(Exception):
    """Ends a forward pass early."""


class Encoder:
    def __init__(self, checkpoint: Checkpoint, layers: tuple[int, ...], device: str) -> None:
        self.tokenizer = load_tokenizer(checkpoint)
        self.device = choose_device(device)
        self._layers = layers
        self._name = checkpoint.name
        self._stack = checkpoint.stack()
        self.model_id = self._stack.weights_id()
        self._hooked = self._shorten_stack()
        if not self._hooked:
            self._stack = checkpoint.stack()
            widen_on_use(self._stack.module)
            self._require_state_for_each_token()
        self._products = Products(self.device, _keeps_casts(checkpoint, layers))
        self._stack.module.to(self.device)

    def word_vectors(self, sentences: Sequence[Aligned], precision: str, advance: Advance = no_progress) -> Vectors:
        """One row per word, in the order of the sentences."""
        first_rows = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
        rows = [
            window
            for sentence, first_row in zip(sentences, first_rows, strict=False)
            for window in windows(sentence, first_row, self.tokenizer)
        ]
        stack = self._stack if threading.current_thread() is threading.main_thread() else self._stack.replica()
        sums: dict[int, torch.Tensor] = {}

        def pool(bags: _Bags, layer: int, states: torch.Tensor) -> None:
            if layer not in sums:
                sums[layer] = torch.zeros(first_rows[-1], states.shape[-1])
            sums[layer].index_add_(0, bags.rows, bags.average_tokens(states))

        # A warehouse begun on other hardware may ask for bf16 where it would be emulated, and very slow.
        lowered = precision == "bf16" and has_fast_bfloat16(self.device)
        with self._products.running(bfloat16=lowered):
            for batch in _batches(rows, _BATCH_TOKENS.get(self.device.type, 4096)):
                self._encode_tokens(stack, batch, partial(pool, _Bags(batch, self.device)))
                advance(len(batch) / len(rows))
        vectors = {layer: sums[layer].numpy() for layer in self._layers}
        for layer, matrix in vectors.items():
            if not np.isfinite(matrix.sum(dtype=np.float32)):
                raise InputError(
                    f"The model's activations at layer {layer} are not finite. Check its weights"
                    + (", or use --precision fp32." if lowered else ".")
                )
        return vectors

    def is_faithful_in_bfloat16(self, sentences: Sequence[Aligned]) -> bool:
        """Whether bfloat16 is fast here, and leaves these sentences' vectors as float32 has them."""
        if not has_fast_bfloat16(self.device):
            return False
        exact = self.word_vectors(sentences, "fp32")
        try:
            return share_close(self.word_vectors(sentences, "bf16"), exact) >= _CLOSE_SHARE
        except (InputError, RuntimeError):  # an overflow, or an operation that cannot mix the two formats
            return False

    def _shorten_stack(self) -> bool:
        """Keep only the blocks that the layers need. False if the layers cannot then be read by hooks."""
        self._stack.keep_up_to(self._layers[-1])
        widen_on_use(self._stack.module)
        try:
            with self._running():
                return self._stack.has_sites(**self._trial_inputs())
        except InputError:  # as from a model that counts its blocks by its configuration
            return False

    def _require_state_for_each_token(self) -> None:
        ids = torch.arange(5, 13)[None]
        with torch.no_grad(), self._running():
            output = self._stack.run(ids, torch.ones_like(ids), output_hidden_states=True, **self._trial_inputs())
            lengths = [states.shape[1] for states in output.hidden_states]
        if len(lengths) != self._stack.depth + 1 or min(lengths) < ids.shape[1]:
            raise InputError(f"{self._name} does not keep one state for each token at each layer. Use another model.")

    def _trial_inputs(self) -> dict[str, torch.Tensor]:
        return {"lang_ids": torch.zeros(1)} if self.tokenizer.adapters else {}

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a model's code may raise anything
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"{self._name} does not run on text alone ({cause}). Use a text model.") from error

    def _encode_tokens(self, stack: Stack, batch: list[Window], collect: Callable[[int, torch.Tensor], None]) -> None:
        """Step 1 of the paper: run the sentences, and give `collect` each layer's token vectors."""
        ids = torch.full((len(batch), len(batch[0].ids)), self.tokenizer.pad_id)
        mask = torch.zeros_like(ids)
        for row, window in enumerate(batch):
            ids[row, : len(window.ids)] = torch.tensor(window.ids)
            mask[row, : len(window.ids)] = 1
        ids, mask = ids.to(self.device), mask.to(self.device)
        inputs = {}
        if self.tokenizer.adapters:
            adapters = [self.tokenizer.adapter(window.lang) for window in batch]
            inputs["lang_ids"] = torch.tensor(adapters, device=self.device)
        if not self._hooked:
            states = stack.run(ids, mask, output_hidden_states=True, **inputs).hidden_states
            for layer in self._layers:
                collect(layer, states[layer])
            return

        def read(layer: int, states: torch.Tensor) -> None:
            collect(layer, states)
            if layer == self._layers[-1]:
                raise _LastLayerReached

        with ExitStack() as hooks, suppress(_LastLayerReached):
            for layer in self._layers:
                hooks.enter_context(stack.at(layer, partial(read, layer)))
            stack.run(ids, mask, **inputs)


def weight_bytes(checkpoint: Checkpoint, layers: tuple[int, ...]) -> int:
    """The memory that an `Encoder`'s weights take, from the configuration alone."""
    outline = checkpoint.outline()
    n_weights = outline.n_weights(outline.depth if checkpoint.untrained else layers[-1])
    casts = 2 * _n_multiplied(checkpoint, layers) if _keeps_casts(checkpoint, layers) else 0
    return n_weights * checkpoint.declared_dtype().itemsize + casts


def _keeps_casts(checkpoint: Checkpoint, layers: tuple[int, ...]) -> bool:
    """A small float32 model keeps a bfloat16 copy of its matrices. A large one casts them for each batch."""
    return checkpoint.declared_dtype() == torch.float32 and 2 * _n_multiplied(checkpoint, layers) < _MOST_CAST_BYTES


def _n_multiplied(checkpoint: Checkpoint, layers: tuple[int, ...]) -> int:
    outline = checkpoint.outline()
    return outline.n_weights(layers[-1]) - int(outline.module.get_input_embeddings().weight.numel())


class _Bags:
    """Which of a batch's tokens are summed into which word, with what weight."""

    def __init__(self, batch: list[Window], device: torch.device) -> None:
        self._width = width = len(batch[0].ids)
        rows = np.concatenate([window.rows for window in batch])
        order = np.argsort(rows, kind="stable")
        tokens = np.concatenate([window.columns + row * width for row, window in enumerate(batch)])
        weights = np.concatenate([window.weights for window in batch]).astype(np.float32)
        words, offsets = np.unique(rows[order], return_index=True)
        self.rows = torch.from_numpy(words)
        self._tokens, self._offsets, self._weights = (
            torch.from_numpy(array).to(device) for array in (tokens[order], offsets, weights[order])
        )

    def average_tokens(self, states: torch.Tensor) -> torch.Tensor:
        """Step 2 of the paper: a word's vector is the mean of its tokens' vectors."""
        table = states[:, : self._width].flatten(0, 1).float()  # Longformer pads further, to whole windows
        return torch.nn.functional.embedding_bag(
            self._tokens, table, self._offsets, mode="sum", per_sample_weights=self._weights
        ).cpu()


def _batches(rows: list[Window], n_tokens: int) -> Iterator[list[Window]]:
    """Windows of like length, longest first, so that almost nothing is padding."""
    rows = sorted(rows, key=lambda window: -len(window.ids))
    first = 0
    while first < len(rows):
        width = len(rows[first].ids)
        batch = rows[first : first + max(n_tokens // width, 1)]
        padding = np.cumsum([width - len(window.ids) for window in batch])
        size = int(np.searchsorted(padding, _MOST_PADDING * n_tokens, side="right"))
        yield batch[:size]
        first += size


def share_close(vectors: Vectors, exact: Vectors) -> float:
    """At the worst layer, the share of words whose centred cosine with the exact vector reaches 0.999."""
    shares = []
    for layer, truth in exact.items():
        a, b = (torch.from_numpy(matrix - truth.mean(axis=0)) for matrix in (vectors[layer], truth))
        shares.append(float((torch.cosine_similarity(a, b) >= _CLOSE_COSINE).float().mean()))
    return min(shares)


def load_tokenizer(checkpoint: Checkpoint) -> Tokenizer:
    return _load_tokenizer(replace(checkpoint, untrained=False))


_load_tokenizer = kept_between_tasks(Tokenizer)
load_encoder = kept_between_tasks(Encoder)
