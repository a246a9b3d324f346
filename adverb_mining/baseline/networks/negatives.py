"""The wrong actions and adverbs that a triplet loss pushes a clip away from."""

import numpy as np

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.labels import Labels


def other_actions(actions: Codes, labels: Labels, rng: np.random.Generator) -> Codes:
    """Return a random different action for each of the actions."""
    return _others(actions, len(labels.actions), rng)


def opposed_adverbs(labels: Labels, rng: np.random.Generator) -> Codes:
    """Return the code of each adverb's antonym, or of a random other adverb for one that is unpaired."""
    opposed = labels.opposite.copy()
    unpaired = np.flatnonzero(~labels.has_antonym)
    opposed[unpaired] = _others(unpaired, len(labels.adverbs), rng)
    return opposed


def _others(own: Codes, count: int, rng: np.random.Generator) -> Codes:
    offsets = rng.integers(1, max(count, 2), len(own))
    return (own + offsets) % count
