"""Step 3 of the paper, X = AS: whiten a layer's word vectors and rotate them to independent axes."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from icadb.analysis.fitting.consensus import combine, graded, stability
from icadb.analysis.fitting.scikit_learn import fastica
from icadb.analysis.fitting.solver import FEW_AXES, Solution, solve
from icadb.analysis.fitting.whitening import PrincipalAxes, principal_axes
from icadb.analysis.ordering import order_by_skewness
from icadb.analysis.rows import Rows, Workspace
from icadb.common.device import choose_device, has_fast_bfloat16
from icadb.common.errors import InputError
from icadb.common.progress import Advance, no_progress
from icadb.lens.lens import Lens

WORDS_AN_AXIS = 50
_WORDS_A_COPY = 2048


@dataclass(frozen=True)
class Settings:
    components: int | None = None
    seed: int = 0
    solver: Literal["fast", "sklearn", "pca"] = "fast"
    precision: Literal["auto", "fp32"] = "auto"
    scores: Literal["all", "tails"] = "all"
    starts: int = 2  # the second only grades the first one's axes; more give their consensus

    def __post_init__(self) -> None:
        choices = {"solver": ("fast", "sklearn", "pca"), "precision": ("auto", "fp32"), "scores": ("all", "tails")}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"The {name} setting is {' or '.join(allowed)}, not {getattr(self, name)!r}.")
        if self.components is not None and self.components < 2:
            raise InputError("ICA needs at least 2 components.")
        if not 0 <= self.seed < 2**32:
            raise InputError("The seed must be from 0 to 4294967295.")
        if self.starts < 1:
            raise InputError("ICA needs at least 1 start.")

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Settings":
        """The solver's own settings, out of all that a fit records."""
        return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})

    def uses_bfloat16(self, device: torch.device, n_axes: int) -> bool:
        """With few axes, the products are too small to gain from it."""
        return self.solver == "fast" and self.precision == "auto" and n_axes >= FEW_AXES and has_fast_bfloat16(device)

    def n_axes(self, rank: int, n_words: int) -> int:
        if self.components is not None and self.components > rank:
            raise InputError(f"The layer has rank {rank}, so --components can be at most {rank}.")
        n_axes = self.components or min(rank, n_words // WORDS_AN_AXIS)
        if n_axes < 2:
            raise InputError(
                f"{n_words:,} words of rank {rank} are too few: ICA needs 2 axes, and {WORDS_AN_AXIS} words for "
                "each. Ingest more text."
            )
        return n_axes


@dataclass(frozen=True)
class Decomposition:
    principal: PrincipalAxes
    solution: Solution

    def unmixing(self, rotation: Tensor) -> Tensor:
        return rotation @ self.principal.whitening(len(rotation))

    def mixing(self, rotation: Tensor) -> Tensor:
        return rotation @ self.principal.colouring(len(rotation))


def independent_components(
    rows: Rows,
    settings: Settings,
    encoder_precision: str = "fp32",
    advance: Advance = no_progress,
    *,
    up_to_rank: bool = False,
) -> Decomposition:
    """Step 3: fit ICA to word vectors in random order. `rows` is left whitened, holding the PCA scores.

    More components than the rank are an error, unless `up_to_rank` allows fewer.
    """
    principal = principal_axes(rows, encoder_precision)
    if up_to_rank and settings.components:
        settings = replace(settings, components=min(settings.components, principal.rank))
    n_axes = settings.n_axes(principal.rank, rows.n_rows)
    if settings.solver == "sklearn":
        return Decomposition(principal, _by_scikit_learn(rows, principal, n_axes, settings, advance))
    principal.whiten_(rows, n_axes)
    if settings.solver == "pca":
        advance(1)
        return Decomposition(principal, Solution(torch.eye(n_axes, dtype=torch.float64), converged=True, passes=0))
    starts = _starts(rows, settings, range(settings.starts), advance)
    return Decomposition(principal, combine(starts, rows.device, _product_type(rows, settings)))


def stability_of(
    rows: Rows, lens: Lens, settings: Settings, encoder_precision: str = "fp32", advance: Advance = no_progress
) -> NDArray[np.float64]:
    """Grade the axes of an existing lens by `settings.starts` - 1 independent starts, and at least one.

    `rows` holds the vectors of the words that it was fitted on, in random order, and is left whitened.
    """
    principal = principal_axes(rows, encoder_precision)
    n_axes = min(lens.n_axes, principal.rank)
    principal.whiten_(rows, n_axes)
    witnesses = _starts(rows, settings, range(1, max(settings.starts, 2)), advance)
    # The lens need not be white on these words, nor lie within their first principal axes.
    axes = normalize(torch.tensor(lens.unmixing, dtype=torch.float64) @ principal.colouring(principal.rank).T)
    return stability(axes[:, :n_axes], [witness.rotation for witness in witnesses])


def _starts(whitened: Rows, settings: Settings, numbers: range, advance: Advance) -> list[Solution]:
    """A start depends on the seed and its own number alone, so that more starts leave the first as it is."""
    dtype = _product_type(whitened, settings)
    seeds = (np.random.SeedSequence([settings.seed, number]).generate_state(1)[0] for number in numbers)
    return [solve(whitened, int(seed), dtype, lambda done: advance(done / len(numbers))) for seed in seeds]


def _product_type(whitened: Rows, settings: Settings) -> torch.dtype:
    return torch.bfloat16 if settings.uses_bfloat16(whitened.device, whitened.width) else torch.float32


def _by_scikit_learn(
    rows: Rows, principal: PrincipalAxes, n_axes: int, settings: Settings, advance: Advance
) -> Solution:
    """The axes are those of its one call. Further starts, by the default solver, only grade them."""
    solution = fastica(rows.read(0, rows.n_rows).cpu().numpy(), principal, n_axes, settings.seed)
    principal.whiten_(rows, n_axes)
    witnesses = _starts(rows, settings, range(1, settings.starts), no_progress)
    advance(1)
    return graded(solution, witnesses)


def shuffled_rows(n_words: int, seed: int) -> NDArray[np.int64]:
    """The row that each word takes, so that any run of rows is a random sample."""
    return np.random.default_rng(seed).permutation(n_words)


class ArrayFit(NamedTuple):
    scores: NDArray[np.float32]  # (vectors - mean) @ unmixing.T
    mean: NDArray[np.float64]
    unmixing: NDArray[np.float64]
    mixing: NDArray[np.float64]
    converged: bool


def decompose_array(vectors: NDArray[np.floating], settings: Settings | None = None, device: str = "auto") -> ArrayFit:
    """Steps 3 and 4 for a words x dimension matrix in memory, with no warehouse."""
    settings = settings or Settings()
    if settings.starts == 2 or settings.solver == "sklearn":
        settings = replace(settings, starts=1)  # a witness would change nothing that is returned
    if vectors.ndim != 2 or not np.isfinite(vectors.sum(dtype=np.float64)):
        raise InputError("ICA needs a two-dimensional matrix of finite numbers.")
    row_of_word = shuffled_rows(len(vectors), settings.seed)
    rows = Workspace(choose_device(device)).matrix(*vectors.shape)
    rows.put(row_of_word, torch.from_numpy(np.require(vectors, np.float32, "W")))
    found = independent_components(rows, settings)
    rows.project_(found.solution.rotation)
    order = order_by_skewness(rows)
    rotation = order.of_matrix(found.solution.rotation)
    scores = torch.empty(rows.n_rows, rows.width)
    for first in range(0, len(scores), _WORDS_A_COPY):
        words = slice(first, first + _WORDS_A_COPY)
        scores[words] = order.of_scores(rows.take(row_of_word[words]))
    return ArrayFit(
        scores.numpy(),
        found.principal.mean.numpy(),
        found.unmixing(rotation).numpy(),
        found.mixing(rotation).numpy(),
        found.solution.converged,
    )
