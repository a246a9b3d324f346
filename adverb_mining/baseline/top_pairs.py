"""The best action-adverb pairs for clips, whether their action is known, new or not given."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.model import axis_count, finite, log_odds
from adverb_mining.baseline.saved_run import SavedRun
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.metrics import Floats


class TopPairs(NamedTuple):
    """Each clip's best pairs. Every field is [clips, pairs], with the best first."""

    actions: Codes
    adverbs: Codes
    confidence: Floats
    """The confidence in the adverb against its antonym."""
    scores: Floats


def for_known_actions(run: SavedRun, clips: ClipFeatures, actions: Codes, top: int) -> TopPairs:
    """Return the run's `top` adverbs for the clips' own actions, by their lead unless the run picked by score."""
    scores = finite(run.model.scores(clips, [run.labels.actions[action] for action in actions]))
    leads = log_odds(scores, run.labels)
    # An unpaired adverb's lead can be lower still than that of a pair's losing side, which is never to be picked.
    possible_leads = np.where(run.labels.has_antonym & (leads < 0), -np.inf, leads)
    merit = scores if run.settings.pick_by == "nearest" else possible_leads
    adverbs = _highest(merit, min(top, axis_count(run.labels)))
    return TopPairs(
        actions=np.broadcast_to(actions[:, None], adverbs.shape),
        adverbs=adverbs,
        confidence=expit(np.take_along_axis(leads, adverbs, 1)),
        scores=np.take_along_axis(scores, adverbs, 1),
    )


def for_other_action(run: SavedRun, clips: ClipFeatures, new_action: str | None, top: int) -> TopPairs:
    """Return the run's `top` known pairs for each of the clips, whose action is a new one or is not given."""
    known_actions, known_adverbs = run.known_pairs
    batches = []
    for batch in run.model.batches(clips):
        ranked = run.model.ranked_pairs(batch, new_action)
        best = _highest(finite(ranked.fit)[:, known_actions, known_adverbs], top)
        actions = known_actions[best]
        adverbs = known_adverbs[best]
        places = (np.arange(len(batch))[:, None], actions, adverbs)
        confidence = expit(log_odds(ranked.scores, run.labels)[places])
        batches.append(TopPairs(actions, adverbs, confidence, ranked.scores[places]))
    return TopPairs(*[np.concatenate(pieces) for pieces in zip(*batches, strict=True)])


def describe(run: SavedRun, clips: ClipFeatures, new_action: str, top: int) -> list[str]:
    """Return the names of the run's `top` known pairs for all the clips of a new action together."""
    fit = run.model.describe(clips, new_action)[run.known_pairs]
    return [run.known_pair_names[place] for place in _highest(fit, top)]


def _highest(values: Floats, count: int) -> Codes:
    return np.argsort(-values, kind="stable")[..., :count]
