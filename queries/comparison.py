"""Two warehouses on the same corpus, side by side."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from icadb.common.errors import InputError
from icadb.common.layers import Layers, choose_layers
from icadb.common.progress import progress
from icadb.warehouse import Location, Warehouse, open_warehouse

if TYPE_CHECKING:
    from icadb.lens.lens import Matrix

SHARED_CORRELATION = 0.5

_MOST_WORDS = 131_072
_SAME_WORD = ["lang", "line", "text", "char_start", "char_end"]


@dataclass(frozen=True)
class Comparison:
    names: tuple[str, str]
    n_words: tuple[int, int]
    n_matched: int  # words with the same sentence and span in both
    curves: pl.DataFrame  # side (a or b), then the columns of layer_measures
    layers: pl.DataFrame  # a row for each pair of layers: both sides' means, and how many axes they share
    axes: pl.DataFrame  # the one-to-one matches: layer, axis, kind and name with _a and _b, and correlation


def compare(a: Location, b: Location, layers: Layers = "all") -> Comparison:
    """Pair each of A's `layers` with B's fitted layer at the nearest relative depth, and match their axes."""
    from icadb.lens.matching import match_axes

    first, second = open_warehouse(a), open_warehouse(b)
    chosen = choose_layers(layers, first.require_fitted(), "the first warehouse has fitted")
    scale = second.provenance["depth"] / first.provenance["depth"]
    pairs = [(layer, min(second.require_fitted(), key=lambda other: abs(other - layer * scale))) for layer in chosen]
    n_words = first.provenance["n_words"], second.provenance["n_words"]
    matched = _words(first).join(_words(second), on=_SAME_WORD, suffix="_b").sort("word_id")
    if len(matched) < min(n_words) / 2:
        raise InputError(
            f"The warehouses share only {len(matched):,} of their {n_words[0]:,} and {n_words[1]:,} words. "
            "Ingest the same corpus into both."
        )
    sample = matched.sample(min(len(matched), _MOST_WORDS), seed=0)
    frames = []
    with progress("Matching axes", len(pairs)) as advance:
        for layer_a, layer_b in pairs:
            scores_a = _standard_scores(first, layer_a, sample["word_id"])
            scores_b = _standard_scores(second, layer_b, sample["word_id_b"])
            rows, columns, correlations = match_axes(scores_a.T @ scores_b / len(sample))
            frame = pl.DataFrame({"axis_a": rows + 1, "axis_b": columns + 1, "correlation": correlations})
            frames.append(frame.select(pl.lit(layer_a).alias("layer_a"), pl.lit(layer_b).alias("layer_b"), pl.all()))
            advance(1)
    axes = pl.concat(frames)
    strength = pl.col("correlation").abs()
    by_layer = axes.group_by("layer_a", "layer_b").agg(
        matched_axes=pl.len(),
        shared_axes=(strength >= SHARED_CORRELATION).sum(),
        mean_correlation=strength.mean(),
    )
    curves = []
    for side, store in (("a", first), ("b", second)):
        names = store.sql("SELECT layer, axis, kind, name FROM axes").select(pl.all().name.suffix(f"_{side}"))
        means = store.sql("SELECT layer, form_share, translation_score FROM layers")
        axes = axes.join(names, on=[f"layer_{side}", f"axis_{side}"])
        by_layer = by_layer.join(means.select(pl.all().name.suffix(f"_{side}")), on=f"layer_{side}")
        curves.append(store.sql("SELECT $side AS side, * FROM layer_measures ORDER BY ALL", side=side))
    return Comparison(
        (first.title, second.title),
        n_words,
        len(matched),
        pl.concat(curves),
        by_layer.sort("layer_a"),
        axes.sort("layer_a", strength, descending=[False, True]),
    )


def _words(store: Warehouse) -> pl.DataFrame:
    return store.sql(f"SELECT word_id, {', '.join(_SAME_WORD)} FROM words JOIN sentences USING (sentence_id, lang)")


def _standard_scores(store: Warehouse, layer: int, word_ids: pl.Series) -> "Matrix":
    """From the embeddings, so that a warehouse that keeps only tails compares too."""
    import numpy as np

    stored = store.snapshot()
    scores = stored.lens(layer).scores(stored.embeddings(layer, word_ids.to_numpy()))
    scores -= scores.mean(0)
    scores /= np.sqrt(np.einsum("wa,wa->a", scores, scores) / len(scores)).clip(1e-12)
    return scores
