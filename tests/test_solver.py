"""The solver recovers known sources, and agrees with scikit-learn."""

import numpy as np
import pytest
import torch
from scipy.linalg import expm
from scipy.optimize import linear_sum_assignment
from scipy.stats import skew
from sklearn.decomposition import FastICA

from icadb.analysis import Settings, decompose_array
from icadb.analysis.fitting import decomposition, polishing
from icadb.analysis.fitting.logcosh import contrast, slope_at
from icadb.analysis.fitting.rotations import turn
from icadb.analysis.fitting.whitening import principal_axes
from icadb.analysis.rows import Workspace
from icadb.common.device import free_gpu_bytes
from icadb.common.errors import InputError

DRAWS = {
    "laplace": lambda rng, n: rng.laplace(size=n),
    "sparse": lambda rng, n: (rng.random(n) < 0.03) * rng.gamma(5, size=n) + 0.2 * rng.standard_normal(n),
    "uniform": lambda rng, n: rng.uniform(size=n),
    "binary": lambda rng, n: rng.integers(2, size=n) + 0.1 * rng.standard_normal(n),
}
MILD_DRAWS = {
    "student": lambda rng, n: rng.standard_t(8, n),
    "heavier": lambda rng, n: rng.standard_t(6, n),
    "triangular": lambda rng, n: rng.triangular(0, 0.5, 1, n),
    "gamma": lambda rng, n: rng.gamma(4, size=n),
}


def mixture(kinds, n_sources, n_words, seed=0, dimension=None):
    rng = np.random.default_rng(seed)
    sources = np.column_stack([(DRAWS | MILD_DRAWS)[kinds[i % len(kinds)]](rng, n_words) for i in range(n_sources)])
    directions = np.linalg.qr(rng.standard_normal((dimension or n_sources, n_sources)))[0].T
    mixing = (rng.standard_normal((n_sources, n_sources)) + 3 * n_sources**0.5 * np.eye(n_sources)) @ directions
    return sources, (sources @ mixing + 5).astype(np.float32)


def rows_of(vectors):
    rows = Workspace(torch.device("cpu")).matrix(*vectors.shape)
    rows.put(np.arange(len(vectors)), torch.as_tensor(vectors).float())
    return rows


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


@pytest.mark.parametrize(
    ("kinds", "n_sources", "n_words"),
    [
        (["student"], 104, 10000),
        (["heavier"], 128, 6400),  # so few words that an axis can fit their noise
        (["gamma"], 104, 15000),
        (["triangular"], 30, 5000),
        (["student", "triangular", "sparse", "uniform"], 120, 12000),
        (["student"] + 11 * ["sparse"], 144, 8000),
    ],
)
def test_recovers_mild_sources_alone_and_among_strong_ones(kinds, n_sources, n_words):
    sources, vectors = mixture(kinds, n_sources, n_words)
    fit = decompose_array(vectors)
    assert fit.converged
    assert matched_correlations(sources, fit.scores).min() > 0.9


def test_a_converged_fit_is_one_that_scikit_learn_leaves_as_it_is():
    fit = decompose_array(mixture(["student", "laplace"], 104, 10000)[1])
    assert fit.converged
    further = FastICA(whiten=False, w_init=np.eye(104)).fit_transform(fit.scores)
    assert matched_correlations(fit.scores, further).min() > 0.999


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
    assert principal_axes(rows_of(vectors.to(dtype)), precision).rank == 19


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
    sources, vectors = mixture(list(DRAWS), 100, 12000)
    monkeypatch.setattr(decomposition, "has_fast_bfloat16", lambda device: True)
    fit = decompose_array(vectors)
    assert matched_correlations(sources, fit.scores).min() > 0.98
    np.testing.assert_allclose(np.cov(fit.scores.T, bias=True), np.eye(100), atol=1e-4)


@pytest.mark.parametrize(("sharpness", "shift", "gain"), [(1, 0, 0), (0.4, 0.6, 0.3)])
def test_the_slope_over_all_rows_is_the_textbook_one_whatever_the_control_variate(sharpness, shift, gain):
    y = decompose_array(mixture(list(DRAWS), 5, 3000)[1]).scores
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((5, 5)))[0].astype(np.float32)
    blocks = rows_of(y @ rotation).blocks(1000, 4000)
    slope = slope_at(blocks, torch.from_numpy(rotation), gain * torch.arange(5.0), torch.float32, sharpness, shift)
    g = np.tanh(sharpness * (y.astype(float) + shift))
    moments = g.T @ y / 3000
    np.testing.assert_allclose(slope.moments, moments, atol=1e-4)
    np.testing.assert_allclose(slope.curvature, sharpness * (1 - g**2).mean(0) - moments.diagonal(), atol=1e-4)


def test_the_contrast_is_the_textbook_one_even_of_huge_scores():
    scores = np.random.default_rng(0).standard_t(3, (5000, 4)).astype(np.float32)
    scores[0] = [300, -300, 0, 1]
    assert contrast(rows_of(scores)) == pytest.approx(naive_contrast(scores), rel=1e-4)


def test_a_turn_is_the_matrix_exponential_and_a_huge_one_is_cut_down():
    noise = torch.randn(40, 40, generator=torch.Generator().manual_seed(0))
    angles, rotation = noise - noise.T, torch.linalg.qr(noise).Q
    expected = expm(0.005 * angles.numpy()) @ rotation.numpy()
    np.testing.assert_allclose(turn(rotation, 0.005 * angles, torch.float32), expected, atol=1e-4)
    for _ in range(50):
        rotation = turn(rotation, 100 * angles, torch.float32)
    assert torch.linalg.svdvals(rotation).sub(1).abs().max() < 0.25


def test_a_fit_that_has_not_arrived_says_so(monkeypatch):
    monkeypatch.setattr(polishing, "_MOST_WEAK_STEPS", 5)
    monkeypatch.setattr(polishing, "_MOST_POLISHING_STEPS", 10)
    sources, vectors = mixture(["student"], 104, 10000)
    fit = decompose_array(vectors)
    assert matched_correlations(sources, fit.scores).mean() < 0.9
    assert not fit.converged


def test_a_float16_matrix_is_finite_though_its_sum_is_not():
    sources, vectors = mixture(["laplace"], 6, 5000)
    assert matched_correlations(sources, decompose_array(vectors.astype(np.float16)).scores).min() > 0.98
    vectors[7, 2] = np.inf
    with pytest.raises(InputError, match="finite"):
        decompose_array(vectors.astype(np.float16))


def test_blocks_that_torch_has_cached_count_as_free_gpu_memory(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (10, 100))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda device: 70)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda device: 20)
    assert free_gpu_bytes(torch.device("cuda")) == 60


def test_the_default_number_of_axes_needs_fifty_words_each():
    _, vectors = mixture(["laplace"], 20, 600)
    assert decompose_array(vectors).scores.shape == (600, 12)
    with pytest.raises(InputError, match="too few"):
        decompose_array(vectors[:90])
