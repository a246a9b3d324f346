"""Measure a clip against other clips of its action: a slow run is faster than a quick walk."""

from typing import NamedTuple, Self

import numpy as np

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.metrics import Floats

_MAX_PRIOR_ROWS = 0.5
_BORROWED_ROWS = 3
_MIN_SHARE_OF_STD = 0.05
_MIN_SHARE_OF_MEDIAN_STD = 0.1
_MIN_STD = 1e-6
_MAX_DEVIATIONS = 100


class Centring(NamedTuple):
    """The mean vector of each action, and how far clips lie from their action's."""

    centre: Floats
    """The mean of all clips."""
    scale: Floats
    """Each column's standard deviation within an action."""
    offsets: Floats
    """Each action's mean, standardised. The last row is for a new action, so the code -1 finds it."""

    @classmethod
    def fit(cls, means: Floats, actions: Codes, count: int) -> Self:
        """Measure clips' `means` with their `actions`, of which there are `count`."""
        centre = means.mean(0, dtype=np.float64).astype(np.float32)
        deviations = means - centre
        sums, rows = sums_by_code(deviations, actions, count + 1)
        overall = deviations.std(0)
        offsets = sums / (rows[:, None] + _prior_rows(sums, rows, overall**2))
        floor = np.maximum(_MIN_SHARE_OF_STD * overall, max(_MIN_SHARE_OF_MEDIAN_STD * np.median(overall), _MIN_STD))
        deviations -= offsets[actions]
        scale = np.maximum(deviations.std(0), floor)
        return cls(centre, scale, offsets / scale)

    def adapted(self, means: Floats, actions: Codes) -> "Centring":
        """Return the centring of other clips' `means` and `actions`. It stays near this one where they are few."""
        residuals = (means - self.centre) / self.scale - self.offsets[actions]
        shift = residuals.mean(0)
        residuals -= shift
        sums, rows = sums_by_code(residuals, actions, len(self.offsets))
        moves = sums / (rows[:, None] + _BORROWED_ROWS)
        residuals -= moves[actions]
        stretch = np.sqrt(((residuals**2).sum(0) + _BORROWED_ROWS) / (len(means) + _BORROWED_ROWS))
        return Centring(self.centre + shift * self.scale, self.scale * stretch, (self.offsets + moves) / stretch)

    def standardised(self, means: Floats) -> Floats:
        """Return clips' `means` in the units of `offsets`."""
        # A column that was constant in training must not decide alone when it is not.
        return np.clip((means - self.centre) / self.scale, -_MAX_DEVIATIONS, _MAX_DEVIATIONS)

    def residuals(self, means: Floats, actions: Codes) -> Floats:
        """Return how clips' `means` differ from those of their `actions`."""
        return self.standardised(means) - self.offsets[actions]


def _prior_rows(sums: Floats, rows: Floats, variance: Floats) -> Floats:
    """Return, for each column, the number of rows at the centre that every action's mean is taken with.

    The mean of a few rows is mostly their noise, unless actions lie far apart. The ratio of the variance within
    actions to that between them says which.
    """
    explained = (sums**2 / np.maximum(rows, 1)[:, None]).sum(0)
    freedom = float(rows.sum()) - np.count_nonzero(rows)
    # One more row, of the overall variance, stands in where no action has two.
    within = (np.maximum(variance * rows.sum() - explained, 0) + variance) / (freedom + 1)
    between = np.maximum(variance - within, _MIN_STD**2)
    return np.clip(within / between, _MIN_STD, _MAX_PRIOR_ROWS).astype(np.float32)


def sums_by_code(values: Floats, codes: Codes, count: int) -> tuple[Floats, Floats]:
    """Return the sum of the rows of `values` that have each of `count` `codes`, and how many they are."""
    sums = np.zeros((count, values.shape[1]), np.float32)
    for code in np.unique(codes):
        sums[code] = values[codes == code].sum(0)
    return sums, np.bincount(codes, minlength=count).astype(np.float32)
