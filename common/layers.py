"""Reads and prints sets of layers: `1-12`, `1,6,12`, `all`."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from icadb.common.errors import InputError

Layers = str | int | Iterable[int]


def choose_layers(choice: Layers, available: Sequence[int], owner: str) -> list[int]:
    """The chosen layers, sorted. `owner` fills the gap in "out of range: ... layers 0-12"."""
    if not isinstance(choice, str):
        choice = str(choice) if isinstance(choice, int) else ",".join(map(str, choice))
    if choice.strip().lower() == "all":
        return list(available)
    chosen: set[int] = set()
    for piece in choice.split(","):
        bounds = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", piece)
        layers = range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1) if bounds else range(0)
        if not layers:
            raise InputError(f"Cannot read the layers {choice!r}. Write them as 1-12, 1,6,12 or all.")
        for layer in layers:
            if layer not in available:
                raise InputError(f"Layer {layer} is out of range: {owner} layers {format_layers(available)}.")
        chosen.update(layers)
    return sorted(chosen)


def format_layers(layers: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(layers)), key=lambda pair: pair[1] - pair[0])
    spans = [[layer for _, layer in run] for _, run in runs]
    return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans) or "none"


def word_link_layer(ingested: Iterable[int], depth: int) -> int:
    """The layer whose vectors link words. Translations lie closest about two thirds of the way up a model."""
    return min(ingested, key=lambda layer: (abs(3 * layer - 2 * depth), layer))
