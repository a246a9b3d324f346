"""A linear probe: a logistic regression for each antonym pair, on a clip's mean less its action's, standardised."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from adverb_mining.baseline.action_classifier import ActionClassifier
from adverb_mining.baseline.flat_weights import flattened, restored
from adverb_mining.baseline.model import Weights
from adverb_mining.baseline.pooled.centring import Centring
from adverb_mining.baseline.pooled.folds import balanced_weights, held_out_folds
from adverb_mining.baseline.pooled.pooled_model import PooledModel
from adverb_mining.baseline.pooled.rows import PooledRows
from adverb_mining.dataset.codes import Codes, Mask
from adverb_mining.dataset.scoring.metrics import Floats

PENALTIES = (10_000, 3000, 1000, 300, 100, 30, 10, 3, 1)
"""The weights of half the slopes' squared length, which are 1 / C in scikit-learn. Cross-validation chooses one."""


class Probes(NamedTuple):
    """The log-odds of each adverb against its antonym, or of an unpaired one against all others."""

    centring: Centring
    slopes: Floats
    """As [width, adverbs]."""
    intercepts: Floats
    action_classifier: ActionClassifier


class LinearProbe(PooledModel):
    """The probe. Action-only clips count towards their actions' means."""

    _probes: Probes

    def fit_pooled(self, labelled: PooledRows, action_only: PooledRows, rng: np.random.Generator) -> dict[str, Any]:
        """Choose one penalty for all pairs by cross-validation, and fit each pair with it."""
        both = labelled.followed_by(action_only)
        centring = Centring.fit(both.means, both.actions, len(self.labels.actions))
        residuals = centring.residuals(labelled.means, labelled.actions)
        rows_of = self._rows_of_each_probe(labelled.adverbs)

        losses = np.zeros(len(PENALTIES))
        for held_out in held_out_folds(labelled.videos, rng):
            for adverb, rows in rows_of.items():
                losses += _held_out_losses(residuals[rows], labelled.adverbs[rows] == adverb, held_out[rows])
        penalty = PENALTIES[losses.argmin()]

        planes = np.zeros((self.spec.width + 1, len(self.labels.adverbs)), np.float32)
        for adverb, rows in rows_of.items():
            plane = logistic_regression(residuals[rows], labelled.adverbs[rows] == adverb, penalty)
            planes[:, self.labels.opposite[adverb]] = -plane
            planes[:, adverb] = plane
        action_classifier = ActionClassifier.fit(both.means, both.actions, len(self.labels.actions))
        self._probes = Probes(centring, planes[:-1], planes[-1], action_classifier)
        return {"penalty": penalty}

    def _rows_of_each_probe(self, adverbs: Codes) -> dict[int, Mask]:
        """Return the rows to learn from, for the first adverb of each pair and for each unpaired one."""
        rows_of = {}
        for adverb, antonym in enumerate(self.labels.opposite):
            if adverb == antonym:
                rows_of[adverb] = np.ones(len(adverbs), bool)
            elif adverb < antonym:
                rows_of[adverb] = (adverbs == adverb) | (adverbs == antonym)
        return rows_of

    def action_scores(self, means: Floats) -> Floats:
        """Return the log-probability of each action."""
        return self._probes.action_classifier.log_probabilities(means)

    def scores_under(self, means: Floats, actions: Codes) -> Floats:
        """Return the log of each probe's confidence."""
        centring, slopes, intercepts, _ = self._probes
        of_clips = centring.standardised(means) @ slopes
        return log_expit(of_clips[:, None] - centring.offsets[actions] @ slopes + intercepts)

    def weights(self) -> Weights:
        """Return all that it has learnt."""
        return flattened("probes", self._probes)

    def load_weights(self, weights: Weights) -> None:
        """Become the model that gave these weights."""
        self._probes = restored("probes", Probes, weights)


def logistic_regression(features: Floats, is_positive: Mask, penalty: float, start: Floats | None = None) -> Floats:
    """Return the slopes and then the intercept. The two classes weigh the same.

    Args:
        features: A line for each row.
        is_positive: Each row's class.
        penalty: The weight of half the slopes' squared length.
        start: Where the search begins, or None for zero.
    """
    weights = balanced_weights(is_positive.astype(np.int64))
    # The intercept has a slight penalty too, or it would have no end where only one class has rows.
    penalties = np.append(np.full(features.shape[1], penalty), 0.01)

    def loss_and_gradient(plane: Floats) -> tuple[float, Floats]:
        logits = _logits(features, plane)
        errors = weights * (expit(logits) - is_positive)
        gradient = np.append(errors.astype(np.float32) @ features, errors.sum())
        return weights @ _losses(logits, is_positive) + penalties @ plane**2 / 2, gradient + penalties * plane

    start = np.zeros(len(penalties)) if start is None else start
    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x


def _held_out_losses(features: Floats, is_positive: Mask, held_out: Mask) -> Floats:
    """Return the loss on the held-out rows with each penalty, when the others are fitted."""
    weights = balanced_weights(is_positive.astype(np.int64))[held_out]
    seen = features[~held_out]
    plane = None
    losses = []
    for penalty in PENALTIES:
        plane = logistic_regression(seen, is_positive[~held_out], penalty, plane)
        losses.append(weights @ _losses(_logits(features[held_out], plane), is_positive[held_out]))
    return np.array(losses)


def _logits(features: Floats, plane: Floats) -> Floats:
    return features @ plane[:-1].astype(np.float32) + plane[-1]


def _losses(logits: Floats, is_positive: Mask) -> Floats:
    return -log_expit(np.where(is_positive, logits, -logits))


MODEL = LinearProbe
