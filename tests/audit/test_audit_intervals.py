import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import binom, binomtest, norm

from adverb_mining.audit.score_interval import estimate


@pytest.mark.parametrize(("right", "judged"), [(187, 200), (0, 10), (10, 10), (1, 1), (3, 7)])
def test_one_stratum_of_a_huge_population_gives_wilsons_interval(right, judged):
    wilson = binomtest(right, judged).proportion_ci(method="wilson")
    assert estimate([right], [judged], [1e10]) == pytest.approx((right / judged, *wilson), abs=1e-6)


def test_the_ends_are_where_a_score_test_by_brute_force_rejects():
    right = np.array([4500, 1200])
    judged = np.array([5000, 3000])
    shares = np.array([0.8, 0.2])
    value, *ends = estimate(right, judged, shares * 1e12)
    for end in ends:

        def rates(second, end=end):
            return np.array([(end - shares[1] * second) / shares[0], second])

        best = minimize_scalar(lambda second: -binom.logpmf(right, judged, rates(second)).sum(), bounds=(0.3, 0.5))
        error = np.sqrt(shares**2 @ (rates(best.x) * (1 - rates(best.x)) / judged))
        assert abs(value - end) / error == pytest.approx(norm.ppf(0.975), abs=1e-3)


def test_a_census_has_no_error():
    assert estimate([3, 1], [4, 1], [4, 1]) == (0.8, 0.8, 0.8)


def test_strata_that_are_all_right_are_not_certain():
    value, low, high = estimate([6] * 10, [6] * 10, [500] * 10)
    assert value == high == 1
    assert 0.9 < low < 0.96


def test_an_unjudged_stratum_may_have_any_precision():
    assert estimate([45, 0], [90, 0], [90, 10]) == pytest.approx((0.5, 0.45, 0.55))


@pytest.mark.parametrize("rates", [[0.9] * 12, [0.7] + [0.98] * 11, np.linspace(0.98, 0.5, 12)])
def test_coverage_is_near_95_percent(rates):
    rng = np.random.default_rng(0)
    sizes = np.geomspace(3000, 12, 12).round().astype(int)
    judged = np.full(12, 10)
    good = (sizes * rates).round().astype(int)
    intervals = np.array([estimate(rng.hypergeometric(good, sizes - good, judged), judged, sizes) for _ in range(600)])
    truth = good.sum() / sizes.sum()
    assert 0.925 < np.mean((intervals[:, 1] <= truth) & (truth <= intervals[:, 2])) < 0.985
    assert intervals[:, 0].mean() == pytest.approx(truth, abs=0.01)


def test_any_counts_give_an_ordered_interval():
    rng = np.random.default_rng(1)
    for _ in range(400):
        sizes = np.ceil(10 ** rng.uniform(0, 7, rng.integers(1, 6))).astype(int)
        judged = np.maximum(sizes * rng.choice([0, 1e-4, 0.5, 0.999, 1], len(sizes)), 1).astype(int)
        value, low, high = estimate(judged * rng.choice([0, 0.5, 1], len(sizes)), judged, sizes)
        assert 0 <= low <= value <= high <= 1
