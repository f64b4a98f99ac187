"""The tasks of an ingest. They run alike in this process and on a cluster's workers."""

from dataclasses import dataclass

import polars as pl

from icadb.common.errors import InputError, WarehouseError
from icadb.common.progress import Advance
from icadb.common.sizes import format_size, memory_in_use, memory_limit_bytes
from icadb.common.text import Sentence
from icadb.models.checkpoint import Checkpoint
from icadb.models.encoder import Encoder, load_encoder
from icadb.models.word_tokens import align
from icadb.warehouse.draft import Draft
from icadb.warehouse.embedding_files import write_embeddings

_SHARD_BYTES = 256e6
_FEWEST_WORDS_A_SHARD, _MOST_WORDS_A_SHARD = 2048, 16384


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
class Encoding:
    checkpoint: Checkpoint
    layers: tuple[int, ...]
    device: str

    def try_model(self, sentences: list[Sentence], precision: str, memory_limit: int | None, advance: Advance) -> Trial:
        """Load and run the model before anything is stored, and settle the precision."""
        encoder = self._encoder()
        aligned = list(align(sentences, encoder.tokenizer))
        dimension = encoder.word_vectors(aligned[:1], "fp32")[self.layers[0]].shape[1]
        if precision == "auto":
            precision = encoder.fastest_faithful_precision(aligned)
        shard_bytes = 4 * len(self.layers) * dimension * words_a_shard(len(self.layers), dimension)
        needed = memory_in_use() + 2 * shard_bytes
        if needed > memory_limit_bytes(memory_limit):
            raise InputError(
                f"The model and one shard of vectors need about {format_size(needed)} of memory. "
                "Raise --memory-limit, or ingest fewer layers."
            )
        advance(1)
        return Trial(precision, encoder.device.type, dimension, encoder.model_id)

    def encode_shard(
        self, sentences: list[Sentence], words: pl.DataFrame, precision: str, shard: Draft, advance: Advance
    ) -> Draft:
        """`words` holds the sentences' word_id, char_start and n_tokens, in reading order."""
        encoder = self._encoder()
        aligned = list(align(sentences, encoder.tokenizer))
        found = [(word.start, n) for one in aligned for word, n in zip(one.words, one.n_tokens, strict=True)]
        if found != words.select("char_start", "n_tokens").rows():
            raise WarehouseError(
                "The words or tokens differ from those stored when this ingest began. Use the library versions "
                "that `icadb info` lists on every machine, or ingest into a new folder."
            )
        draft = shard.fresh()
        write_embeddings(draft, words["word_id"].to_numpy(), encoder.word_vectors(aligned, precision, advance))
        return draft

    def _encoder(self) -> Encoder:
        return load_encoder(self.checkpoint, self.layers, self.device)
