"""The wrong actions and adverbs that a triplet loss pushes a clip away from."""

import numpy as np

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.labels import Labels


def other_actions(actions: Codes, labels: Labels, rng: np.random.Generator) -> Codes:
    """Return a random different action for each of the actions."""
    return _others(actions, len(labels.actions), rng)


def opposed_adverbs(labels: Labels, rng: np.random.Generator) -> Codes:
    """Return the code of each adverb's antonym, or of a random other adverb for one that is unpaired.

    An unpaired adverb also takes its share of turns as the others' negative, or no clip would ever count against it.
    """
    opposed = labels.opposite.copy()
    unpaired = np.flatnonzero(~labels.has_antonym)
    opposed[unpaired] = _others(unpaired, len(labels.adverbs), rng)
    if len(unpaired):
        drawn = rng.integers(len(opposed), size=len(opposed))
        takes_turn = labels.has_antonym & ~labels.has_antonym[drawn]
        opposed[takes_turn] = drawn[takes_turn]
    return opposed


def _others(own: Codes, count: int, rng: np.random.Generator) -> Codes:
    offsets = rng.integers(1, max(count, 2), len(own))
    return (own + offsets) % count
