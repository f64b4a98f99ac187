"""The tasks of an ingest. They run alike in this process and on a cluster's workers."""

import threading
from dataclasses import dataclass, replace

import polars as pl
import torch

from icadb.common.device import choose_device
from icadb.common.errors import InputError, WarehouseError
from icadb.common.layers import format_layers
from icadb.common.progress import Advance
from icadb.common.sizes import format_size, memory_in_use, memory_limit_bytes
from icadb.common.tasks import kept_between_tasks
from icadb.common.text import Sentence
from icadb.ingest.stored_words import realign
from icadb.models.checkpoint import Checkpoint
from icadb.models.encoder import Encoder, load_encoder, load_tokenizer, weight_bytes
from icadb.models.word_tokens import align
from icadb.warehouse.draft import Draft
from icadb.warehouse.embedding_files import TRAINED_LINK_VECTORS, write_embeddings

_SHARD_BYTES = 128e6
_BATCH_BYTES_A_DIMENSION = 330_000  # a batch's states and kernels, and the gaps that they leave in the heap
_FEWEST_WORDS_A_SHARD, _MOST_WORDS_A_SHARD = 2048, 16384
_one_thread_prepares = threading.Lock()  # the model must load once, and a tokenizer is not safe to share


def words_a_shard(n_layers: int, dimension: int) -> int:
    """It depends on no setting of the machine, so that a run resumed elsewhere has the same shards."""
    return min(max(int(_SHARD_BYTES / (4 * n_layers * dimension)), _FEWEST_WORDS_A_SHARD), _MOST_WORDS_A_SHARD)


@dataclass(frozen=True)
class Trial:
    precision: str
    device: str
    dimension: int
    model_id: str


@dataclass(frozen=True)
class ModelJob:
    """Which model is run, for which layers, and where."""

    checkpoint: Checkpoint
    layers: tuple[int, ...]
    trained_link_layer: int | None  # an untrained control also keeps the trained model's vectors of this layer
    device: str
    memory_limit: int | None
    scheduler: str | None

    @property
    def n_stored_layers(self) -> int:
        return len(self.layers) + (self.trained_link_layer is not None)

    def check_memory(self, advance: Advance) -> bool:
        """Refuse a model that is too large, before its weights are downloaded. Says if two shards may run at once."""
        load_tokenizer(self.checkpoint)  # a large one takes 400 MB, which must count as in use
        device, width = choose_device(self.device), self.checkpoint.outline().width
        weights = sum(weight_bytes(*model) for model in self._models())
        if device.type == "cuda" and weights > (free := torch.cuda.mem_get_info(device)[0]):
            raise InputError(
                f"The model needs {format_size(weights)} of GPU memory, and {format_size(free)} is free. "
                "Ingest only lower --layers, or use --device cpu."
            )
        shard = 4 * self.n_stored_layers * width * words_a_shard(len(self.layers), width)
        one_task = shard + _BATCH_BYTES_A_DIMENSION * width
        needed = memory_in_use() + (0 if device.type == "cuda" else weights) + one_task
        if needed > (limit := memory_limit_bytes(self.memory_limit)):
            raise InputError(
                f"The model and one shard of vectors need about {format_size(needed)} of memory, and the limit is "
                f"{format_size(limit)}. Raise --memory-limit, or ingest fewer and lower --layers."
            )
        advance(1)
        return device.type == "cpu" and needed + one_task <= limit

    def try_model(self, sentences: list[Sentence], precision: str, advance: Advance) -> Trial:
        """Load and run the model before anything is stored, and settle the precision."""
        encoders = self._encoders()
        encoder = encoders[0]
        aligned = list(align(sentences, encoder.tokenizer))
        shortest = min(aligned, key=lambda sentence: len(sentence.tokens.ids))
        widths = {layer: matrix.shape[1] for layer, matrix in encoder.word_vectors([shortest], "fp32").items()}
        dimension = widths[self.layers[0]]
        if others := [layer for layer in self.layers if widths[layer] != dimension]:
            raise InputError(
                f"Layer {others[0]} of {self.checkpoint.name} is {widths[others[0]]} wide, layer {self.layers[0]} is "
                f"{dimension} wide, and a warehouse holds one width. Use --layers "
                f"{format_layers(set(self.layers) - set(others))}, and ingest the rest into another folder."
            )
        if precision == "auto":
            precision = "bf16" if all(one.is_faithful_in_bfloat16(aligned) for one in encoders) else "fp32"
        advance(1)
        return Trial(precision, encoder.device.type, dimension, encoder.model_id)

    def identify_model(self, advance: Advance) -> str:
        return self.checkpoint.model_id()

    def encode_shard(
        self, sentences: pl.DataFrame, words: pl.DataFrame, precision: str, shard: Draft, advance: Advance
    ) -> Draft:
        """`sentences` and `words` are the shard's rows of those tables, in reading order."""
        with _one_thread_prepares:
            encoder, *trained = self._encoders()
            aligned = [one for _, one in realign(sentences, words, encoder.tokenizer)]
            for lang in {one.lang for one in aligned}:
                encoder.tokenizer.frame(lang)  # the first call changes the tokenizer's language
        found = [(word.start, n) for one in aligned for word, n in zip(one.words, one.n_tokens, strict=True)]
        if found != words.select("char_start", "n_tokens").rows():
            raise WarehouseError(
                "The tokens differ from those stored when this ingest began. Use the library versions "
                "that `icadb info` lists on every machine, or ingest into a new folder."
            )
        vectors = encoder.word_vectors(aligned, precision, advance)
        if trained:
            [vectors[TRAINED_LINK_VECTORS]] = trained[0].word_vectors(aligned, precision).values()
        draft = shard.fresh()
        write_embeddings(draft, words["word_id"].to_numpy(), vectors)
        return draft

    def _models(self) -> list[tuple[Checkpoint, tuple[int, ...]]]:
        """The ingested model, and then the trained one where a control needs it, each with its layers."""
        if self.trained_link_layer is None:
            return [(self.checkpoint, self.layers)]
        return [(self.checkpoint, self.layers), (replace(self.checkpoint, untrained=False), (self.trained_link_layer,))]

    def _encoders(self) -> list[Encoder]:
        loaders = (load_encoder, _load_trained_encoder)
        return [load(*model, self.device) for load, model in zip(loaders, self._models(), strict=False)]


_load_trained_encoder = kept_between_tasks(Encoder)
