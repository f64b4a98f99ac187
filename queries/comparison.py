"""Two fits side by side: two models on one corpus, or one model in two fits or on two corpora."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from icadb.common.errors import InputError
from icadb.common.layers import Layers, choose_layers, format_layers
from icadb.common.model_identity import same_model
from icadb.common.progress import progress
from icadb.queries.cautions import cautions, comparability
from icadb.queries.run_names import run_names
from icadb.warehouse import Location, Warehouse, open_warehouse

if TYPE_CHECKING:
    from icadb.lens.lens import Matrix

SHARED_CORRELATION = 0.5

_MOST_WORDS, _WORDS_A_BLOCK = 131_072, 8192
_LAYER_COLUMNS = "layer, form_share, translation_score, spelling_share, aligned_score, n_axes"

Pair = tuple[int, int]  # a layer of A and a layer of B


@dataclass(frozen=True)
class Comparison:
    names: tuple[str, str]
    n_words: tuple[int, int]
    n_matched: int  # words with the same sentence and span in both
    curves: pl.DataFrame  # side (a or b), then the columns of layer_measures
    layers: pl.DataFrame  # a row for each pair of layers: both sides' means, and how many axes they share
    axes: pl.DataFrame  # the one-to-one matches: layer, axis, kind, name, stability with _a and _b, and correlation
    corpora: tuple[str, str]
    bases: tuple[str, str]  # ica or pca
    scope: str  # says over which words the axes were correlated
    cautions: list[str]


@dataclass(frozen=True)
class _Words:
    """The words that one side's axes score."""

    store: Warehouse
    word_ids: pl.Series


def compare(a: Location, b: Location, layers: Layers = "all") -> Comparison:
    """Pair A's `layers` with B's at the nearest relative depth, and match their axes one to one.

    With `all`, no layer of B is paired twice.
    """
    from icadb.lens.matching import correlate, match_axes

    first, second = open_warehouse(a), open_warehouse(b)
    name_a, name_b = run_names([first, second])
    pairs = _paired_layers(first, second, layers)
    matched = _matched_words(first, second)
    words_a, words_b, scope = _words_to_score(first, second, pairs, matched)
    frames = []
    with progress("Matching axes", len(pairs)) as advance:
        for layer_a, layer_b in pairs:
            blocks = zip(_scores(first, layer_a, words_a), _scores(second, layer_b, words_b), strict=True)
            rows, columns, correlations = match_axes(correlate(blocks))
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
        suffixed = pl.all().name.suffix(f"_{side}")
        names = store.sql("SELECT layer, axis, kind, name, stability FROM axes").select(suffixed)
        axes = axes.join(names, on=[f"layer_{side}", f"axis_{side}"])
        by_layer = by_layer.join(store.sql(f"SELECT {_LAYER_COLUMNS} FROM layers").select(suffixed), on=f"layer_{side}")
        curves.append(store.sql("SELECT $side AS side, * FROM layer_measures ORDER BY ALL", side=side))
    return Comparison(
        (name_a, name_b),
        (first.provenance["n_words"], second.provenance["n_words"]),
        len(matched),
        pl.concat(curves),
        by_layer.sort("layer_a"),
        axes.sort("layer_a", strength, "axis_a", descending=[False, True, False]),
        (first.provenance["corpus"], second.provenance["corpus"]),
        (first.basis, second.basis),
        scope,
        _cautions(first, second, pairs, unpaired=layers == "all"),
    )


def _paired_layers(first: Warehouse, second: Warehouse, layers: Layers) -> list[Pair]:
    chosen = choose_layers(layers, first.require_fitted(), "the first warehouse has fitted")
    candidates = [(a, b) for a in chosen for b in second.require_fitted()]
    nearest: dict[int, int] = {}
    for a, b in sorted(candidates, key=lambda pair: _depth_gap(first, second, pair)):
        nearest.setdefault(a, b)
    if layers == "all":  # the dictionary has the closest pairs first, so those win
        nearest = {a: b for b, a in {b: a for a, b in reversed(nearest.items())}.items()}
    return sorted(nearest.items())


