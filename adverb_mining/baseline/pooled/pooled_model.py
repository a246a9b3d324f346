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
    def scores_under_every_action(self, means: Floats) -> Floats:
        """Return the scores of clips' `means`, as [clips, actions, adverbs]. The last action is any new one."""

    def fit(self, examples: TrainingSet, monitor: Monitor) -> dict[str, Any]:
        """Learn from the training and action-only rows. The validation rows are not read."""
        labelled = PooledRows.of(examples.train, self.spec.width)
        action_only = PooledRows.of(examples.action_only, self.spec.width)
        return self.fit_pooled(labelled, action_only, np.random.default_rng(self.settings.seed))

    def scores(self, clips: ClipFeatures, actions: Sequence[str]) -> Floats:
        """Return each clip's score for each adverb, given its action."""
        action_codes = codes(actions, self.labels.actions)
        scores = np.empty((len(clips), len(self.labels.adverbs)), np.float32)
        start = 0
        for batch in self.batches(clips):
            rows = slice(start, start + len(batch))
            scores[rows] = self.scores_under_every_action(batch.means())[np.arange(len(batch)), action_codes[rows]]
            start = rows.stop
        return scores

    def pair_scores(self, clips: ClipFeatures) -> PairScores:
        """Return the scores of a batch of clips for every action and every pair."""
        means = clips.means()
        adverbs = self.scores_under_every_action(means)[:, :-1]
        return PairScores(self.action_scores(means), adverbs, are_log_probabilities=True)

    def scores_without_action(self, clips: ClipFeatures) -> Floats:
        """Return each adverb's log-probability, summed over the actions that a clip may be of."""
        return logsumexp(self.pair_scores(clips).log_probabilities(self.labels), 1)
