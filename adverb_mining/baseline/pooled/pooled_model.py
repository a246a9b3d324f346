"""What the models that are fitted in one go have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import logsumexp

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.examples import TrainingSet
from adverb_mining.baseline.model import Model, Monitor, PairScores
from adverb_mining.baseline.pooled.rows import PooledRows
from adverb_mining.dataset.codes import Codes, grouped
from adverb_mining.dataset.scoring.labels import codes
from adverb_mining.dataset.scoring.metrics import Floats


class PooledModel(Model):
    """A model of each clip's mean over time, whose scores are log-probabilities given the action."""

    reads_action_only = True

    @abstractmethod
    def fit_pooled(self, labelled: PooledRows, action_only: PooledRows, rng: np.random.Generator) -> dict[str, Any]:
        """Learn the actions and the adverbs, and return what was chosen on the way."""

    @abstractmethod
    def action_scores(self, means: Floats) -> Floats:
        """Return the log-probability of each action, for clips with these `means`."""

    @abstractmethod
    def scores_under(self, means: Floats, actions: Codes) -> Floats:
        """Return the scores of clips' `means` under each of the `actions`, as [clips, actions, adverbs]. -1 is new."""

    def fit(self, examples: TrainingSet, monitor: Monitor) -> dict[str, Any]:
        """Learn from the training and action-only rows. The validation rows are not read."""
        labelled = PooledRows.of(examples.train)
        action_only = PooledRows.of(examples.action_only)
        return self.fit_pooled(labelled, action_only, np.random.default_rng(self.settings.seed))

    def scores(self, clips: ClipFeatures, actions: Sequence[str]) -> Floats:
        """Return each clip's score for each adverb, given its action."""
        action_codes = codes(actions, self.labels.actions)
        scores = np.empty((len(clips), len(self.labels.adverbs)), np.float32)
        for action, rows in grouped(action_codes, np.arange(len(clips))).items():
            batches = [self.scores_under(batch.means(), np.array([action])) for batch in self.batches(clips[rows])]
            scores[rows] = np.concatenate(batches)[:, 0]
        return scores

    def pair_scores(self, clips: ClipFeatures) -> PairScores:
        """Return the scores of a batch of clips for every action and every pair."""
        means = clips.means()
        adverbs = self.scores_under(means, np.arange(len(self.labels.actions)))
        return PairScores(self.action_scores(means), adverbs, are_log_probabilities=True)

    def scores_without_action(self, clips: ClipFeatures) -> Floats:
        """Return each adverb's log-probability, summed over the actions that a clip may be of."""
        return logsumexp(self.pair_scores(clips).log_probabilities(self.labels), 1)
