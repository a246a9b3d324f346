"""The 95% score interval of a proportion, from a sample of each stratum drawn without replacement.

The usual stratified interval takes each stratum's variance from its sample, so six right rows out of six count as
certain. This one takes the variances from the likeliest precisions that add up to the value being tested. With one
stratum it is Wilson's interval, corrected for the finite population.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq

Floats = NDArray[np.float64]

_Z = NormalDist().inv_cdf(0.975)
_MAX_LOG_MULTIPLIER = 50


class Interval(NamedTuple):
    """An estimate, and the ends of its 95% interval."""

    value: float
    low: float
    high: float


def estimate(right: ArrayLike, judged: ArrayLike, sizes: ArrayLike) -> Interval:
    """Estimate the share of a population's rows that are right. It is NaN if no row was judged.

    A stratum with no judged row is left out of the estimate, and widens the interval by its whole share.

    Args:
        right: For each stratum, the number of judged rows that are right.
        judged: For each stratum, the number of judged rows.
        sizes: For each stratum, its number of rows in the population.
    """
    right = np.asarray(right, float)
    judged = np.asarray(judged, float)
    sizes = np.asarray(sizes, float)
    seen = judged > 0
    if not seen.any():
        return Interval(np.nan, np.nan, np.nan)
    value, low, high = _score_interval(right[seen], judged[seen], sizes[seen])
    seen_share = sizes[seen].sum() / sizes.sum()
    low = max(low * seen_share, 0)
    high = min(high * seen_share + (1 - seen_share), 1)
    return Interval(value, float(low), float(high))


def _score_interval(right: Floats, judged: Floats, sizes: Floats) -> Interval:
    """The interval over strata that each have a judged row."""
    population = sizes.sum()
    rates = right / judged
    shares = sizes / population
    # A stratum of precision p adds p * (1 - p) times its factor to the variance of the estimate.
    variance_factors = shares**2 / judged * (sizes - judged) / np.maximum(sizes - 1, 1)
    value = float(np.average(rates, weights=sizes))
    low = high = value
    if variance_factors.any():
        critical = _Z**2 * _small_strata_correction(variance_factors, judged)
        low -= _distance_to_lower_end(rates, shares, variance_factors, critical)
        high += _distance_to_lower_end(1 - rates, shares, variance_factors, critical)
    # Of 7 rows, 6 or 7 may be right but not 6.3. Without this, intervals of rare adverbs miss far too often.
    low = round(low * population) / population
    high = round(high * population) / population
    return Interval(value, min(low, value), max(high, value))


def _small_strata_correction(variance_factors: Floats, judged: Floats) -> float:
    """The factor that makes up for the degrees of freedom that small strata lose."""
    # Fitting a precision to each stratum understates the variance, as dividing by n in place of n - 1 does.
    leverage = variance_factors / variance_factors.sum()
    return 1 / (leverage @ (1 - (1 - leverage) / judged))


def _distance_to_lower_end(rates: Floats, shares: Floats, variance_factors: Floats, critical: float) -> float:
    """How far the overall rate can fall before the score statistic reaches its critical value."""
    if not (rates * variance_factors).any():
        return 0.0

    def fall(multiplier: float) -> float:
        """How far the likeliest rates under a Lagrange multiplier lie below the observed ones, overall."""
        # The likeliest rate q of each stratum solves rate - q = pull * q * (1 - q).
        pull = multiplier * variance_factors / shares
        root = np.sqrt((1 - pull) ** 2 + 4 * pull * (1 - rates))
        likeliest_rates = 2 * rates / (1 + pull + root)
        return float(shares @ (rates - likeliest_rates))

    def excess_statistic(log_multiplier: float) -> float:
        """The score statistic at this multiplier, minus its critical value."""
        # The variance there is fall / multiplier, so the score statistic is their product.
        multiplier = np.exp(log_multiplier)
        return multiplier * fall(multiplier) - critical

    log_multiplier = brentq(excess_statistic, 0, _MAX_LOG_MULTIPLIER, xtol=1e-9)
    return fall(np.exp(log_multiplier))