def _depth_gap(first: Warehouse, second: Warehouse, pair: Pair) -> float:
    """In layers of the shallower model."""
    depths = first.provenance["depth"], second.provenance["depth"]
    return float(abs(pair[0] * depths[1] - pair[1] * depths[0]) / max(depths))


def _matched_words(first: Warehouse, second: Warehouse) -> pl.DataFrame:
    """word_id and word_id_b."""
    in_sentences = first.dataset.has_sentences and second.dataset.has_sentences
    same = ["lang", "line", "text", "char_start", "char_end"] if in_sentences else ["lang", "word"]
    query = f"SELECT word_id, {', '.join(same)} FROM words JOIN sentences USING (sentence_id, lang)"
    return first.sql(query).join(second.sql(query), on=same, suffix="_b").sort("word_id", "word_id_b")


def _words_to_score(
    first: Warehouse, second: Warehouse, pairs: list[Pair], matched: pl.DataFrame
) -> tuple[_Words, _Words, str]:
    """One model's two lenses can score the same vectors. Two models need the same words."""
    if same_model(first.provenance, second.provenance):
        for side, store in (("B", second), ("A", first)):
            provenance = store.provenance
            if not store.dataset.is_export and {layer for pair in pairs for layer in pair} <= set(provenance["layers"]):
                ids = pl.int_range(provenance["n_words"], eager=True)
                words = _Words(store, ids.sample(min(len(ids), _MOST_WORDS), seed=0).sort())
                corpus = f"{side}'s corpus, {provenance['corpus']}"
                return words, words, f"The axes are correlated over {len(words.word_ids):,} words of {corpus}."
    for store in (first, second):
        store.snapshot().require_whole_ingest()
    n_words = first.provenance["n_words"], second.provenance["n_words"]
    if len(matched) < min(n_words) / 2:
        raise InputError(
            f"The warehouses share only {len(matched):,} of their {n_words[0]:,} and {n_words[1]:,} words. "
            "Ingest the same corpus into both, or the same layers of one model."
        )
    sample = matched.sample(min(len(matched), _MOST_WORDS), seed=0)
    scope = f"The axes are correlated over {len(sample):,} words that both warehouses hold."
    return _Words(first, sample["word_id"]), _Words(second, sample["word_id_b"]), scope


def _scores(store: Warehouse, layer: int, words: _Words) -> Iterator["Matrix"]:
    """From the embeddings, so that a fit that keeps only tails compares too."""
    lens = store.lens(layer)
    distinct = words.word_ids.unique().sort()
    vectors = words.store.snapshot().embeddings(layer, distinct.to_numpy())
    rows = distinct.search_sorted(words.word_ids).to_numpy()
    return (lens.scores(vectors[rows[start : start + _WORDS_A_BLOCK]]) for start in range(0, len(rows), _WORDS_A_BLOCK))


def _cautions(first: Warehouse, second: Warehouse, pairs: list[Pair], unpaired: bool) -> list[str]:
    layers_a, layers_b = (list(layers) for layers in zip(*pairs, strict=True))
    found = [
        f"Layer {a} of A ({first.provenance['depth']} deep) is paired with layer {b} of B "
        f"({second.provenance['depth']} deep), which lies at another depth: B has no nearer layer fitted."
        for a, b in pairs
        if _depth_gap(first, second, (a, b)) > 0.5
    ]
    if unpaired and (left := set(first.fitted_layers) - set(layers_a)):
        found.append(f"Layers {format_layers(left)} of A have no layer of B to themselves. --layers pairs them.")
    alike, why = comparability((first, layers_a), (second, layers_b))
    if not alike:
        found += why
    own = {"A": cautions(first), "B": cautions(second)}
    for side, texts in own.items():
        found += [f"{'Both' if text in own['A'] and text in own['B'] else side}: {text}" for text in texts]
    return list(dict.fromkeys(found))
