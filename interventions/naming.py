"""Turns the axes that a user names, by number, label or word, into edits."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple, TypeVar

import polars as pl

from icadb.common.errors import InputError
from icadb.common.layers import format_layers
from icadb.common.spelling import spelling_of
from icadb.lens.edits import Edit
from icadb.lens.lens import Lens
from icadb.warehouse import Warehouse

Axis = int | str
Value = TypeVar("Value")
Pairs = Mapping[Axis, Value] | Iterable[tuple[Axis, Value]]

_WORDS_SHOWN = 4


class Member(NamedTuple):
    """A lineage's axis at one layer. `sign` is -1 where it points against the named axis."""

    axis: int
    sign: int


class NamedEdits:
    """Collects edits of one layer, or of the lineages through it, with a line that describes each."""

    def __init__(self, store: Warehouse, layer: int, lang: str, lineage: bool) -> None:
        store.require_fitted(layer)
        self._store, self._layer, self._lang, self._lineage = store, layer, lang, lineage
        self._lens: Callable[[int], Lens] = cache(store.snapshot().lens)
        self.edits: list[Edit] = []
        self.descriptions: list[str] = []

    def ablate(self, name: Axis) -> None:
        members = self._members(name)
        self.edits += [Edit.ablate(self._lens(layer), member.axis) for layer, member in members.items()]
        self._describe(f"ablate {self._title(members)}", members)

    def add(self, name: Axis, amount: float) -> None:
        members = self._members(name)
        self.edits += [Edit.add(self._lens(layer), axis, sign * amount) for layer, (axis, sign) in members.items()]
        self._describe(f"add {amount:g} to {self._title(members)}", members)

    def swap(self, name: Axis, other_name: Axis) -> None:
        members, others = self._members(name), self._members(other_name)
        if members[self._layer] == others[self._layer]:
            raise InputError(f"{name} and {other_name} are both {self._title(members)}. Swap two different axes.")
        layers = [layer for layer in members if layer in others and members[layer].sign == others[layer].sign == 1]
        self.edits += [Edit.swap(self._lens(layer), members[layer].axis, others[layer].axis) for layer in layers]
        self._describe(f"swap {self._title(members)} for {self._title(others)}", layers)

    def _describe(self, action: str, layers: Iterable[int]) -> None:
        self.descriptions.append(action + (f" along layers {format_layers(layers)}" if self._lineage else ""))

    def _title(self, members: dict[int, Member]) -> str:
        axis = members[self._layer].axis
        query = "SELECT word FROM top_words WHERE layer = $layer AND axis = $axis ORDER BY rank"
        words = self._store.sql(query, layer=self._layer, axis=axis)["word"][:_WORDS_SHOWN]
        return f"{self._layer}:{axis} ({' '.join(words)})"

    def _members(self, name: Axis) -> dict[int, Member]:
        axis = self._number(name)
        if not self._lineage:
            return {self._layer: Member(axis, 1)}
        lineages = self._store.sql("SELECT layer, axis, lineage, correlation FROM lineages ORDER BY layer")
        chain = lineages.filter(lineage=lineages.filter(layer=self._layer, axis=axis)["lineage"].item())
        signs = dict(zip(chain["layer"], chain["correlation"].fill_null(1).sign().cum_prod(), strict=True))
        members = chain.select("layer", "axis").rows()
        return {layer: Member(member, int(signs[layer] * signs[self._layer])) for layer, member in members}

    def _number(self, name: Axis) -> int:
        text = str(name).strip()
        if not (text.isascii() and text.removeprefix("-").isdecimal()):
            return self._labelled(text) or self._highest_for(text)
        return Edit.ablate(self._lens(self._layer), int(text)).axis  # which checks the range

    def _labelled(self, label: str) -> int | None:
        labels = self._store.sql("SELECT layer, axis, label FROM labels WHERE axis IS NOT NULL ORDER BY ALL").rows()
        found = [(layer, axis) for layer, axis, text in labels if spelling_of(text) == spelling_of(label)]
        here = [axis for layer, axis in found if layer == self._layer]
        if found and len(here) != 1:
            places = ", ".join(f"axis {axis} of layer {layer}" for layer, axis in found)
            raise InputError(f"The label {label!r} is on {places}. Choose with --layer, or give an axis's number.")
        return here[0] if here else None

    def _highest_for(self, word: str) -> int:
        """The axis on which the word's occurrences score highest, taken together."""
        stored = self._store.snapshot()
        if not stored.keeps_all_scores(self._layer):
            raise InputError(
                f"{word!r} is no axis number and no label. A word can stand for an axis only where every score is "
                "kept, so not in an export or with --scores tails. `icadb explain` shows a word's axes."
            )
        words = stored.words()
        spellings = [one for one in words["word"].unique().drop_nulls() if spelling_of(one) == spelling_of(word)]
        found = words.filter(pl.col("word").is_in(spellings))
        in_lang = found.filter(lang=self._lang)
        ids = (in_lang if len(in_lang) else found)["word_id"].to_list()
        if ids:
            query = (
                "SELECT axis, word_id, value FROM stored_scores WHERE layer = $layer AND word_id BETWEEN $low AND $high"
            )
            scores = self._store.sql(query, layer=self._layer, low=min(ids), high=max(ids))
            totals = scores.filter(pl.col("word_id").is_in(ids)).group_by("axis").agg(pl.col("value").sum())
            return int(totals.sort("value", "axis")["axis"][-1])
        raise InputError(
            f"{word!r} is no axis number, no label, and no word of the corpus. "
            "Find an axis with `icadb word` or `icadb explain`."
        )


def pairs(given: Pairs[Value]) -> list[tuple[Axis, Value]]:
    return list(given.items() if isinstance(given, Mapping) else given)
