"""What a run says of clips: adverbs for an action that it knows, and its nearest pairs for any other."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline import losses
from adverb_mining.baseline.clips import Clips, on
from adverb_mining.baseline.concepts import pair_scores
from adverb_mining.baseline.model import row_batches
from adverb_mining.baseline.runs import Run
from adverb_mining.dataset.codes import Codes


class Guesses(NamedTuple):
    """Each is [rows, guesses], best first."""

    actions: Codes
    adverbs: Codes
    confidence: np.ndarray
    """Of the adverb against its antonym."""
    distance: np.ndarray


def likely_adverbs(run: Run, clips: Clips, actions: Codes, top: int) -> Guesses:
    """Rank the adverbs as training picks its pseudo-labels."""
    apart, opposite = -torch.from_numpy(run.model.scores(clips, actions)), torch.from_numpy(run.labels.opposite)
    adverbs, confidence = losses.pick(apart, opposite, min(top, len(opposite) // 2), run.settings.pick_by)
    own = np.broadcast_to(actions[:, None], adverbs.shape)
    return Guesses(own, adverbs.numpy(), confidence.numpy(), apart.gather(1, adverbs).numpy())


def nearest_pairs(run: Run, clips: Clips, word: Tensor, top: int) -> tuple[Guesses, Guesses]:
    """Look at the clips with a new action's vector as the query. Return each one's nearest pairs, and their mean's."""
    table, batches = run.model.table(), []
    for rows in row_batches(len(clips)):
        query = on(word.device, np.zeros(len(rows), np.int64))
        batches.append(run.model.videos(clips[rows], query, words=word[None])[0])
    videos = torch.cat(batches)
    found = []
    for batch in (*batches, videos.mean(0, keepdim=True)):
        apart = torch.cdist(batch, table.flatten(0, 1)).view(len(batch), *table.shape[:2]).cpu()
        found.append(_best_pairs(run, -apart[:, *run.pairs], apart, top))
    return _joined(found[:-1], np.arange(len(clips))), found[-1]


def likely_pairs(run: Run, clips: Clips, top: int) -> Guesses:
    """With no action given, rank the pairs as search does."""
    places, found = [], []
    for rows, _, merit, apart in pair_scores(run, clips):
        places.append(rows)
        found.append(_best_pairs(run, merit, apart, top))
    return _joined(found, np.concatenate(places))


def _best_pairs(run: Run, merit: Tensor, apart: Tensor, top: int) -> Guesses:
    best = merit.topk(min(top, merit.shape[1])).indices.numpy()
    actions, adverbs = (column[best] for column in run.pairs)
    rows = np.arange(len(best))[:, None]
    own, other = (apart[rows, actions, one] for one in (adverbs, run.labels.opposite[adverbs]))
    return Guesses(actions, adverbs, (other - own).sigmoid().numpy(), own.numpy())


def _joined(batches: list[Guesses], places: Codes) -> Guesses:
    return Guesses(*(np.concatenate(column)[np.argsort(places)] for column in zip(*batches, strict=True)))
