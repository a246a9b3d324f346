"""Tell a clip's action from its mean vector, for models that say nothing of actions themselves."""

from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import solve
from scipy.special import log_softmax

from adverb_mining.baseline.pooled.centring import sums_by_code
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.metrics import Floats

_MIN_SHRINKAGE = 0.1
_MIN_SHARE_OF_MEAN_STD = 0.1
_MIN_STD = 1e-6


class ActionClassifier(NamedTuple):
    """Linear discriminant analysis. The fewer rows there are for each column, the less it trusts their covariance."""

    centre: Floats
    slopes: Floats
    """As [width, actions]."""
    intercepts: Floats

    @classmethod
    def fit(cls, means: Floats, actions: Codes, count: int) -> Self:
        """Fit it to clips' `means` and their `actions`, of which there are `count`. One with no rows is the average."""
        rows, width = means.shape
        centre = means.mean(0)
        std = means.std(0)
        scale = 1 / np.maximum(std, max(_MIN_SHARE_OF_MEAN_STD * std.mean(), _MIN_STD))
        standardised = (means - centre) * scale

        sums, action_rows = sums_by_code(standardised, actions, count)
        action_means = sums / np.maximum(action_rows, 1)[:, None]
        residuals = standardised - action_means[actions]
        shrinkage = max(_MIN_SHRINKAGE, width / (width + rows))
        covariance = (1 - shrinkage) * (residuals.T @ residuals) / rows + shrinkage * np.eye(width)

        slopes = solve(covariance, action_means.T, assume_a="pos")
        intercepts = np.log(action_rows + 1) - (slopes * action_means.T).sum(0) / 2
        return cls(centre, slopes * scale[:, None], intercepts)

    def log_probabilities(self, means: Floats) -> Floats:
        """Return the log-probability of each action, for clips with these means."""
        return log_softmax((means - self.centre) @ self.slopes + self.intercepts, 1)
