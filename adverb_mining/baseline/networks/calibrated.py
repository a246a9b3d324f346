"""Confidence and action scores for networks whose papers only rank adverbs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from adverb_mining.baseline.action_classifier import ActionClassifier
from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.examples import TrainingSet
from adverb_mining.baseline.flat_weights import flattened, restored
from adverb_mining.baseline.model import Monitor, PairScores, Weights, log_odds
from adverb_mining.baseline.networks.network import Network
from adverb_mining.dataset.scoring.metrics import Floats

_SHARPNESS = "sharpness"
_CLASSIFIER = "action_classifier"
_LOG_RANGE = (-5, 8)  # of the factor, relative to one that makes the mean lead 1


class CalibratedNetwork(Network):
    """A network whose scores are scaled to log-odds after training, which changes no ranking and so no metric.

    `predict` and `search` also need to know the action, so a linear classifier of actions is fitted beside it.
    """

    sharpness = 1.0
    action_classifier: ActionClassifier | None = None

    def fit(self, examples: TrainingSet, monitor: Monitor) -> dict[str, Any]:
        """Train on the examples under the monitor, and then calibrate on validation if there is any."""
        chosen = super().fit(examples, monitor)
        rows = examples.validation if len(examples.validation) else examples.train
        scores = self.scores(rows.clips, [self.labels.actions[action] for action in rows.actions])
        self.sharpness = fitted_sharpness(log_odds(scores, self.labels)[np.arange(len(rows)), rows.adverbs])
        train = examples.train
        self.action_classifier = ActionClassifier.fit(train.clips.means(), train.actions, len(self.labels.actions))
        return chosen | {_SHARPNESS: self.sharpness}

    def weights(self) -> Weights:
        """Return the network's weights and, once training has ended, what was fitted after it."""
        if self.action_classifier is None:
            return super().weights()
        classifier = flattened(_CLASSIFIER, self.action_classifier)
        return super().weights() | classifier | {_SHARPNESS: np.array(self.sharpness)}

    def load_weights(self, weights: Weights) -> None:
        """Become the model that gave these weights."""
        if _SHARPNESS in weights:
            self.sharpness = float(weights[_SHARPNESS])
            self.action_classifier = restored(_CLASSIFIER, ActionClassifier, weights)
        fitted_after = (_SHARPNESS, _CLASSIFIER)
        super().load_weights({name: array for name, array in weights.items() if not name.startswith(fitted_after)})

    def scores(self, clips: ClipFeatures, actions: Sequence[str]) -> Floats:
        """Return each clip's score for each adverb, given its action."""
        return self.sharpness * super().scores(clips, actions)

    def pair_scores(self, clips: ClipFeatures) -> PairScores:
        """Return the scores of a batch of clips for every action and every pair."""
        assert self.action_classifier
        actions = self.action_classifier.log_probabilities(clips.means())
        return PairScores(actions, self.sharpness * self.every_pair(clips))


def fitted_sharpness(leads: Floats) -> float:
    """Return the factor that best turns the true adverbs' leads into log-odds."""
    typical = float(np.abs(leads).mean())
    if not typical:
        return 1.0
    relative = leads.astype(float) / typical
    # As in Platt scaling, so that rows which are all right do not give certainty.
    target = (len(leads) + 1) / (len(leads) + 2)

    def cross_entropy(log_factor: float) -> float:
        odds = np.exp(log_factor) * relative
        return np.mean(np.logaddexp(0, odds) - target * odds)

    return float(np.exp(minimize_scalar(cross_entropy, bounds=_LOG_RANGE).x)) / typical
