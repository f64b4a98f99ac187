"""The solver recovers known sources, and agrees with scikit-learn."""

import numpy as np
import pytest
import torch
from scipy.optimize import linear_sum_assignment
from scipy.stats import skew
from sklearn.decomposition import FastICA

from icadb.analysis import Settings, decompose_array
from icadb.analysis.fitting import decomposition, solver
from icadb.analysis.fitting.whitening import principal_axes
from icadb.analysis.rows import Workspace
from icadb.common.errors import InputError

DRAWS = {
    "laplace": lambda rng, n: rng.laplace(size=n),
    "sparse": lambda rng, n: (rng.random(n) < 0.03) * rng.gamma(5, size=n) + 0.2 * rng.standard_normal(n),
    "uniform": lambda rng, n: rng.uniform(size=n),
    "binary": lambda rng, n: rng.integers(2, size=n) + 0.1 * rng.standard_normal(n),
}


def mixture(kinds, n_sources, n_words, seed=0, dimension=None):
    rng = np.random.default_rng(seed)
    sources = np.column_stack([DRAWS[kinds[i % len(kinds)]](rng, n_words) for i in range(n_sources)])
    directions = np.linalg.qr(rng.standard_normal((dimension or n_sources, n_sources)))[0].T
    mixing = (rng.standard_normal((n_sources, n_sources)) + 3 * n_sources**0.5 * np.eye(n_sources)) @ directions
    return sources, (sources @ mixing + 5).astype(np.float32)


def matched_correlations(a, b):
    correlations = np.abs(np.corrcoef(a.T, b.T)[: a.shape[1], a.shape[1] :])
    return correlations[linear_sum_assignment(-correlations)]


def naive_contrast(scores):
    return np.abs(np.log(np.cosh(scores.astype(float))).mean(0) - 0.374567).sum()


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    ("kinds", "n_sources", "n_words"),
    [(["laplace"], 2, 500), (["uniform"], 3, 800), (["uniform", "binary"], 12, 6000), (list(DRAWS), 24, 12000)],
)
def test_recovers_super_and_sub_gaussian_sources(kinds, n_sources, n_words, seed):
    sources, vectors = mixture(kinds, n_sources, n_words, seed)
    fit = decompose_array(vectors, Settings(seed=seed))
    assert fit.converged
    assert matched_correlations(sources, fit.scores).min() > 0.98


def test_recovers_many_sources_from_many_words():
    sources, vectors = mixture(list(DRAWS), 160, 60000)
    assert matched_correlations(sources, decompose_array(vectors).scores).min() > 0.98


def test_rank_deficient_input_gets_no_fake_axis():
    sources, vectors = mixture(["laplace", "uniform"], 10, 5000, dimension=30)
    fit = decompose_array(vectors)
    assert fit.scores.shape == (5000, 10)
    assert matched_correlations(sources, fit.scores).min() > 0.98
    with pytest.raises(InputError, match="rank 10"):
        decompose_array(vectors, Settings(components=11))


@pytest.mark.parametrize(("precision", "dtype"), [("fp32", torch.float32), ("bf16", torch.bfloat16)])
def test_layer_norm_costs_one_dimension_at_either_precision(precision, dtype):
    vectors = torch.nn.functional.layer_norm(torch.from_numpy(mixture(["laplace"], 20, 3000)[1]), [20])
    rows = Workspace(torch.device("cpu")).matrix(3000, 20)
    rows.put(np.arange(3000), vectors.to(dtype).float())
    assert principal_axes(rows, precision).rank == 19


def test_a_huge_residual_dimension_does_not_hide_small_ones():
    sources, vectors = mixture(["laplace"], 8, 5000)
    vectors[:, 0] *= 1e4
    assert matched_correlations(sources, decompose_array(vectors).scores).min() > 0.98


def test_scores_are_white_ordered_and_reproduced_by_the_matrices():
    _, vectors = mixture(["sparse", "laplace"], 12, 4000)
    fit = decompose_array(vectors)
    np.testing.assert_allclose(fit.scores.mean(0), 0, atol=1e-4)
    np.testing.assert_allclose(np.cov(fit.scores.T, bias=True), np.eye(12), atol=1e-4)
    skews = skew(fit.scores)
    assert (skews >= 0).all() and (np.diff(skews) <= 0).all()
    np.testing.assert_allclose((vectors - fit.mean) @ fit.unmixing.T, fit.scores, atol=1e-3)
    np.testing.assert_allclose(fit.scores @ fit.mixing + fit.mean, vectors, atol=1e-3)
    np.testing.assert_array_equal(decompose_array(vectors).scores, fit.scores)


@pytest.mark.parametrize("solver_name", ["fast", "sklearn"])
def test_reaches_scikit_learns_contrast_and_axes(solver_name):
    _, vectors = mixture(["sparse", "laplace"], 30, 5000)
    theirs = FastICA(20, random_state=0).fit_transform(vectors)
    ours = decompose_array(vectors, Settings(components=20, solver=solver_name)).scores
    assert naive_contrast(ours) > 0.99 * naive_contrast(theirs)
    assert matched_correlations(theirs[:, np.argsort(-np.abs(skew(theirs)))[:8]], ours).mean() > 0.98


def test_few_words_for_each_axis_do_not_collapse_the_fit():
    _, vectors = mixture(["sparse"], 100, 1400)
    theirs = FastICA(100, random_state=0).fit_transform(vectors)
    assert naive_contrast(decompose_array(vectors, Settings(components=100)).scores) > 0.99 * naive_contrast(theirs)


def test_bfloat16_products_give_the_same_axes(monkeypatch):
    sources, vectors = mixture(list(DRAWS), 8, 3000)
    monkeypatch.setattr(decomposition, "has_fast_bfloat16", lambda device: True)
    fit = decompose_array(vectors)
    assert matched_correlations(sources, fit.scores).min() > 0.98
    np.testing.assert_allclose(np.cov(fit.scores.T, bias=True), np.eye(8), atol=1e-4)


@pytest.mark.parametrize(("sharpness", "shift", "gain"), [(1, 0, 0), (0.4, 0.6, 0.3)])
def test_the_slope_over_all_rows_is_the_textbook_one_whatever_the_control_variate(sharpness, shift, gain):
    y = decompose_array(mixture(list(DRAWS), 5, 3000)[1]).scores
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((5, 5)))[0].astype(np.float32)
    rows = Workspace(torch.device("cpu")).matrix(3000, 5)
    rows.put(np.arange(3000), torch.from_numpy(y @ rotation))
    options = {"sharpness": sharpness, "shift": shift, "gains": gain * torch.arange(5.0)}
    slope = solver._slope(rows, [(1000, 3000), (0, 1000)], torch.from_numpy(rotation), torch.float32, **options)
    g = np.tanh(sharpness * (y.astype(float) + shift))
    moments = g.T @ y / 3000
    np.testing.assert_allclose(slope.moments, moments, atol=1e-4)
    np.testing.assert_allclose(slope.curvature, sharpness * (1 - g**2).mean(0) - moments.diagonal(), atol=1e-4)


def test_a_fit_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(solver, "_batches", lambda n_rows, n_axes: [])
    monkeypatch.setattr(solver, "_MOST_POLISHING_STEPS", 1)
    assert not decompose_array(mixture(["uniform"], 20, 4000)[1]).converged


def test_the_default_number_of_axes_needs_fifty_words_each():
    _, vectors = mixture(["laplace"], 20, 600)
    assert decompose_array(vectors).scores.shape == (600, 12)
    with pytest.raises(InputError, match="too few"):
        decompose_array(vectors[:90])
