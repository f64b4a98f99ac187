"""The tasks that give one layer its axes: by fitting them, by applying another fit's, or by completing stored ones."""

import json
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray

from icadb.analysis.fitting.decomposition import Decomposition, Settings, independent_components, stability_of
from icadb.analysis.fitting.logcosh import contrast
from icadb.analysis.fitting.whitening import principal_axes
from icadb.analysis.job import Job, as_tensor, random_rows
from icadb.analysis.measuring.counting import Indices, Vectors
from icadb.analysis.measuring.layer_tables import LayerWords, layer_tables, survey_baseline
from icadb.analysis.measuring.survey import Survey
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.ordering import AxisOrder, keep_order, order_by_skewness
from icadb.analysis.rows import Rows
from icadb.analysis.score_keeping import keeping_scores
from icadb.common.progress import Advance
from icadb.common.stability import UNSTABLE_BELOW
from icadb.common.versions import library_versions
from icadb.lens import Lens
from icadb.warehouse.draft import Draft
from icadb.warehouse.manifest import Dataset
from icadb.warehouse.tables.measures import MEASURES_VERSION

_SOLVER_SHARE_OF_TIME = 0.8

Outcome = tuple[list[Draft], str]  # to publish together, and one line that says how it went


@dataclass(frozen=True)
class FoundAxes:
    """All that a fit stores about a layer besides its scores and measures."""

    lens: Lens
    settings: dict[str, Any]
    summary: pl.DataFrame  # its row of the table `layers`
    stability: NDArray[np.float64] | None


def measures_settings(dataset: Dataset) -> dict[str, Any]:
    """What measures are made from, besides scores. Stored ones with other settings are out of date."""
    inputs = [*dataset.of_kind("corpus").values(), *dataset.of_kind("word_links").values()]
    return {"version": MEASURES_VERSION, "inputs": [file.path for part in inputs for file in part.files]}


def fit_layer(layer: int, stored_settings: dict[str, Any], job: Job, facts: WordFacts, advance: Advance) -> Outcome:
    settings = Settings.from_stored(stored_settings)
    fitted = job.words_in(stored_settings["langs"])
    words = LayerWords(facts, random_rows(fitted, settings.seed), partial(job.stored.embeddings, layer))
    rows = job.load(layer, words.row_of_word, job.workspace(settings))
    started = time.perf_counter()
    found = independent_components(
        rows, settings, job.encoder_precision, lambda done: advance(done * _SOLVER_SHARE_OF_TIME)
    )
    seconds = time.perf_counter() - started
    baseline = survey_baseline(rows, words) if fitted.all() and settings.solver != "pca" else None
    rows.project_(found.solution.rotation)
    order = order_by_skewness(rows)
    grades = found.solution.stability
    axes = FoundAxes(
        _lens(found, order, layer),
        stored_settings,
        _summary(found, rows, settings, layer, seconds),
        None if grades is None else grades[order.columns.numpy()],
    )
    outcome = _how_it_went(axes, rows.on_disk)
    if fitted.all():
        if rows.width == found.principal.rank:  # the scores hold the vectors whole, which saves reading them again
            words = replace(words, vectors_of=partial(_remixed, rows, order, words.row_of_word, axes.lens))
        drafts = _drafts(job, axes, rows, order, words, baseline)
    else:
        del rows
        drafts = _drafts(job, axes, *_scored(job, facts, axes.lens, stored_settings))
    advance(1 - _SOLVER_SHARE_OF_TIME)
    return drafts, outcome


def apply_layer(axes: FoundAxes, job: Job, facts: WordFacts, advance: Advance) -> Outcome:
    drafts = _drafts(job, axes, *_scored(job, facts, axes.lens, axes.settings))
    advance(1)
    return drafts, f"Layer {axes.lens.layer}: scored on {axes.lens.n_axes} axes."


def measure_layer(layer: int, job: Job, facts: WordFacts, advance: Advance) -> Outcome:
    """Measure stored axes again. They and their scores stay as they are."""
    settings = job.stored.dataset.of_kind("fit")[layer].settings
    scores, order, words, baseline = _scored(job, facts, job.stored.lens(layer), settings, from_store=True)
    tables = layer_tables(scores, order, words, baseline, on_block=lambda first, block: None)
    if earlier := job.stored.dataset.of_kind("measures").get(layer):
        # The view `scores` shows these, and rounded scores would change their last digits.
        tables["axes"] = tables["axes"].with_columns(
            job.stored.frame(earlier, "axes")["skew", "kurtosis", "min", "max"]
        )
    advance(1)
    return [_measures_draft(job, layer, tables)], f"Layer {layer}: measured; its axes are unchanged."


def grade_layer(layer: int, job: Job, advance: Advance) -> Outcome:
    """Give stored axes their stability."""
    settings = replace(Settings.from_stored(job.stored.dataset.of_kind("fit")[layer].settings), starts=2)
    rows = job.load(layer, random_rows(job.fitted_words(layer), settings.seed), job.workspace())
    grades = stability_of(rows, job.stored.lens(layer), settings, job.encoder_precision, advance)
    return [_stability_draft(job, layer, grades)], f"Layer {layer}: graded by a second start; its axes are unchanged."


