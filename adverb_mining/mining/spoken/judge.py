"""The judge of speech: a logistic model of whether a spoken pair is true. tools/speech_judge.py trains it."""

import hashlib
import json
from functools import cache

from adverb_mining import resources
from adverb_mining.mining.spoken.features import features_of
from adverb_mining.mining.syntax import Candidate, RuleLists


def doubts(candidate: Candidate, lists: RuleLists) -> bool:
    """Whether the judge finds a spoken pair too likely to be wrong."""
    threshold, weights = _model()
    # Weights are whole numbers, so that their sum does not depend on a set's order.
    return sum(weights.get(feature, 0) for feature in features_of(candidate, lists)) < threshold


def weights_digest() -> str:
    """Return the hash of the judge's weights."""
    return hashlib.sha256(resources.SPEECH_JUDGE.read_bytes()).hexdigest()


@cache
def _model() -> tuple[int, dict[str, int]]:
    model = json.loads(resources.SPEECH_JUDGE.read_bytes())
    return model["threshold"], model["weights"]
