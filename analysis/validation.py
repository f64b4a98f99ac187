"""The task that checks one layer's axes against other seeds and against unseen sentences."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.analysis.fitting.decomposition import Settings, independent_components, shuffled_rows
from icadb.analysis.job import Job
from icadb.analysis.measuring.word_facts import Codes
from icadb.common.errors import InputError
from icadb.common.progress import Advance
from icadb.lens.lens import Lens, Matrix
from icadb.lens.matching import match_axes
from icadb.warehouse.draft import Draft

_BLOCKS, _HOLD_OUT_EVERY = 20, 5

Values = NDArray[np.float64]


def held_out_words(lines: Codes) -> Codes:
    """Every fifth of twenty contiguous blocks of lines, so that a sentence leaves with its translations."""
    distinct, index = np.unique(lines, return_inverse=True)
    if len(distinct) < _BLOCKS:
        raise InputError(f"Holding out text needs at least {_BLOCKS} lines, and the corpus has {len(distinct)}.")
    held_out: Codes = index * _BLOCKS // len(distinct) % _HOLD_OUT_EVERY == _HOLD_OUT_EVERY - 1
    return held_out


def validate_layer(job: Job, layer: int, restarts: int, held_out: Codes, advance: Advance) -> Draft:
    fit = job.stored.lens(layer)
    settings = replace(Settings.from_stored(job.stored.dataset.of_kind("fit")[layer].settings), starts=1)

    def refit(words: Codes, seed_offset: int) -> Matrix:
        """The unmixing matrix of a new fit on these words, with as many axes as they allow."""
        again = replace(settings, seed=(settings.seed + seed_offset) % 2**32, components=len(fit.mixing))
        row_of_word = np.full(len(words), -1)
        row_of_word[words] = shuffled_rows(int(words.sum()), again.seed)
        rows = job.load(layer, row_of_word, job.workspace(again))
        found = independent_components(
            rows, again, job.encoder_precision, lambda done: advance(done / (restarts + 1)), up_to_rank=True
        )
        return found.unmixing(found.solution.rotation).float().numpy()

    # x = mean + s @ mixing with white s, so mixing @ unmixing.T is the covariance of old and new scores.
    seeds = (refit(np.ones_like(held_out), offset) for offset in range(1, restarts + 1))
    stability = np.mean([np.abs(match_axes(fit.mixing @ other.T).correlations) for other in seeds], axis=0)
    unseen = refit(~held_out, restarts + 1)
    deviation, skew = _spread_and_held_out_skew(job, layer, replace(fit, unmixing=unseen), held_out)
    matches = match_axes(fit.mixing @ unseen.T / deviation)
    survivors = pl.DataFrame(
        {
            "axis": matches.rows + 1,
            "heldout_skew": skew[matches.columns] * np.sign(matches.correlations),
            "heldout_match": np.abs(matches.correlations),
        }
    )
    checks = pl.DataFrame({"axis": np.arange(1, len(stability) + 1), "stability": stability})
    draft = Draft.about_layer(job.stored.layout, "validation", layer, {"restarts": restarts})
    checks = checks.join(survivors.fill_nan(None), on="axis", how="left", maintain_order="left")
    draft.write("axis_checks", checks.with_columns(layer=layer))
    return draft


def _spread_and_held_out_skew(job: Job, layer: int, fit: Lens, held_out: Codes) -> tuple[Values, Values]:
    """Each axis's standard deviation over all words, and its skewness over the held-out ones."""
    squares = np.zeros(len(fit.unmixing))
    moments = np.zeros((3, len(fit.unmixing)))
    for word_ids, vectors in job.stored.embedding_blocks(layer):
        scores = fit.scores(vectors)
        squares += np.square(scores).sum(0, dtype=float)
        unseen = scores[held_out[word_ids]].astype(float)
        moments += [unseen.sum(0), np.square(unseen).sum(0), (np.square(unseen) * unseen).sum(0)]
    first, second, third = moments / held_out.sum()
    skew = (third - 3 * first * second + 2 * first**3) / (second - first**2) ** 1.5
    return np.sqrt(squares / len(held_out)), skew
