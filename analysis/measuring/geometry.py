"""The measures that look at an axis's top words in the model's own space."""

from collections.abc import Callable, Sequence

import numpy as np

from icadb.analysis.measuring.counting import Indices, Values, Vectors, ratio
from icadb.analysis.measuring.survey import Survey

_TOP_WORDS = 5
_RANDOM_WORDS = 200
_LARGEST_DIMENSIONS = 3


def geometric_measures(
    surveys: Sequence[Survey], n_words: int, vectors_of: Callable[[Indices], Vectors]
) -> list[dict[str, Values]]:
    """Columns for each survey's axes. One read of the layer serves them all."""
    random_words = np.random.default_rng(0).integers(n_words, size=_RANDOM_WORDS)
    tops = [survey.top_words.word_ids[:, :_TOP_WORDS] for survey in surveys]
    needed = np.union1d(np.concatenate(tops), random_words)
    vectors = vectors_of(needed)
    vectors -= vectors[np.searchsorted(needed, random_words)].mean(0)
    intruders = vectors[np.searchsorted(needed, random_words)]
    return [
        {"intruder_ratio": _intruder_ratio(top, intruders), "dimension_share": _dimension_share(top)}
        for top in (vectors[np.searchsorted(needed, top)] for top in tops)
    ]


def _intruder_ratio(top: Vectors, intruders: Vectors) -> Values:
    """`top` is axes x words x dimension, and `intruders` is random words x dimension; both centred."""
    n_axes, n_top, _ = top.shape
    squares = np.einsum("awd,awd->aw", top, top)[..., None]
    among = squares + squares.transpose(0, 2, 1) - 2 * top @ top.transpose(0, 2, 1)
    products = (top.reshape(n_axes * n_top, -1) @ intruders.T).reshape(n_axes, n_top, -1)
    across = squares + np.square(intruders).sum(1) - 2 * products
    pairs = np.sqrt(among.clip(0))[:, ~np.eye(n_top, dtype=bool)]
    return ratio(np.sqrt(across.clip(0)).mean((1, 2)), pairs.sum(1) / max(pairs.shape[1], 1))


def _dimension_share(top: Vectors) -> Values:
    squares = np.sort(np.square(top.mean(1)))
    return ratio(squares[:, -_LARGEST_DIMENSIONS:].sum(1), squares.sum(1))
