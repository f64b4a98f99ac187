"""The tasks that relate layers: links between neighbours' axes, and the similarity of every pair."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import polars as pl
import torch
from torch import Tensor

from icadb.analysis.fitting.decomposition import shuffled_rows
from icadb.analysis.fitting.whitening import principal_axes
from icadb.analysis.job import Job, as_tensor
from icadb.analysis.rows import Rows, native
from icadb.common.progress import Advance
from icadb.lens.lens import Matrix
from icadb.lens.matching import correlate, match_axes
from icadb.warehouse.draft import Draft

_SIMILARITY_SAMPLE = 16384
_SVCCA_VARIANCE = 0.99


def link_layers(job: Job, layer: int, next_layer: int, advance: Advance) -> Draft:
    matches = match_axes(correlate(_paired_scores(job, layer, next_layer)))
    links = {"axis": matches.rows + 1, "next_axis": matches.columns + 1, "correlation": matches.correlations}
    # A new fit of any layer between the two also ends this link.
    draft = Draft(job.stored.layout, "link", layer, needs=[("fit", end) for end in range(layer, next_layer + 1)])
    draft.write("axis_links", pl.DataFrame(links).with_columns(layer=layer, next_layer=next_layer))
    advance(1)
    return draft


def _paired_scores(job: Job, *layers: int) -> Iterator[tuple[Matrix, Matrix]]:
    """Blocks of the same words' scores at two layers. Stored scores save two products in three."""
    stored = job.stored

    def from_file(layer: int) -> Iterator[Matrix]:
        return (as_tensor(block).float().numpy().T for _, block in stored.score_blocks(layer))

    def from_vectors(layer: int) -> Iterator[Matrix]:
        return map(stored.lens(layer).scores, (vectors for _, vectors in stored.embedding_blocks(layer)))

    below, above = map(from_file if all(map(stored.keeps_all_scores, layers)) else from_vectors, layers)
    return zip(below, above, strict=True)


@dataclass(frozen=True)
class _Sample:
    whitened: Rows
    variances: Tensor

    @property
    def n_leading(self) -> int:
        """How many directions SVCCA keeps."""
        return int((self.variances.cumsum(0) < _SVCCA_VARIANCE * self.variances.sum()).sum()) + 1


def compare_layers(job: Job, layers: list[int], advance: Advance) -> Draft:
    space = job.workspace()
    row_of_word = shuffled_rows(job.stored.n_words, seed=0)
    row_of_word[row_of_word >= _SIMILARITY_SAMPLE] = -1
    samples = {}
    for layer in layers:
        rows = job.load(layer, row_of_word, space)
        principal = principal_axes(rows, job.encoder_precision)
        rows.project_(principal.whitening(principal.rank), principal.mean)
        samples[layer] = _Sample(rows, principal.variances)
        advance(1 / len(layers))
    pairs = [(layer, layer, 1.0, 1.0) for layer in layers]
    for a, b in combinations(layers, 2):
        similarities = _cka_and_svcca(samples[a], samples[b])
        pairs += [(a, b, *similarities), (b, a, *similarities)]
    draft = Draft(job.stored.layout, "similarity", settings={"layers": layers})
    draft.write(
        "layer_similarity",
        pl.DataFrame(sorted(pairs), ["layer", "other_layer", "cka", "svcca"], orient="row"),
    )
    return draft


def _cka_and_svcca(a: _Sample, b: _Sample) -> tuple[float, float]:
    """Both follow from the correlations between the two layers' principal components."""
    blocks = zip(a.whitened.blocks(), b.whitened.blocks(), strict=True)
    correlations = torch.as_tensor(sum(native(x).T @ native(y) for x, y in blocks)).cpu() / a.whitened.n_rows
    alignment = a.variances @ correlations.double().square() @ b.variances
    leading = correlations[: a.n_leading, : b.n_leading]
    wide = leading if a.n_leading <= b.n_leading else leading.T
    squares = torch.linalg.eigvalsh(wide @ wide.T)  # faster than singular values
    return float(alignment / (a.variances.norm() * b.variances.norm())), float(squares.clamp(0, 1).sqrt().mean())
