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

_Z = NormalDist().inv_cdf(0.975)
Floats = NDArray[np.float64]


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def estimate(right: ArrayLike, judged: ArrayLike, sizes: ArrayLike) -> Interval:
    """Each argument has one number a stratum. A stratum with no judged row widens the interval by its whole share."""
    right, judged, sizes = (np.asarray(numbers, float) for numbers in (right, judged, sizes))
    seen = judged > 0
    if not seen.any():
        return Interval(np.nan, np.nan, np.nan)
    covered = sizes[seen].sum() / sizes.sum()
    right, judged, sizes = right[seen], judged[seen], sizes[seen]
    rates, shares = right / judged, sizes / sizes.sum()
    spreads = shares**2 / judged * (sizes - judged) / np.maximum(sizes - 1, 1)  # variance, over p(1 - p)
    value = float(np.average(rates, weights=sizes))
    low = high = value
    if spreads.any():
        critical = _Z**2 * _small_strata_factor(spreads, judged)
        low -= _reach_below(rates, shares, spreads, critical)
        high += _reach_below(1 - rates, shares, spreads, critical)
    # Of 7 rows, 6 or 7 may be right but not 6.3. Without this, intervals of rare adverbs miss far too often.
    low, high = (round(end * sizes.sum()) / sizes.sum() for end in (low, high))
    low, high = np.clip([min(low, value) * covered, max(high, value) * covered + (1 - covered)], 0, 1)
    return Interval(value, float(low), float(high))


def _small_strata_factor(spreads: Floats, judged: Floats) -> float:
    """Fitting a precision to each stratum understates the variance, as dividing by n in place of n - 1 does."""
    leverage = spreads / spreads.sum()
    return 1 / (leverage @ (1 - (1 - leverage) / judged))


def _reach_below(rates: Floats, shares: Floats, spreads: Floats, critical: float) -> float:
    """How far the overall rate can fall before the score test rejects it."""

    def fall(multiplier: float) -> float:
        # The likeliest rate q of each stratum solves rate - q = pull * q * (1 - q).
        pull = multiplier * spreads / shares
        root = np.sqrt((1 - pull) ** 2 + 4 * pull * (1 - rates))
        return float(shares @ (rates - 2 * rates / (1 + pull + root)))

    if not (rates * spreads).any():
        return 0.0
    # The variance there is fall / multiplier, so the score statistic is their product.
    logarithm = brentq(lambda at: np.exp(at) * fall(np.exp(at)) - critical, 0, 50, xtol=1e-9)
    return fall(np.exp(logarithm))
