"""The task of `icadb ablate`: some axes of one layer into rows of its three tables. It runs here or on a worker."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from scipy.special import stdtrit

from icadb.common.errors import InputError
from icadb.common.progress import Advance
from icadb.common.sizes import format_size, memory_in_use, memory_limit_bytes, release_freed_memory
from icadb.interventions.context import needed_context
from icadb.interventions.losses import Trial, measure_losses
from icadb.interventions.outputs import moved_tokens
from icadb.interventions.questions import Targets, ask, corpus_words
from icadb.lens.edits import Edit
from icadb.lens.lens import Lens
from icadb.models.checkpoint import Checkpoint
from icadb.models.predictor import load_predictor
from icadb.models.prompts import Question
from icadb.models.replay import Replayer, load_replayer
from icadb.warehouse.arrays import Snapshot

CONTEXT_WORDS = 5
FIRING_SHARE = 0.5  # an axis fires in the languages where its trials' mean score is this share of its best one's

_BATCH_TOKENS = {"cuda": 16384, "cpu": 1536}
_FEWEST_BATCH_TOKENS = 256
_BYTES_A_TOKEN_AND_DIMENSION = 200
_WORKING_BYTES = 250e6  # the head's tiles, a task's sentences and results, and a shard while trials are chosen


class Measured(NamedTuple):
    layer: int
    tables: dict[str, pl.DataFrame]
    seconds: float  # without loading the model


@dataclass(frozen=True)
class Ablation:
    stored: Snapshot
    checkpoint: Checkpoint
    targets: Targets
    device: str
    precision: str
    batch_tokens: int = _FEWEST_BATCH_TOKENS

    def replayer(self) -> Replayer:
        return load_replayer(load_predictor(self.checkpoint, self.device), self.precision)

    def within(self, memory_limit: int | None, advance: Advance) -> "Ablation":
        """Load the model before any other work, and settle how many tokens a batch may have."""
        predictor = self.replayer().predictor
        release_freed_memory()
        a_token = _BYTES_A_TOKEN_AND_DIMENSION * predictor.stack.width
        fixed = memory_in_use() + _WORKING_BYTES
        room = int((memory_limit_bytes(memory_limit) - fixed) / a_token)
        if room < _FEWEST_BATCH_TOKENS:
            raise InputError(
                f"The whole model and one batch need about {format_size(fixed + _FEWEST_BATCH_TOKENS * a_token)} "
                "of memory. Raise --memory-limit."
            )
        advance(1)
        wanted = _BATCH_TOKENS.get(predictor.device.type, 4096)
        return replace(self, batch_tokens=wanted if predictor.device.type == "cuda" else min(room, wanted))

    @torch.no_grad()
    def measure(self, layer: int, trials: pl.DataFrame, advance: Advance) -> Measured:
        release_freed_memory()
        replayer, batch_tokens = self.replayer(), self.batch_tokens
        started = time.monotonic()
        predictor, lens, axes = replayer.predictor, self.stored.lens(layer), trials["axis"].unique().sort()
        words = corpus_words(self.stored, predictor.prompter, trials)
        questions = ask(self.stored, predictor, words, self.targets, batch_tokens)
        askable = [bool(question.answer) and predictor.prompter.fits(question) for question in questions]
        trials = trials.with_row_index("number").filter(pl.Series(askable))
        if trials["quiet"].all():
            raise InputError("The sentences in which these axes fire are longer than the model takes. Split them.")

        losses = measure_losses(replayer, ablations_and_controls(lens, trials, questions), batch_tokens, advance)
        if not losses.nats.isfinite().all():
            raise InputError(f"The model's output is not finite under ablations at layer {layer}. Check its weights.")
        trials = trials.with_row_index("row").with_columns(loss=losses.nats[: len(trials)].numpy())
        firing = trials.filter(~pl.col("quiet")).with_columns(control=losses.nats[len(trials) :].numpy())
        level = pl.col("score").mean().over("axis", "lang")
        pooled = firing.with_columns(level=level).filter(_fires(pl.col("level"), pl.col("level").max().over("axis")))

        top = pooled.sort("score", descending=True).group_by("axis").head(CONTEXT_WORDS)
        top_words = [words[number] for number in top["number"]]
        needed = needed_context(replayer, lens, top_words, top["axis"].to_list(), top["score"].to_list(), batch_tokens)
        context = (
            top.with_columns(context=pl.Series(needed)).group_by("axis").agg(pl.col("context").quantile(0.5, "lower"))
        )

        effects = self._effects(firing, pooled, trials.filter("quiet"))
        overall = effects.filter(pl.col("lang").is_null()).select("axis", "effect", "effect_control")
        tables = {
            "axis_effects": effects,
            "axis_outputs": moved_tokens(replayer, pooled, losses.states),
            "axis_summaries": axes.to_frame().join(overall, on="axis", how="left").join(context, on="axis", how="left"),
        }
        tables = {name: table.with_columns(layer=layer) for name, table in tables.items()}
        return Measured(layer, tables, time.monotonic() - started)

    def _effects(self, firing: pl.DataFrame, pooled: pl.DataFrame, quiet: pl.DataFrame) -> pl.DataFrame:
        """A row for each axis and language, and one without a language for all in which the axis fires."""
        no_lang = pl.lit(None, pl.String).alias("lang")
        keys = ["axis", "lang"]
        means = (
            pl.concat([firing, pooled.select(firing.columns).with_columns(no_lang)])
            .group_by(keys)
            .agg(
                n=pl.len(),
                score=pl.col("score").mean(),
                effect=pl.col("loss").mean(),
                error=pl.col("loss").std() / pl.len().sqrt(),
                effect_control=pl.col("control").mean(),
            )
        )
        sides = pl.concat([quiet, quiet.with_columns(no_lang)]).group_by(keys).agg(side_effect=pl.col("loss").mean())
        margin = pl.col("error") * pl.Series(stdtrit(np.maximum(means["n"].to_numpy() - 1, 1), 0.975))
        return (
            means.with_columns(effect_low=pl.col("effect") - margin, effect_high=pl.col("effect") + margin)
            .join(sides, on=keys, how="left", nulls_equal=True)
            .with_columns(
                to_lang=pl.col("lang").replace_strict(dict(self.targets), default=None, return_dtype=pl.String)
            )
            .drop("error")
            .sort(keys)
        )


def ablations_and_controls(lens: Lens, trials: pl.DataFrame, questions: Sequence[Question]) -> list[Trial]:
    """An ablation for each row, whose `number` is its question's; then a control for each row that is not quiet."""
    edits = {axis: Edit.ablate(lens, axis) for axis in trials["axis"].unique()}
    rows = trials.select("number", "axis", "sentence_id", "quiet").rows()
    return [Trial(questions[number], edits[axis]) for number, axis, _, _ in rows] + [
        Trial(questions[number], edits[axis], edits[axis].control_direction(sentence_id))
        for number, axis, sentence_id, quiet in rows
        if not quiet
    ]


def _fires(level: pl.Expr, best: pl.Expr) -> pl.Expr:
    return (level >= FIRING_SHARE * best) | (level == best)  # under another corpus's fit, the best may be negative
