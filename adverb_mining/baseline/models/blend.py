"""The default: a blend of a linear model, a kernel machine and the action's own leaning, weighed by cross-validation.

An axis is an antonym pair, or an unpaired adverb. One classifier says which axis a clip's adverb is on, and one
for each pair says which side. An adverb's probability is the product of the two.
"""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from adverb_mining.baseline.flat_weights import flattened, restored
from adverb_mining.baseline.model import Weights, axis_count
from adverb_mining.baseline.pooled.centring import Centring
from adverb_mining.baseline.pooled.domains import OTHER_PAIRS, DomainDetector, find_domains
from adverb_mining.baseline.pooled.experts import Classifier, Question, by_expert
from adverb_mining.baseline.pooled.kernel import action_kinship
from adverb_mining.baseline.pooled.pooled_model import PooledModel
from adverb_mining.baseline.pooled.rows import PooledRows
from adverb_mining.baseline.pooled.stacking import fit_classifiers
from adverb_mining.dataset.codes import Codes, Mask, occurring, renumber
from adverb_mining.dataset.scoring.metrics import Floats


class Context(NamedTuple):
    """What every classifier measures a clip against."""

    labelled: Centring
    action_only: Centring
    detector: DomainDetector
    unseen: Mask
    """The compositions that only action-only clips can be of, as [actions, adverbs]."""
    kinship: Floats


class ActionBlend(NamedTuple):
    """The same experts, asked for a clip's action. With none to centre by, every clip counts as of a new one."""

    centring: Centring
    classifier: Classifier

    @classmethod
    def fit(cls, rows: PooledRows, action_count: int, rng: np.random.Generator) -> Self:
        """Fit it to `rows` that have `action_count` actions between them."""
        unknown = np.zeros_like(rows.actions)
        centring = Centring.fit(rows.means, unknown, 0)
        question = Question(centring.standardised(rows.means), unknown, rows.videos, rows.actions, action_count)
        [classifier], _ = fit_classifiers([question], action_kinship(centring.offsets), rng)
        return cls(centring, classifier)

    def log_probabilities(self, means: Floats) -> Floats:
        """Return the log-probability of each action, for clips with these `means`."""
        kinship = action_kinship(self.centring.offsets)
        return self.classifier.log_probabilities(means, np.array([0]), self.centring, kinship)[:, 0]


class Blend(PooledModel):
    """The blend."""

    _context: Context
    _action_blend: ActionBlend
    _axis_classifier: Classifier
    _side_classifiers: list[Classifier]

    @cached_property
    def _axes(self) -> Codes:
        """The axis of each adverb."""
        return renumber(np.minimum(np.arange(len(self.labels.adverbs)), self.labels.opposite))

    @cached_property
    def _pairs(self) -> list[list[int]]:
        """The two adverbs of each antonym pair."""
        return [[adverb, antonym] for adverb, antonym in enumerate(self.labels.opposite) if adverb < antonym]

    def fit_pooled(self, labelled: PooledRows, action_only: PooledRows, rng: np.random.Generator) -> dict[str, Any]:
        """Fit every classifier, and return what the action-only clips were taken for and the experts' weights."""
        domains = find_domains(labelled, action_only, len(self.labels.actions), rng)
        kinship = action_kinship(domains.labelled.offsets)
        unseen = np.zeros((len(kinship), len(self._axes)), bool)
        if domains.relation == OTHER_PAIRS:
            unseen = self._unseen_compositions(labelled, action_only)
        self._context = Context(domains.labelled, domains.action_only, domains.detector, unseen, kinship)
        chosen: dict[str, Any] = {"action_only_clips": domains.relation}

        residuals = domains.labelled.residuals(labelled.means, labelled.actions)
        axis_of_row = self._axes[labelled.adverbs]
        axes = Question(residuals, labelled.actions, labelled.videos, axis_of_row, axis_count(self.labels))
        [self._axis_classifier], _ = fit_classifiers([axes], kinship, rng)

        self._side_classifiers = []
        if self._pairs:
            is_second = labelled.adverbs > self.labels.opposite[labelled.adverbs]
            sides = axes._replace(classes=is_second.astype(np.int64), class_count=2)
            questions = [sides.of_rows(np.isin(labelled.adverbs, pair)) for pair in self._pairs]
            self._side_classifiers, weights = fit_classifiers(questions, kinship, rng)
            for expert, its_weights in by_expert(weights).items():
                chosen[f"{expert}_weight"] = round(float(its_weights.sum()), 3)
        self._action_blend = ActionBlend.fit(labelled.followed_by(action_only), len(self.labels.actions), rng)
        return chosen

    def _unseen_compositions(self, labelled: PooledRows, action_only: PooledRows) -> Mask:
        """Return which adverbs each action has action-only rows for, and no labelled row on their axis."""
        action_count = len(self.labels.actions) + 1  # with the new action
        is_labelled = np.zeros((action_count, axis_count(self.labels)), bool)
        is_labelled[labelled.actions, self._axes[labelled.adverbs]] = True
        return ~is_labelled[:, self._axes] & occurring(action_only.actions, action_count)[:, None]

    def action_scores(self, means: Floats) -> Floats:
        """Return the log-probability of each action."""
        return self._action_blend.log_probabilities(means)

    def scores_under(self, means: Floats, actions: Codes) -> Floats:
        """Return each adverb's log-probability, with each clip measured against the clips that it is like."""
        context = self._context
        scores = np.empty((len(means), len(actions), len(self._axes)), np.float32)
        is_foreign = context.detector.detects(means)
        for rows, centring in ((~is_foreign, context.labelled), (is_foreign, context.action_only)):
            if rows.any():
                scores[rows] = self._scores(means[rows], actions, centring)
        unseen = context.unseen[actions]
        if unseen.any():
            return np.where(unseen, self._scores(means, actions, context.action_only), scores)
        return scores

    def _scores(self, means: Floats, actions: Codes, centring: Centring) -> Floats:
        kinship = self._context.kinship
        scores = np.zeros((len(means), len(actions), len(self._axes)), np.float32)
        for pair, classifier in zip(self._pairs, self._side_classifiers, strict=True):
            scores[:, :, pair] = classifier.log_probabilities(means, actions, centring, kinship)
        # Where an action was labelled with only some pairs, the axis classifier has learnt to deny it the others.
        if not self._context.unseen.any():
            scores += self._axis_classifier.log_probabilities(means, actions, centring, kinship)[:, :, self._axes]
        return scores

    def weights(self) -> Weights:
        """Return all that it has learnt."""
        weights = flattened("context", self._context) | flattened("axis", self._axis_classifier)
        weights |= flattened("action", self._action_blend)
        for number, classifier in enumerate(self._side_classifiers):
            weights |= flattened(f"side{number}", classifier)
        return weights

    def load_weights(self, weights: Weights) -> None:
        """Become the model that gave these weights."""
        self._action_blend = restored("action", ActionBlend, weights)
        self._context = restored("context", Context, weights)
        self._axis_classifier = restored("axis", Classifier, weights)
        self._side_classifiers = [restored(f"side{number}", Classifier, weights) for number in range(len(self._pairs))]


MODEL = Blend
