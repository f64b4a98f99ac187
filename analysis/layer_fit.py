"""The task that fits one layer and writes everything known about its axes."""

import json
import time
from dataclasses import asdict

import numpy as np
import polars as pl

from icadb.analysis.fitting.decomposition import Settings, independent_components, shuffled_rows
from icadb.analysis.fitting.solver import contrast
from icadb.analysis.job import Job
from icadb.analysis.measuring import portraits
from icadb.analysis.measuring.kinds import axis_names, layer_measures, with_kinds
from icadb.analysis.measuring.leaders import Leaders
from icadb.analysis.measuring.measures import INTRUDER_TOP_WORDS, intruder_ratio, measure_axes
from icadb.analysis.measuring.survey import Survey, Surveyor, ordered_blocks, tail_size
from icadb.analysis.measuring.word_facts import Codes, WordFacts
from icadb.analysis.ordering import AxisOrder, order_by_skewness
from icadb.analysis.rows import Rows
from icadb.common.progress import Advance
from icadb.common.versions import library_versions
from icadb.warehouse.draft import Draft

_SOLVER_SHARE_OF_TIME = 0.75
_INTRUDERS = 200


def fit_layer(job: Job, facts: WordFacts, layer: int, settings: Settings, advance: Advance) -> tuple[Draft, str]:
    """Return the layer's files, and one line that says how the fit went."""
    draft = Draft(job.stored.layout, "fit", layer, asdict(settings))
    row_of_word = shuffled_rows(facts.n_words, settings.seed)
    rows = job.load(layer, row_of_word, job.workspace(settings))
    started = time.perf_counter()
    found = independent_components(
        rows, settings, job.encoder_precision, lambda done: advance(done * _SOLVER_SHARE_OF_TIME)
    )
    seconds = time.perf_counter() - started

    pca_survey = _survey_pca(rows, row_of_word, facts)
    rows.project_(found.solution.rotation)
    order = order_by_skewness(rows)
    ica_survey, distributions = _survey_and_store(rows, order, row_of_word, facts, settings, draft)
    mean = found.principal.mean.numpy()
    axes, pca_axes = _measured(job, layer, mean, facts, ica_survey, pca_survey)

    dependence = distributions.dependence()
    rotation = order.of_matrix(found.solution.rotation)
    summary = {
        "n_axes": rows.width,
        "rank": found.principal.rank,
        "solver": settings.solver,
        "seed": settings.seed,
        "contrast": contrast(rows),
        "convergence": "converged" if found.solution.converged else "limit",
        "passes": found.solution.passes,
        "seconds": seconds,
        "device": rows.device.type if settings.solver == "fast" else "cpu",
        "precision": "bf16" if settings.uses_bfloat16(rows.device) else "fp32",
        "scores_kept": settings.scores,
        "versions": json.dumps(library_versions("scipy", "scikit-learn")),
        "mean": mean.tolist(),
    }
    tables = {
        "layers": pl.DataFrame([summary]),
        "axes": axes.with_columns(
            name=axis_names(axes, ica_survey.top, facts),
            min=distributions.low.numpy(),
            max=distributions.high.numpy(),
            histogram=distributions.histograms(),
            related_order=portraits.related_order(dependence),
        ),
        "axis_vectors": axes.select(
            "axis", unmixing=found.unmixing(rotation).numpy(), mixing=found.mixing(rotation).numpy()
        ),
        "top_words": portraits.ranked(ica_survey.top_words),
        "language_top_words": portraits.language_top_words(ica_survey.highest, facts),
        "axis_examples": portraits.examples(rows, order, row_of_word),
        "axis_neighbours": portraits.neighbours(dependence),
        "layer_measures": pl.concat([layer_measures(axes, "ica"), layer_measures(pca_axes, "pca")]),
    }
    for name, table in tables.items():
        draft.write(name, table.with_columns(layer=layer))
    advance(1 - _SOLVER_SHARE_OF_TIME)

    why = "as asked" if settings.components else "the rank" if rows.width == found.principal.rank else "words // 50"
    outcome = "converged" if found.solution.converged else "NOT converged at the step limit"
    return draft, (
        f"Layer {layer}: {rows.width} axes ({why}), contrast {summary['contrast']:.2f}, {outcome}, "
        f"{seconds:.1f} s{', from disk' if rows.on_disk else ''}."
    )


def _survey_pca(whitened: Rows, row_of_word: Codes, facts: WordFacts) -> Survey:
    order = order_by_skewness(whitened)
    surveyor = Surveyor(facts, order)
    for first, block in ordered_blocks(whitened, order, row_of_word):
        surveyor.add(first, block)
    return surveyor.finish()


def _survey_and_store(
    scores: Rows, order: AxisOrder, row_of_word: Codes, facts: WordFacts, settings: Settings, draft: Draft
) -> tuple[Survey, portraits.Distributions]:
    surveyor = Surveyor(facts, order)
    distributions = portraits.Distributions(order, scores.device)
    size = tail_size(facts.n_words)
    lowest = Leaders(size, scores.width)
    with draft.scores(facts.n_words) as append:
        for first, block in ordered_blocks(scores, order, row_of_word):
            surveyor.add(first, block)
            distributions.add(block)
            if settings.scores == "all":
                append(np.arange(first, first + len(block)), block.half().T.contiguous().cpu().numpy())
            else:
                lowest.add(first, -block)
        survey = surveyor.finish()
        if settings.scores == "tails":
            high, low = survey.highest, lowest.occurrences()
            append(
                np.hstack([high.word_ids[:, :size], low.word_ids]),
                np.hstack([high.values[:, :size], -low.values]).astype(np.float16),
            )
    return survey, distributions


def _measured(job: Job, layer: int, mean: Codes, facts: WordFacts, *surveys: Survey) -> list[pl.DataFrame]:
    """Each survey's axes with measures and kinds. One read of the layer serves them all."""
    intruders = np.random.default_rng(0).integers(facts.n_words, size=_INTRUDERS)
    tops = [survey.top_words.word_ids[:, :INTRUDER_TOP_WORDS] for survey in surveys]
    needed = np.union1d(tops, intruders)
    vectors = job.stored.embeddings(layer, needed)
    vectors -= mean.astype(np.float32)
    ratios = (
        intruder_ratio(vectors[np.searchsorted(needed, top)], vectors[np.searchsorted(needed, intruders)])
        for top in tops
    )
    return [
        with_kinds(measure_axes(survey, facts, ratio), facts) for survey, ratio in zip(surveys, ratios, strict=True)
    ]
