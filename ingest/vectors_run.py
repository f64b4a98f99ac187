"""Ingests files of word vectors as layer 1. Each word is a sentence of its own, on the line of its rank."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from icadb.common.errors import InputError
from icadb.common.languages import language_tag
from icadb.common.progress import note
from icadb.common.sizes import format_size, memory_in_use, memory_limit_bytes
from icadb.common.versions import library_versions
from icadb.ingest import datasets
from icadb.ingest.vector_files import Block, read_vectors
from icadb.ingest.word_table import WordTable, numbered_by_spelling
from icadb.warehouse.draft import Draft
from icadb.warehouse.embedding_files import write_embeddings
from icadb.warehouse.writer import Writer

_LAYER = 1
_UNDETERMINED = "und"  # BCP 47's tag for an unknown language
_BYTES_A_WORD = 500  # of its rows in the tables, while they are built
_IDENTIFYING_WORDS = 16


class _VectorFile(NamedTuple):
    lang: str
    path: Path


def store_vectors(
    writer: Writer,
    sources: Sequence[str | os.PathLike[str]],
    limit: int | None,
    encoding: str | None,
    overwrite: bool,
    memory_limit: int | None,
) -> None:
    """Every file is read whole before anything is stored. A block of a file becomes a shard."""
    if limit is not None and limit < 1:
        raise InputError(f"--words must be 1 or more, not {limit}.")
    files = _named_files(sources)
    blocks, langs = _read_all(files, limit, encoding, memory_limit)
    table = _word_table(blocks, langs)
    dimension = blocks[0].vectors.shape[1]
    words_read = table.words.sort("sentence_id").select("lang", "word", "feats")
    settings = {
        "revision": f"sha256:{_digest([block.vectors.data for block in blocks])}",
        "untrained": False,
        "corpus_digest": _digest([words_read.write_csv().encode()]),
    }
    dataset = datasets.resumable(writer, settings, overwrite)
    done = {} if dataset is None else writer.intact(dataset, "shard")
    missing = [index for index in range(len(blocks)) if index not in done]
    datasets.require_space(writer, sum(len(blocks[i].words) for i in missing), dimension, "ingest fewer --words")
    if dataset is None:
        names = ", ".join(file.path.name for file in files)
        provenance = {
            "model": names,
            "model_is_local": False,
            # More or fewer --words of one file are vectors of one model.
            "model_id": _digest([blocks[0].vectors[:_IDENTIFYING_WORDS].data])[:32],
            "corpus": names,
            "langs": sorted(set(langs)),
            **settings,
            "layers": [_LAYER],
            "parallel": False,
            "has_sentences": False,
            "precision": "fp32",
            "device": "cpu",
            "depth": _LAYER,
            "dimension": dimension,
            "versions": library_versions(),
        }
        dataset = datasets.begin(writer, provenance, table)
    elif not writer.intact(dataset, "corpus"):
        datasets.restore_words(writer, dataset, table)
    if not missing:
        note("This ingest is already stored.")
    shards = datasets.words_by_shard(table.sentences, table.words)
    for index in missing:
        draft = Draft(writer.layout, "shard", index)
        write_embeddings(draft, shards[index]["word_id"].to_numpy(), {_LAYER: blocks[index].vectors})
        writer.publish(dataset, draft)


def _named_files(sources: Sequence[str | os.PathLike[str]]) -> list[_VectorFile]:
    files = []
    for source in sources:
        named = isinstance(source, str) and not os.path.lexists(source) and re.fullmatch(r"([\w-]+)=(.+)", source)
        lang, path = (language_tag(named[1]), named[2]) if named else (_UNDETERMINED, source)
        files.append(_VectorFile(lang, Path(os.path.expanduser(path))))  # noqa: PTH111 - this never raises
    langs = {file.lang for file in files}
    if len(files) > 1 and (len(langs) < len(files) or _UNDETERMINED in langs):
        raise InputError("Give each file of vectors a language of its own, as in --vectors en=FILE --vectors de=FILE.")
    return files


def _read_all(
    files: list[_VectorFile], limit: int | None, encoding: str | None, memory_limit: int | None
) -> tuple[list[Block], list[str]]:
    """The blocks of all files, and each block's language."""
    blocks: list[Block] = []
    langs = []
    room = memory_limit_bytes(memory_limit) - memory_in_use()
    for lang, path in files:
        n_words = 0
        for block in read_vectors(path, limit, encoding):
            if blocks and block.vectors.shape[1] != blocks[0].vectors.shape[1]:
                raise InputError(
                    f"{path} has vectors of {block.vectors.shape[1]} dimensions, and {files[0].path} begins with "
                    f"{blocks[0].vectors.shape[1]}. Vectors in one warehouse must share one space."
                )
            if (room := room - block.vectors.nbytes - _BYTES_A_WORD * len(block.words)) < 0:
                raise InputError(
                    f"The limit of {format_size(memory_limit_bytes(memory_limit))} of memory is reached after "
                    f"{n_words:,} words of {path}. Keep fewer with --words, or raise --memory-limit."
                )
            n_words += len(block.words)
            blocks.append(block)
            langs.append(lang)
        note(f"  {lang:<8}{n_words:>10,} words of {blocks[-1].vectors.shape[1]} dimensions, from {path.name}")
    return blocks, langs


def _word_table(blocks: list[Block], langs: list[str]) -> WordTable:
    frames = [
        pl.DataFrame(
            {"text": block.words, "feats": block.feats, "lang": lang, "shard": index},
            schema_overrides={"feats": pl.String},
        )
        for index, (block, lang) in enumerate(zip(blocks, langs, strict=True))
    ]
    sentences = pl.concat(frames).with_columns(pl.col("text").str.normalize("NFC"))
    sentences = sentences.with_row_index("sentence_id").with_columns(line=pl.int_range(1, pl.len() + 1).over("lang"))
    words = sentences.select(
        "sentence_id",
        "lang",
        "feats",
        word="text",
        position=1,
        char_start=0,
        char_end=pl.col("text").str.len_chars(),
        n_tokens=1,
        shares_token=False,
        **dict.fromkeys(("upos", "lemma"), pl.lit(None, pl.String)),
    )
    return WordTable(sentences.drop("feats"), numbered_by_spelling(words), dict.fromkeys(langs, 0))


def _digest(pieces: Sequence[bytes | memoryview]) -> str:
    checksum = hashlib.sha256()
    for piece in pieces:
        checksum.update(piece)
    return checksum.hexdigest()
