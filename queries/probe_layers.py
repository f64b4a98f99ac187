"""Each layer's best axes for a probe, with the principal component and the linear probe that they are set beside."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.common.concurrency import two_at_a_time
from icadb.lens.lens import Lens, Matrix
from icadb.queries.auc import Auc, row_aucs
from icadb.queries.probe_samples import Sample
from icadb.warehouse.arrays import Snapshot

_COLUMNS = {
    "layer": pl.Int16,
    "rank": pl.Int16,
    "axis": pl.Int16,
    "sign": pl.Int8,
    "lang": pl.String,
    **dict.fromkeys(["auc", "low", "high", "pca_auc", "linear_auc"], pl.Float64),
    **dict.fromkeys(["n_marked", "n_others"], pl.Int64),
}


def probe_layers(
    snapshot: Snapshot, choosing: list[Sample], measuring: list[Sample], n: int, layers: list[int]
) -> pl.DataFrame:
    by_layer = two_at_a_time(partial(_probe_layer, snapshot, choosing, measuring, n), layers)
    return pl.DataFrame([row for rows in by_layer for row in rows], _COLUMNS, orient="row")


def _probe_layer(
    snapshot: Snapshot, choosing: list[Sample], measuring: list[Sample], n: int, layer: int
) -> list[tuple[Any, ...]]:
    lens = snapshot.lens(layer)
    vectors = snapshot.embeddings(layer, np.concatenate([sample.word_ids for sample in choosing]))
    by_lang = np.split(vectors, np.cumsum([len(sample.marks) for sample in choosing])[:-1])
    axes, signs = _best(lens.unmixing, by_lang, choosing, n)
    components = _principal_components(lens)
    component, component_sign = _best(components, by_lang, choosing, 1)
    rivals = [component_sign[:, None] * components[component], _linear_probe(by_lang, choosing)]
    directions = np.vstack([signs[:, None] * lens.unmixing[axes], *rivals]).astype(np.float32)

    scores = np.empty((len(directions), snapshot.n_words), np.float32)
    for word_ids, block in snapshot.embedding_blocks(layer):
        scores[:, word_ids] = (block @ directions.T).T
    *axis_aucs, pca_aucs, linear_aucs = (_aucs(row, measuring) for row in scores)

    counts = {sample.lang: (int(sample.marks.sum()), int((~sample.marks).sum())) for sample in measuring}
    counts["mean"] = np.sum(list(counts.values()), axis=0).tolist()
    beside = {lang: (pca_aucs[lang].value, linear_aucs[lang].value, *counts[lang]) for lang in pca_aucs}
    return [
        (layer, rank, axis + 1, sign, lang, auc.value, *auc.interval(), *beside[lang])
        for rank, (axis, sign, aucs) in enumerate(zip(axes.tolist(), signs.tolist(), axis_aucs, strict=True), 1)
        for lang, auc in aucs.items()
    ]


def _best(
    directions: Matrix, by_lang: list[Matrix], samples: list[Sample], n: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The `n` directions whose mean AUC lies furthest from a half, and the end of each that has the marked words."""
    aucs = [row_aucs(directions @ vectors.T, sample.marks) for vectors, sample in zip(by_lang, samples, strict=True)]
    margins = np.mean(aucs, axis=0) - 0.5
    best = np.argsort(-np.abs(margins), kind="stable")[:n]
    return best, np.where(margins[best] < 0, -1, 1)


def _principal_components(lens: Lens) -> Matrix:
    """Of the words that the lens was fitted on. Their scores are white, so their covariance is the mixing's Gram."""
    components: Matrix = np.linalg.eigh(lens.mixing.T.astype(np.float64) @ lens.mixing)[1].T[-lens.n_axes :]
    return components.astype(np.float32)


def _linear_probe(by_lang: list[Matrix], samples: list[Sample]) -> NDArray[Any]:
    """Fisher's discriminant within languages, its covariance shrunk towards the diagonal as far as words are few."""
    scatter, difference = np.zeros((by_lang[0].shape[1],) * 2), np.zeros(by_lang[0].shape[1])
    for vectors, sample in zip(by_lang, samples, strict=True):
        for sign, side in ((1, vectors[sample.marks]), (-1, vectors[~sample.marks])):
            mean = side.mean(axis=0, dtype=np.float64)
            side -= mean.astype(np.float32)
            scatter += side.T @ side
            difference += sign * mean
    variances = np.diag(scatter) + 1e-9 * np.diag(scatter).mean() + np.finfo(np.float32).tiny
    shrinkage = len(scatter) / sum(map(len, by_lang))
    direction = np.linalg.solve(scatter + shrinkage * np.diag(variances), difference)
    return np.asarray(direction / (np.linalg.norm(direction) or 1))


def _aucs(scores: NDArray[Any], samples: list[Sample]) -> dict[str, Auc]:
    n_lines = 1 + max(int(sample.lines.max()) for sample in samples)
    aucs = {sample.lang: Auc.of(scores[sample.word_ids], sample.marks, sample.lines, n_lines) for sample in samples}
    return aucs if len(aucs) == 1 else {"mean": Auc.mean(list(aucs.values())), **aucs}
