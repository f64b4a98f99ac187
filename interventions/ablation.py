"""`icadb ablate`: decides which axes are left to measure, runs those tasks, and publishes each result."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import polars as pl

from icadb.common.errors import InputError, WarehouseError
from icadb.common.languages import choose_languages
from icadb.common.layers import Layers, choose_layers
from icadb.common.progress import note, progress
from icadb.common.sizes import Size, memory_limit_bytes
from icadb.common.tasks import forget_kept, run_tasks
from icadb.ingest.new_text import ingested_model
from icadb.interventions.effects import Ablation, Measured
from icadb.interventions.questions import choose_targets
from icadb.interventions.trials import choose_trials, usable_words
from icadb.models.prompts import Prompter
from icadb.warehouse import DEFAULT_LOCATION, Location, Warehouse
from icadb.warehouse.arrays import Snapshot
from icadb.warehouse.checks import current_dataset, require_fitted, require_not_export
from icadb.warehouse.draft import Draft
from icadb.warehouse.locations import locate
from icadb.warehouse.writer import Writer, writing

MAX_WORDS = 1000

_TRIALS_A_TASK = 3200  # enough that a batch's sentences are of one length; half a minute of XLM-R on two cores
_TRIALS_TIMED = 300


def ablate(
    warehouse: Location = DEFAULT_LOCATION,
    *,
    fit: str | None = None,
    layers: Layers = "all",
    axes: Layers = "all",
    langs: str | Sequence[str] | None = None,
    to: str | None = None,
    words: int = 3,
    precision: Literal["auto", "fp32"] = "auto",
    model: str | os.PathLike[str] | None = None,
    device: str = "auto",
    overwrite: bool = False,
    memory_limit: Size | None = None,
    scheduler: str | None = None,
) -> Warehouse:
    """Ablate each axis on `words` words a language where it fires, and store what the model's output loses.

    Fills `axis_effects`, `axis_outputs`, and `effect`, `effect_control` and `context` in `axes`. A repeated call
    resumes, and a call with other `axes` adds to them.
    """
    if not 1 <= words <= MAX_WORDS:
        raise InputError(f"--words is from 1 to {MAX_WORDS}, not {words}.")
    if precision not in ("auto", "fp32"):
        raise InputError(f"The precision is auto or fp32, not {precision!r}.")
    limit = None if memory_limit is None else memory_limit_bytes(memory_limit)
    with writing(locate(warehouse, fit), "ablate") as writer:
        stored = Snapshot(writer.layout, current_dataset(writer.layout, writer.manifest))
        provenance = stored.dataset.provenance
        require_not_export(stored.dataset, "word vectors")
        chosen = choose_layers(layers, require_fitted(stored.dataset), "the warehouse has fitted")
        stored.require_whole_ingest()
        checkpoint = ingested_model(provenance, model)
        prompter = Prompter(checkpoint)
        targets = choose_targets(prompter, choose_languages(langs, provenance["langs"]), provenance["langs"], to)
        # Ingest has already found out whether bfloat16 is faithful for this model.
        products = provenance["precision"] if precision == "auto" else precision
        settings = {"words": words, "languages": dict(targets), "precision": products}
        results = _Results(writer, stored, settings, chosen, overwrite)
        todo = {layer: left for layer in chosen if (left := results.missing(layer, _chosen_axes(axes, stored, layer)))}
        if not todo:
            note("These axes are already measured.")
            return Warehouse(writer.layout)
        try:
            unsized = Ablation(stored, checkpoint, targets, device, products)
            [job] = run_tasks("Loading the model", [partial(unsized.within, limit)], scheduler)
            usable = usable_words(stored, list(targets), prompter.tokenizer.window, prompter.kind == "causal")
            trials = {}
            with progress("Finding where the axes fire", len(todo)) as advance:
                for layer, left in todo.items():
                    trials[layer] = choose_trials(stored, usable, stored.lens(layer), left, words)
                    advance(1)
            _measure(job, trials, results, scheduler)
        finally:
            forget_kept()
    return Warehouse(writer.layout)


class _Results:
    """Each layer's one stored part, which every finished task extends."""

    def __init__(
        self, writer: Writer, stored: Snapshot, settings: dict[str, Any], layers: list[int], overwrite: bool
    ) -> None:
        self._writer, self._stored, self._settings = writer, stored, settings
        parts = writer.intact(stored.dataset, "effects", layers)
        self._extended = {layer for layer, part in parts.items() if part.settings == settings}
        for layer, part in parts.items():
            if layer not in self._extended and not overwrite:
                differing = " and ".join(key for key in settings if part.settings.get(key) != settings[key])
                raise WarehouseError(
                    f"Layer {layer} was ablated with other settings ({differing}). Add --overwrite to replace "
                    "all its effects."
                )

    def missing(self, layer: int, axes: list[int]) -> list[int]:
        done = set(self._earlier(layer, "axis_summaries")["axis"]) if layer in self._extended else set()
        return [axis for axis in axes if axis not in done]

    def add(self, measured: Measured) -> None:
        draft = Draft.about_layer(self._writer.layout, "effects", measured.layer, self._settings)
        for table, rows in measured.tables.items():
            earlier = [self._earlier(measured.layer, table)] if measured.layer in self._extended else []
            draft.write(table, pl.concat([*earlier, rows], how="diagonal_relaxed").sort("axis", maintain_order=True))
        self._writer.publish(self._stored.dataset, draft)
        self._extended.add(measured.layer)

    def _earlier(self, layer: int, table: str) -> pl.DataFrame:
        return self._stored.frame(self._stored.dataset.of_kind("effects")[layer], table)