def _remixed(scores: Rows, order: AxisOrder, row_of_word: Indices, lens: Lens, word_ids: Indices) -> Vectors:
    vectors: Vectors = order.of_scores(scores.take(row_of_word[word_ids])).cpu().numpy() @ lens.mixing
    vectors += lens.mean
    return vectors


def _scored(
    job: Job, facts: WordFacts, lens: Lens, settings: dict[str, Any], from_store: bool = False
) -> tuple[Rows, AxisOrder, LayerWords, Survey | None]:
    """Every word's scores on given axes, and the baseline of as many principal components."""
    row_of_word = random_rows(job.words_in(None), settings["seed"])
    words = LayerWords(facts, row_of_word, partial(job.stored.embeddings, lens.layer))
    baseline = None
    if settings["solver"] != "pca":
        rows = job.load(lens.layer, row_of_word, job.workspace())
        principal = principal_axes(rows, job.encoder_precision)
        rows.project_(principal.whitening(min(lens.n_axes, principal.rank)), principal.mean)
        baseline = survey_baseline(rows, words)
        del rows
    if from_store and settings["scores"] == "all":
        scores = job.workspace().matrix(len(row_of_word), lens.n_axes)
        for first, block in job.stored.score_blocks(lens.layer):
            scores.put(row_of_word[first : first + block.shape[1]], as_tensor(block).T.contiguous().float())
    else:
        scores = job.load(lens.layer, row_of_word, job.workspace())
        scores.project_(torch.tensor(lens.unmixing), torch.tensor(lens.mean))
    return scores, keep_order(scores), words, baseline


def _drafts(
    job: Job, axes: FoundAxes, scores: Rows, order: AxisOrder, words: LayerWords, baseline: Survey | None
) -> list[Draft]:
    lens = axes.lens
    fit = Draft(job.stored.layout, "fit", lens.layer, axes.settings)
    with keeping_scores(fit, scores.n_rows, lens.n_axes) as add:
        tables = layer_tables(scores, order, words, baseline, on_block=add)
    fit.write("layers", axes.summary)
    fit.write(
        "axis_vectors", tables["axes"].select("axis", layer=lens.layer, unmixing=lens.unmixing, mixing=lens.mixing)
    )
    drafts = [fit, _measures_draft(job, lens.layer, tables)]
    return drafts if axes.stability is None else [*drafts, _stability_draft(job, lens.layer, axes.stability)]


def _measures_draft(job: Job, layer: int, tables: dict[str, pl.DataFrame]) -> Draft:
    draft = Draft.about_layer(job.stored.layout, "measures", layer, measures_settings(job.stored.dataset))
    for name, table in tables.items():
        draft.write(name, table.with_columns(layer=layer))
    return draft


def _stability_draft(job: Job, layer: int, grades: NDArray[np.float64]) -> Draft:
    draft = Draft.about_layer(job.stored.layout, "stability", layer)
    graded = pl.DataFrame({"stability": grades}, nan_to_null=True).with_row_index("axis", offset=1)
    draft.write("axis_stability", graded.with_columns(layer=layer))
    return draft


def _lens(found: Decomposition, order: AxisOrder, layer: int) -> Lens:
    rotation = order.of_matrix(found.solution.rotation)
    unmixing, mixing = (matrix.float().numpy() for matrix in (found.unmixing(rotation), found.mixing(rotation)))
    return Lens(found.principal.mean.numpy(), unmixing, mixing, layer)


def _summary(found: Decomposition, scores: Rows, settings: Settings, layer: int, seconds: float) -> pl.DataFrame:
    row = {
        "layer": layer,
        "n_axes": scores.width,
        "rank": found.principal.rank,
        "solver": settings.solver,
        "seed": settings.seed,
        "contrast": contrast(scores),
        "convergence": "converged" if found.solution.converged else "limit",
        "passes": found.solution.passes,
        "seconds": seconds,
        "device": "cpu" if settings.solver == "sklearn" else scores.device.type,
        "precision": "bf16" if settings.uses_bfloat16(scores.device, scores.width) else "fp32",
        "scores_kept": settings.scores,
        "versions": json.dumps(library_versions("scipy", "scikit-learn")),
        "mean": found.principal.mean.tolist(),
    }
    return pl.DataFrame([row])


def _how_it_went(axes: FoundAxes, on_disk: bool) -> str:
    row = axes.summary.row(0, named=True)
    why = "as asked" if axes.settings["components"] else "the rank" if row["n_axes"] == row["rank"] else "words // 50"
    stable = "" if axes.stability is None else f", {(axes.stability >= UNSTABLE_BELOW).sum()} stable"
    ending = "converged" if row["convergence"] == "converged" else "weak axes still moving"
    return (
        f"Layer {row['layer']}: {row['n_axes']} axes ({why}){stable}, contrast {row['contrast']:.2f}, {ending}, "
        f"{row['seconds']:.1f} s{', from disk' if on_disk else ''}."
    )
