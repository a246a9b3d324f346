import numpy as np
import pytest
from scipy import sparse

from adverb_mining.consensus.spectral import Agreement, fit_factor, reliabilities


def test_a_rank_one_covariance_is_recovered_whatever_its_diagonal():
    u = np.array([0.9, 0.7, 0.5, -0.4, 0.0, 0.6])
    covariance = np.outer(u, u) + np.diag([5, 0, 1, 2, 9, 3])
    assert reliabilities(Agreement.of_covariance(covariance), 1e-3, 1) == pytest.approx(u, abs=0.01)


def test_the_fit_is_optimal_and_finds_its_own_rank():
    causes = np.random.default_rng(0).normal(size=(40, 3)) * [0.6, 0.4, 0.3]
    covariance = causes @ causes.T
    factor = fit_factor(Agreement.of_covariance(covariance), 0.5, 10)
    descent = covariance - factor @ factor.T
    np.fill_diagonal(descent, 0)
    assert factor.shape[1] == 3
    assert np.linalg.eigvalsh(descent)[-1] == pytest.approx(0.5, rel=0.05)
    assert np.linalg.norm(descent @ factor - 0.5 * factor) < 0.01 * np.linalg.norm(covariance @ factor)


def test_votes_give_the_products_of_the_matrices_written_out():
    rng = np.random.default_rng(0)
    cast = (rng.random((30, 7)) < 0.5).astype(float)
    centred = cast * rng.normal(size=cast.shape)
    factor = rng.normal(size=(7, 2))
    block = rng.normal(size=(7, 2))
    expected = centred.T @ centred - (cast.T @ cast) * (factor @ factor.T)
    np.fill_diagonal(expected, 0)
    agreement = Agreement.of_votes(sparse.csr_array(centred), sparse.csr_array(cast))
    assert agreement.descent(factor, block) == pytest.approx(expected @ block)


def test_most_voters_are_taken_to_beat_chance():
    u = np.array([0.4] * 5 + [-0.9] * 3)
    assert np.array_equal(np.sign(reliabilities(Agreement.of_covariance(np.outer(u, u)), 0.01, 2)), np.sign(u))


def test_u_is_bounded_and_is_zero_without_agreement():
    assert reliabilities(Agreement.of_covariance(np.full((4, 4), 9.0)), 0.01, 1).tolist() == [1] * 4
    assert not reliabilities(Agreement.of_covariance(np.eye(4)), 0.01, 2).any()
    assert not reliabilities(Agreement.of_covariance(np.full((4, 4), 0.01)), 0.1, 2).any()
