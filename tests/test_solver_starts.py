"""Several starts: what they say about an axis, and their consensus."""

import os
from dataclasses import replace

import numpy as np
import pytest
import torch
from planted import planted_warehouse
from scipy.linalg import expm
from scipy.stats import ortho_group
from sklearn.decomposition import FastICA
from test_solver import matched_correlations, mixture, rows_of

from icadb.analysis import Settings, decompose_array, ica, validate
from icadb.analysis.fitting import decomposition
from icadb.analysis.fitting.consensus import combine
from icadb.analysis.fitting.decomposition import independent_components, stability_of
from icadb.analysis.fitting.solver import Solution
from icadb.common.errors import InputError
from icadb.common.stability import UNSTABLE_BELOW
from icadb.common.threads import shorten_spinning
from icadb.lens import Lens

N_REAL, N_NOISE = 6, 18


@pytest.fixture(scope="module")
def sources_in_noise():
    """A few real sources, and vectors that also have Gaussian dimensions, where no axis is better than another."""
    sources, vectors = mixture(["sparse", "laplace"], N_REAL, 3000)
    noise = np.random.default_rng(1).standard_normal((3000, N_NOISE))
    return sources, np.hstack([vectors, noise]).astype(np.float32)


def scores_and_stability(vectors, **settings):
    found = independent_components(rows_of(vectors), Settings(**settings))
    unmixing = found.unmixing(found.solution.rotation).numpy()
    return (vectors - found.principal.mean.numpy()) @ unmixing.T, found.solution.stability


def are_real(scores, sources):
    return np.abs(np.corrcoef(scores.T, sources.T)[: scores.shape[1], scores.shape[1] :]).max(1) > 0.95


@pytest.mark.parametrize("settings", [{}, {"starts": 3}, {"solver": "sklearn"}])
def test_real_axes_are_stable_and_noise_is_not(sources_in_noise, settings):
    sources, vectors = sources_in_noise
    scores, stability = scores_and_stability(vectors, **settings)
    real = are_real(scores, sources)
    assert real.sum() == N_REAL
    assert stability[real].min() > 0.99
    assert np.median(stability[~real]) < UNSTABLE_BELOW
    np.testing.assert_allclose(np.cov(scores.T, bias=True), np.eye(N_REAL + N_NOISE), atol=1e-4)


def test_the_second_start_is_only_a_witness():
    _, vectors = mixture(["laplace"], 8, 1000)
    alone, none = scores_and_stability(vectors, starts=1)
    assert none is None
    np.testing.assert_array_equal(scores_and_stability(vectors, starts=2)[0], alone)


def combined(rotations, dtype=torch.float32):
    found = combine([Solution(torch.from_numpy(one), True, 1) for one in rotations], torch.device("cpu"), dtype)
    return found.rotation.numpy(), found.stability


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_consensus_is_nearer_the_truth_than_its_starts_and_is_not_overrated(dtype):
    random = np.random.default_rng(0)

    def noisy_identity():
        noise = 0.06 * random.standard_normal((40, 40))
        return random.permutation(expm(noise - noise.T)) * random.choice([-1, 1], (40, 1))

    starts = [noisy_identity() for _ in range(16)]
    (axes, grades), (other_axes, _) = combined(starts[:8], dtype), combined(starts[8:], dtype)
    assert np.abs(starts[0]).max(1).mean() < 0.9
    assert np.abs(axes).max(1).mean() > 0.97
    np.testing.assert_allclose(axes @ axes.T, np.eye(40), atol=1e-6)
    assert 0.9 < grades.mean() < np.abs(axes @ other_axes.T).max(1).mean()


@pytest.mark.parametrize("n_starts", [3, 8])
def test_a_consensus_of_unrelated_starts_is_graded_no_higher_than_chance(n_starts):
    starts = ortho_group.rvs(40, size=n_starts, random_state=0)
    chance = combined(starts[:2])[1].mean()
    assert combined(starts)[1].mean() < chance + 0.02


def test_an_array_fit_makes_no_start_that_it_cannot_show(monkeypatch):
    calls, solve = [], decomposition.solve
    monkeypatch.setattr(decomposition, "solve", lambda *arguments: calls.append(1) or solve(*arguments))
    decompose_array(mixture(["laplace"], 4, 500)[1], Settings(starts=2))
    assert len(calls) == 1


def test_pca_gives_the_principal_axes_and_no_stability():
    _, vectors = mixture(["laplace"], 5, 1000)
    scores, stability = scores_and_stability(vectors, solver="pca")
    assert stability is None
    left = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)[0]
    np.testing.assert_allclose(np.abs(left.T @ scores) / 1000**0.5, np.eye(5), atol=1e-3)


def test_a_lens_that_is_not_white_is_graded_by_true_correlations():
    sources, vectors = mixture(["laplace"], 6, 4000)
    fit = decompose_array(vectors)
    unmixing = 7 * fit.unmixing
    unmixing[0] = fit.unmixing[0] + 0.75 * fit.unmixing[1]
    lens = Lens(fit.mean + 3, unmixing.astype(np.float32), fit.mixing.astype(np.float32))
    grades = stability_of(rows_of(vectors), lens, Settings())
    np.testing.assert_allclose(grades, matched_correlations(lens.scores(vectors), sources), atol=0.02)
    assert grades[0] == pytest.approx(0.8, abs=0.01)


def test_scikit_learn_is_started_again_when_it_ends_in_nan(monkeypatch):
    sources, vectors = mixture(["laplace"], 4, 2000)
    failures, fit = [ValueError("array must not contain infs or NaNs")], FastICA.fit

    def failing_at_first(model, vectors):
        if failures:
            raise failures.pop()
        return fit(model, vectors)

    monkeypatch.setattr(FastICA, "fit", failing_at_first)
    assert matched_correlations(sources, decompose_array(vectors, Settings(solver="sklearn")).scores).min() > 0.98


def test_stored_settings_may_hold_other_keys():
    assert Settings.from_stored({"seed": 3, "langs": ["en"], "source": None}) == replace(Settings(), seed=3)
    with pytest.raises(InputError, match="at least 1 start"):
        Settings(starts=0)


def test_validation_refits_on_the_languages_of_the_fit(tmp_path):
    # Within English, the planted language source is Gaussian noise; a refit on all words would not match it.
    planted_warehouse(tmp_path, layers=[2], fit=False)
    ica(tmp_path, langs="en", starts=1)
    axes = validate(tmp_path, restarts=1).sql("FROM axes")
    assert axes["stability"].min() > 0.98
    assert axes["heldout_match"].min() > 0.9


def test_validation_of_pca_holds_out_text_and_gives_no_stability(tmp_path):
    planted_warehouse(tmp_path, layers=[2], fit=False)
    ica(tmp_path, solver="pca")
    axes = validate(tmp_path).sql("FROM axes")
    assert axes["stability"].is_null().all()
    assert axes["heldout_match"].median() > 0.95


@pytest.mark.parametrize("own", [{"GOMP_SPINCOUNT": "7"}, {"OMP_WAIT_POLICY": "ACTIVE"}])
def test_a_users_own_thread_settings_win(monkeypatch, own):
    monkeypatch.setattr(os, "environ", dict(own))
    shorten_spinning()
    assert os.environ.get("GOMP_SPINCOUNT") == own.get("GOMP_SPINCOUNT")
