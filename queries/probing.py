"""`icadb probe`: the axes that best separate a label, chosen on half of the lines and measured on the rest."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from icadb.common.errors import InputError
from icadb.common.languages import match_language
from icadb.common.layers import Layers, choose_layers
from icadb.common.progress import note
from icadb.lens.lens import Lens, Matrix
from icadb.queries.auc import Auc, row_aucs
from icadb.queries.probe_labels import Label, Labels
from icadb.warehouse import Location, open_warehouse
from icadb.warehouse.arrays import Snapshot

_FEWEST_WORDS = 5  # on each side, in each half of a language's lines
_MOST_WORDS_TO_CHOOSE_ON = 8000
_LAYERS_AT_ONCE = 3
_COLUMNS = {
    "layer": pl.Int16,
    "rank": pl.Int16,
    "axis": pl.Int16,
    "sign": pl.Int8,
    "lang": pl.String,
    **dict.fromkeys(["auc", "low", "high", "pca_auc", "linear_auc"], pl.Float64),
    **dict.fromkeys(["n_marked", "n_others"], pl.Int64),
}


class _Sample(NamedTuple):
    """Words of one language."""

    lang: str
    word_ids: NDArray[Any]
    marks: NDArray[np.bool_]
    lines: NDArray[Any]


def probe(
    warehouse: Location,
    label: Label,
    *,
    among: Label | None = None,
    labels: str | os.PathLike[str] | None = None,
    langs: str | Sequence[str] | None = None,
    layers: Layers = "all",
    n: int = 1,
    encoding: str | None = None,
) -> pl.DataFrame:
    """Each layer's `n` axes that best separate `label`, with a row for each language and one for their mean.

    `label` is a feature (`Number=Plur`), a tag (`upos=VERB`), a column of the table `labels` (`topic=sport`), words
    (`not,never`, a list or a file), or a SQL condition on `words` and `sentences`. `among` takes the same forms, and
    leaves out all other words. The axes are chosen on `langs`, and measured on every language.
    """
    if n < 1:
        raise InputError(f"-n must be at least 1, not {n}.")
    store = open_warehouse(warehouse)
    snapshot = store.snapshot()
    snapshot.require_whole_ingest()
    chosen_layers = choose_layers(layers, store.require_fitted(), "the fit has")

    marker = Labels(store, labels, encoding)
    words = marker.words.with_columns(mark=marker.marks(label), held_out=held_out(marker.words))
    words = _in_measurable_languages(words if among is None else words.filter(marker.marks(among)))
    choosing = _choosing_samples(words.filter(~pl.col("held_out")), langs)
    measuring = _samples(words.filter("held_out"))

    with ThreadPoolExecutor(_LAYERS_AT_ONCE) as threads:
        by_layer = threads.map(partial(_probe_layer, snapshot, choosing, measuring, n), chosen_layers)
        found = pl.DataFrame([row for rows in by_layer for row in rows], _COLUMNS, orient="row")
    names = store.sql("SELECT layer, axis, stability, coalesce(label, name) AS name FROM axis_table()")
    return found.join(names, on=["layer", "axis"], how="left", maintain_order="left")


def held_out(words: pl.DataFrame) -> pl.Series:
    """Half of the line numbers, so a line leaves with its translations. At random: a corpus may alternate labels."""
    lines = words["line"].unique().sort().to_numpy()
    return words["line"].is_in(np.random.default_rng(0).permutation(lines)[: len(lines) // 2].tolist())


def _in_measurable_languages(words: pl.DataFrame) -> pl.DataFrame:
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


def _choosing_samples(words: pl.DataFrame, langs: str | Sequence[str] | None) -> list[_Sample]:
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
    return _samples(kept[np.random.default_rng(0).permutation(len(kept))])


def _samples(words: pl.DataFrame) -> list[_Sample]:
    numbered = words.with_columns(pl.col("line").rank("dense") - 1).sort("lang", maintain_order=True)
    return [
        _Sample(part["lang"][0], part["word_id"].to_numpy(), part["mark"].to_numpy(), part["line"].to_numpy())
        for part in numbered.partition_by("lang")
    ]


def _probe_layer(
    snapshot: Snapshot, choosing: list[_Sample], measuring: list[_Sample], n: int, layer: int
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
    directions: Matrix, by_lang: list[Matrix], samples: list[_Sample], n: int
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


def _linear_probe(by_lang: list[Matrix], samples: list[_Sample]) -> NDArray[Any]:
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


def _aucs(scores: NDArray[Any], samples: list[_Sample]) -> dict[str, Auc]:
    n_lines = 1 + max(int(sample.lines.max()) for sample in samples)
    aucs = {sample.lang: Auc.of(scores[sample.word_ids], sample.marks, sample.lines, n_lines) for sample in samples}
    return aucs if len(aucs) == 1 else {"mean": Auc.mean(list(aucs.values())), **aucs}
