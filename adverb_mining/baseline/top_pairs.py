"""The best action-adverb pairs for clips, whether their action is known, new or not given."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline.clip_features import ClipFeatures, to_device
from adverb_mining.baseline.concepts import score_chunks
from adverb_mining.baseline.models.action_modifiers import row_batches
from adverb_mining.baseline.models.losses import pick_adverbs
from adverb_mining.baseline.saved_run import SavedRun
from adverb_mining.dataset.codes import Codes


class TopPairs(NamedTuple):
    """Each clip's best pairs. Every field is [clips, pairs], with the best first."""

    actions: Codes
    adverbs: Codes
    confidence: np.ndarray
    """The confidence in the adverb against its antonym."""
    distance: np.ndarray


def for_known_actions(run: SavedRun, clips: ClipFeatures, actions: Codes, top: int) -> TopPairs:
    """Return the run's `top` adverbs for the clips' own actions, ranked as training picks its pseudo-labels."""
    distances = -torch.from_numpy(run.model.scores(clips, actions))
    opposite = torch.from_numpy(run.labels.opposite)
    count = min(top, len(opposite) // 2)
    adverbs, confidence = pick_adverbs(distances, opposite, count, run.settings.pick_by)
    return TopPairs(
        actions=np.broadcast_to(actions[:, None], adverbs.shape),
        adverbs=adverbs.numpy(),
        confidence=confidence.numpy(),
        distance=distances.gather(1, adverbs).numpy(),
    )


def for_new_action(run: SavedRun, clips: ClipFeatures, word: Tensor, top: int) -> tuple[TopPairs, TopPairs]:
    """Return the known pairs nearest to each clip, and those nearest to the clips' mean.

    Args:
        run: The run.
        clips: Clips of one action that the run does not know.
        word: That action's vector, which is the query of the attention.
        top: How many pairs to return.
    """
    table = run.model.pair_table()
    actions, adverbs = run.known_pairs

    def nearest(videos: Tensor) -> TopPairs:
        distances = torch.cdist(videos, table.flatten(0, 1)).view(len(videos), *table.shape[:2]).cpu()
        return _best_pairs(run, -distances[:, actions, adverbs], distances, top)

    batches = []
    for rows in row_batches(len(clips)):
        only_word = to_device(np.zeros(len(rows), np.int64), word.device)
        videos, _ = run.model.embed_videos(clips[rows], only_word, words=word[None])
        batches.append(videos)
    of_each_clip = _in_order([nearest(videos) for videos in batches], np.arange(len(clips)))
    of_the_mean = nearest(torch.cat(batches).mean(0, keepdim=True))
    return of_each_clip, of_the_mean


def for_no_action(run: SavedRun, clips: ClipFeatures, top: int) -> TopPairs:
    """Return the run's `top` likeliest known pairs for each of the clips, ranked as search ranks them."""
    positions = []
    batches = []
    for chunk in score_chunks(run, clips):
        positions.append(chunk.positions)
        batches.append(_best_pairs(run, chunk.pairs, chunk.distances, top))
    return _in_order(batches, np.concatenate(positions))


def _best_pairs(run: SavedRun, pair_scores: Tensor, distances: Tensor, top: int) -> TopPairs:
    """Return the known pairs with the highest scores. `distances` is [clips, actions, adverbs]."""
    best = pair_scores.topk(min(top, pair_scores.shape[1])).indices.numpy()
    known_actions, known_adverbs = run.known_pairs
    actions = known_actions[best]
    adverbs = known_adverbs[best]
    clips = np.arange(len(best))[:, None]
    to_adverb = distances[clips, actions, adverbs]
    to_antonym = distances[clips, actions, run.labels.opposite[adverbs]]
    return TopPairs(actions, adverbs, (to_antonym - to_adverb).sigmoid().numpy(), to_adverb.numpy())


def _in_order(batches: list[TopPairs], positions: Codes) -> TopPairs:
    """Join the batches, and put each clip at its position."""
    order = np.argsort(positions)
    fields = [np.concatenate(pieces)[order] for pieces in zip(*batches, strict=True)]
    return TopPairs(*fields)