def _measure(job: Ablation, trials: dict[int, pl.DataFrame], results: _Results, scheduler: str | None) -> None:
    """Time a few axes of the lowest and the highest layer, say how long the rest will take, and run it."""
    n_axes = sum(frame["axis"].n_unique() for frame in trials.values())
    timed = {layer: _tasks_trials(trials[layer], _TRIALS_TIMED, spread=True)[0] for layer in {min(trials), max(trials)}}
    pace = {}
    for measured in run_tasks("Timing", [partial(job.measure, *pair) for pair in timed.items()], scheduler):
        results.add(measured)
        pace[measured.layer] = measured.seconds / len(timed[measured.layer])
    rest = {
        layer: frame.join(timed.get(layer, frame.clear()), on="axis", how="anti") for layer, frame in trials.items()
    }
    # A pass starts at the edited layer, so its time falls evenly with the layer.
    ends = sorted(pace)
    seconds = sum(len(frame) * np.interp(layer, ends, [pace[end] for end in ends]) for layer, frame in rest.items())
    note(
        f"Ablating {n_axes:,} axes will take about {_duration(seconds)}{' on one worker' if scheduler else ''}. "
        "If it is stopped, the same command resumes."
    )
    tasks = [partial(job.measure, layer, some) for layer in rest for some in _tasks_trials(rest[layer], _TRIALS_A_TASK)]
    for measured in run_tasks("Ablating", tasks, scheduler):
        results.add(measured)


def _tasks_trials(trials: pl.DataFrame, size: int, *, spread: bool = False) -> list[pl.DataFrame]:
    """Whole axes in parts of about `size` trials: neighbouring axes together, or `spread` over all parts."""
    n_parts = -(-len(trials) // size)
    rank = pl.col("axis").rank("dense").cast(pl.Int64) - 1
    part = rank % n_parts if spread else rank * n_parts // pl.col("axis").n_unique()
    return trials.with_columns(part=part).partition_by("part", include_key=False)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(round(seconds), 2)} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 6000 else f"{seconds / 3600:.1f} hours"


def _chosen_axes(axes: Layers, stored: Snapshot, layer: int) -> list[int]:
    n_axes = stored.lens(layer).n_axes
    try:
        return choose_layers(axes, range(1, n_axes + 1), "")
    except InputError:
        raise InputError(
            f"--axes must name some of layer {layer}'s axes, 1-{n_axes}. Write them as 1-20, 1,6,12 or all."
        ) from None
