"""The task that checks one layer's axes against other starts and against unseen sentences."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.analysis.fitting.decomposition import Settings, independent_components, stability_of
from icadb.analysis.job import Job, random_rows
from icadb.common.errors import InputError
from icadb.common.progress import Advance
from icadb.lens.lens import Lens, Matrix
from icadb.lens.matching import correlate, match_axes
from icadb.warehouse.draft import Draft

_BLOCKS, _HOLD_OUT_EVERY = 20, 5

Mask = NDArray[np.bool_]  # by word_id


def held_out_words(lines: NDArray[Any]) -> Mask:
    """Every fifth of twenty contiguous blocks of lines, so that a sentence leaves with its translations."""
    distinct, index = np.unique(lines, return_inverse=True)
    if len(distinct) < _BLOCKS:
        raise InputError(f"Holding out text needs at least {_BLOCKS} lines, and the corpus has {len(distinct)}.")
    held_out: Mask = index * _BLOCKS // len(distinct) % _HOLD_OUT_EVERY == _HOLD_OUT_EVERY - 1
    return held_out


def validate_layer(job: Job, layer: int, restarts: int, held_out: Mask, advance: Advance) -> Draft:
    """Every new fit, and every figure, is of the words that the stored axes were fitted on."""
    lens, words = job.stored.lens(layer), job.fitted_words(layer)
    if held_out[words].all() or not held_out[words].any():
        raise InputError("The fit's languages have too few lines to hold some out. Ingest more of their text.")
    stored = Settings.from_stored(job.stored.dataset.of_kind("fit")[layer].settings)
    # Under another seed, no new start is one that the stored axes were made from.
    settings = replace(stored, components=lens.n_axes, seed=(stored.seed + 1) % 2**32)
    share = 1 / (restarts + 1)

    checks = pl.DataFrame({"axis": np.arange(1, lens.n_axes + 1), "stability": None})
    if settings.solver != "pca":  # which has no random start
        witnesses = replace(settings, starts=restarts + 1)
        grades = _stability(job, lens, words, witnesses, lambda done: advance(done * (1 - share)))
        checks = checks.with_columns(stability=grades)
    refit = _refit(job, lens, words & ~held_out, replace(settings, starts=1), lambda done: advance(done * share))
    checks = checks.join(_survivors(job, lens, refit, words, held_out), on="axis", how="left", maintain_order="left")
    draft = Draft.about_layer(job.stored.layout, "validation", layer, {"restarts": restarts})
    draft.write("axis_checks", checks.with_columns(layer=layer))
    return draft


def _stability(job: Job, lens: Lens, words: Mask, settings: Settings, advance: Advance) -> NDArray[np.float64]:
    rows = job.load(lens.layer, random_rows(words, settings.seed), job.workspace())
    return stability_of(rows, lens, settings, job.encoder_precision, advance)


def _refit(job: Job, lens: Lens, words: Mask, settings: Settings, advance: Advance) -> Lens:
    """A new fit on these words, with as many axes as they allow."""
    rows = job.load(lens.layer, random_rows(words, settings.seed), job.workspace(settings))
    found = independent_components(rows, settings, job.encoder_precision, advance, up_to_rank=True)
    return replace(
        lens,
        mean=found.principal.mean.numpy(),
        unmixing=found.unmixing(found.solution.rotation).float().numpy(),
        mixing=found.mixing(found.solution.rotation).float().numpy(),
    )


def _survivors(job: Job, lens: Lens, refit: Lens, words: Mask, held_out: Mask) -> pl.DataFrame:
    """Each axis's match in the refit, and that match's skewness on the words that it never saw."""
    moments = np.zeros((3, refit.n_axes))

    def scores_of_both() -> Iterator[tuple[Matrix, Matrix]]:
        for word_ids, vectors in job.stored.embedding_blocks(lens.layer):
            wanted = words[word_ids]
            vectors = vectors[wanted]
            scores = refit.scores(vectors)
            unseen = scores[held_out[word_ids[wanted]]].astype(float)
            moments[:] += [unseen.sum(0), np.square(unseen).sum(0), (np.square(unseen) * unseen).sum(0)]
            yield lens.scores(vectors), scores

    matches = match_axes(correlate(scores_of_both()))
    first, second, third = moments / (held_out & words).sum()
    skew = (third - 3 * first * second + 2 * first**3) / (second - first**2) ** 1.5
    return pl.DataFrame(
        {
            "axis": matches.rows + 1,
            "heldout_skew": skew[matches.columns] * np.sign(matches.correlations),
            "heldout_match": np.abs(matches.correlations),
        }
    ).fill_nan(None)
