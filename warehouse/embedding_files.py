"""Word vectors on disk: a file a shard, and in it a row group a layer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from icadb.common.errors import InputError
from icadb.common.layers import format_layers
from icadb.lens.lens import Matrix
from icadb.warehouse.draft import Draft
from icadb.warehouse.tables.column_types import VECTOR

TRAINED_LINK_VECTORS = -1  # the `layer` under which an untrained control keeps the trained vectors that link its words


def write_embeddings(draft: Draft, word_ids: NDArray[Any], by_layer: Mapping[int, Matrix]) -> None:
    ids = word_ids.astype(np.int32)
    with draft.parquet_writer("embeddings", use_dictionary=["layer"], write_statistics=["layer"]) as writer:
        for layer, vectors in by_layer.items():
            offsets = np.arange(0, vectors.size + 1, vectors.shape[1], dtype=np.int32)
            lists = pa.ListArray.from_arrays(offsets, vectors.ravel(), type=VECTOR)
            columns = [np.full(len(ids), layer, np.int16), ids, lists]
            writer.write_table(pa.table(columns, schema=writer.schema))


def read_embeddings(file: pq.ParquetFile, layer: int) -> tuple[NDArray[np.int32], Matrix]:
    """One shard's word_ids, and their vectors at `layer`."""
    layers = [file.metadata.row_group(index).column(0).statistics.min for index in range(file.num_row_groups)]
    if layer not in layers:
        stored = format_layers(layer for layer in layers if layer >= 0)
        raise InputError(f"Layer {layer} was not ingested; the stored layers are {stored}.")
    block = file.read_row_group(layers.index(layer), ["word_id", "embedding"])
    return block["word_id"].to_numpy(), as_matrix(block["embedding"])


def as_matrix(lists: pa.ChunkedArray) -> Matrix:
    whole = lists.chunk(0) if lists.num_chunks == 1 else lists.combine_chunks()
    matrix: Matrix = whole.flatten().to_numpy().reshape(len(lists), -1)
    return matrix
