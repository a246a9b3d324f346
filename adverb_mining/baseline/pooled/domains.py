"""Use action-only clips only where they can help: to measure what is usual for an action.

Clips that are like the labelled ones just make each action's mean surer. Clips that are unlike them, from another
camera or in other manners, get a centring of their own, and never touch that of the labelled clips.
"""

from typing import NamedTuple

import numpy as np

from adverb_mining.baseline.action_classifier import ActionClassifier
from adverb_mining.baseline.pooled.centring import Centring, sums_by_code
from adverb_mining.baseline.pooled.folds import held_out_folds
from adverb_mining.baseline.pooled.rows import PooledRows
from adverb_mining.dataset.codes import Codes, Mask
from adverb_mining.dataset.scoring.metrics import Floats

NONE = "none"
ALIKE = "like the labelled clips"
OTHER_PAIRS = "of other pairs"
OTHER_DOMAIN = "of another domain"

# Two samples of one population have an F ratio of about 1. These leave room for clips that share a video.
_MAX_RATIO_BY_ACTION = 2.5
_MAX_RATIO_OVERALL = 10
_OUTLYING_DEVIATIONS = 3.5
_MIN_SPREAD_LEFT = 0.25
_MIN_CLIPS = 20


class DomainDetector(NamedTuple):
    """Tells the clips that look like the action-only ones, and like hardly any labelled one."""

    direction: Floats
    threshold: Floats

    def detects(self, means: Floats) -> Mask:
        """Return whether each of the clips with these `means` is of the other domain."""
        return means @ self.direction > self.threshold


class Domains(NamedTuple):
    """The centring of the labelled clips and that of the action-only clips, and how the two relate."""

    labelled: Centring
    action_only: Centring
    detector: DomainDetector
    relation: str


def find_domains(labelled: PooledRows, action_only: PooledRows, action_count: int, rng: np.random.Generator) -> Domains:
    """Compare the `labelled` rows with the `action_only` ones, which have `action_count` actions between them."""
    own = Centring.fit(labelled.means, labelled.actions, action_count)
    never = DomainDetector(np.zeros_like(own.centre), np.ones(1))
    if len(action_only.actions) < _MIN_CLIPS:
        return Domains(own, own, never, NONE)
    both = labelled.followed_by(action_only)
    if _are_alike(labelled, action_only, own):
        pooled = Centring.fit(both.means, both.actions, action_count)
        return Domains(pooled, pooled, never, ALIKE)
    detector = _fit_detector(both, rng)
    is_mostly_detected = detector.detects(action_only.means).mean() > 0.5
    relation = OTHER_DOMAIN if is_mostly_detected else OTHER_PAIRS
    return Domains(own, own.adapted(action_only.means, action_only.actions), detector, relation)


def _are_alike(labelled: PooledRows, action_only: PooledRows, centring: Centring) -> bool:
    """Whether the means of the two differ by little more than chance, in each action and over all actions."""
    count = len(centring.offsets)
    sums, rows = sums_by_code(centring.standardised(labelled.means), labelled.actions, count)
    other_sums, other_rows = sums_by_code(centring.standardised(action_only.means), action_only.actions, count)
    shared = (rows > 0) & (other_rows > 0)
    if not shared.any():
        return False
    differences = sums[shared] / rows[shared, None] - other_sums[shared] / other_rows[shared, None]
    # The fewer rows an action has, the more of their spread went into its mean.
    spread_left = max(1 - np.count_nonzero(rows) / rows.sum(), _MIN_SPREAD_LEFT)
    precisions = spread_left / (1 / rows[shared] + 1 / other_rows[shared])
    by_action = precisions @ differences**2 / len(precisions)
    overall = (precisions @ differences) ** 2 / precisions.sum()
    return bool(np.median(by_action) < _MAX_RATIO_BY_ACTION and np.median(overall) < _MAX_RATIO_OVERALL)


def _fit_detector(rows: PooledRows, rng: np.random.Generator) -> DomainDetector:
    """Fit a discriminant, and set its threshold far above the labelled videos that it was not fitted to."""
    domains = (rows.adverbs < 0).astype(np.int64)
    leanings: list[float] = []
    for held_out in held_out_folds(rows.videos, rng):
        if not held_out.all():
            direction, intercept = _discriminant(rows.means[~held_out], domains[~held_out])
            leanings.extend(rows.means[held_out & (domains == 0)] @ direction + intercept)
    threshold = 0.0
    if leanings:
        threshold = max(threshold, float(np.mean(leanings) + _OUTLYING_DEVIATIONS * np.std(leanings)))
    direction, intercept = _discriminant(rows.means, domains)
    return DomainDetector(direction, np.array([threshold - intercept]))


def _discriminant(means: Floats, domains: Codes) -> tuple[Floats, float]:
    """Return the slopes and the intercept of the log-odds that a clip is action-only."""
    fitted = ActionClassifier.fit(means, domains, 2)
    direction = fitted.slopes[:, 1] - fitted.slopes[:, 0]
    return direction, fitted.intercepts[1] - fitted.intercepts[0] - fitted.centre @ direction
