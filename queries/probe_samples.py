"""The words on which a probe chooses its axes, and those on which it measures them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.common.errors import InputError
from icadb.common.languages import match_language
from icadb.common.progress import note

_FEWEST_WORDS = 5  # on each side, in each half of a language's lines
_MOST_WORDS_TO_CHOOSE_ON = 8000


class Sample(NamedTuple):
    """Words of one language."""

    lang: str
    word_ids: NDArray[Any]
    marks: NDArray[np.bool_]
    lines: NDArray[Any]


def split_samples(
    words: pl.DataFrame, marks: pl.Series, langs: str | Sequence[str] | None
) -> tuple[list[Sample], list[Sample]]:
    """The samples to choose on, of `langs` only, and those to measure on. A word with a null mark is in neither."""
    words = _measurable(words.with_columns(mark=marks, held_out=held_out(words)))
    return _samples(_to_choose_on(words.filter(~pl.col("held_out")), langs)), _samples(words.filter("held_out"))


def held_out(words: pl.DataFrame) -> pl.Series:
    """Half of the line numbers, so a line leaves with its translations. At random: a corpus may alternate labels."""
    lines = words["line"].unique().sort().to_numpy()
    return words["line"].is_in(np.random.default_rng(0).permutation(lines)[: len(lines) // 2].tolist())


def _measurable(words: pl.DataFrame) -> pl.DataFrame:
    sides = words.drop_nulls("mark").group_by("lang", "held_out", "mark").len().filter(pl.col("len") >= _FEWEST_WORDS)
    langs = sides.group_by("lang").len().filter(pl.col("len") == 4)["lang"].to_list()
    needs = f"{_FEWEST_WORDS} words with the label and {_FEWEST_WORDS} without, in each half of its lines"
    if not langs:
        raise InputError(
            f"The label marks {words['mark'].sum():,} words and sets {(~words['mark']).sum():,} against them. Words "
            f"are compared within a language, and none has {needs}. Widen the label, or ingest more text."
        )
    if too_few := sorted(set(words["lang"].unique()) - set(langs)):
        note(f"Leaving out {', '.join(too_few)}: a language needs {needs}.")
    return words.drop_nulls("mark").filter(pl.col("lang").is_in(langs))


def _to_choose_on(words: pl.DataFrame, langs: str | Sequence[str] | None) -> pl.DataFrame:
    """In random order, and with no more words than a sound choice needs."""
    available = words["lang"].unique().sort().to_list()
    wanted = langs.split(",") if isinstance(langs, str) else langs or []
    tags = {spelling: match_language(spelling, available) for spelling in wanted}
    if missing := [spelling for spelling, tag in tags.items() if tag is None]:
        raise InputError(f"The label cannot be measured in {missing[0]}. Choose --langs from: {', '.join(available)}.")
    chosen = set(tags.values()) or available
    shuffled = words[np.random.default_rng(0).permutation(len(words))].filter(pl.col("lang").is_in(list(chosen)))
    most = max(_MOST_WORDS_TO_CHOOSE_ON // (2 * len(chosen)), _FEWEST_WORDS)
    kept = shuffled.filter(pl.int_range(pl.len()).over("lang", "mark") < most)
    return kept[np.random.default_rng(0).permutation(len(kept))]


def _samples(words: pl.DataFrame) -> list[Sample]:
    numbered = words.with_columns(pl.col("line").rank("dense") - 1).sort("lang", maintain_order=True)
    return [
        Sample(part["lang"][0], part["word_id"].to_numpy(), part["mark"].to_numpy(), part["line"].to_numpy())
        for part in numbered.partition_by("lang")
    ]
