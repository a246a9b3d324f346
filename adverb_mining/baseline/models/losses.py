"""The paper's equations: the triplet losses, pseudo-labels and their thresholds, and TCL's contrastive losses.

Throughout, `opposite` holds the code of each adverb's antonym, and `distances` is [clips, adverbs].
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from adverb_mining.baseline.models.distances import distances_to_pairs

EmbedPairs = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""For actions and adverbs of one shape, gives vectors g(a, m) and the position of each pair among them."""
TEMPERATURE = 0.5
CONTRASTED_AT_ONCE = 128
_IGNORED_LOGIT = -1e4


def triplet_losses(
    videos: Tensor,
    embed_pairs: EmbedPairs,
    actions: Tensor,
    other_actions: Tensor,
    adverbs: Tensor,
    opposite: Tensor,
    margin: float,
) -> tuple[Tensor, Tensor]:
    """Return the action loss and the adverb loss, both shaped as `adverbs`.

    Args:
        videos: Each clip's embedding f(x, a).
        embed_pairs: Gives the embeddings g(a, m).
        actions: Each clip's action.
        other_actions: Each clip's negative action.
        adverbs: Each clip's one or more adverbs, as [clips, k].
        opposite: The code of each adverb's antonym.
        margin: How much nearer the true pair must be than a negative.
    """
    # The true pair, the pair with another action, and the pair with the antonym are measured in one call.
    triplet_actions = torch.stack([actions, other_actions, actions], 1).repeat_interleave(adverbs.shape[1], 1)
    triplet_adverbs = torch.cat([adverbs, adverbs, opposite[adverbs]], 1)
    pairs, positions = embed_pairs(triplet_actions, triplet_adverbs)
    to_own, to_other_action, to_antonym = distances_to_pairs(videos, pairs, positions).chunk(3, 1)
    action_losses = (to_own - to_other_action + margin).relu()
    adverb_losses = (to_own - to_antonym + margin).relu()
    return action_losses, adverb_losses


def confidence(distances: Tensor, opposite: Tensor) -> Tensor:
    """Return the softmax of minus each adverb's distance against minus that of its opposite."""
    return (distances[:, opposite] - distances).sigmoid()


def pick_adverbs(distances: Tensor, opposite: Tensor, count: int, pick_by: str) -> tuple[Tensor, Tensor]:
    """Return each clip's pseudo-labels, best first, and their confidence.

    Args:
        distances: From each clip to its action under every adverb.
        opposite: The code of each adverb's antonym.
        count: How many adverbs to pick for each clip.
        pick_by: "margin" ranks by the lead over the antonym, and "nearest" by the distance alone.
    """
    scores = distances[:, opposite] - distances if pick_by == "margin" else -distances
    adverbs = scores.sort(dim=1, descending=True, stable=True).indices[:, :count]
    return adverbs, confidence(distances, opposite).gather(1, adverbs)


def mean_over_passed(losses: Tensor, passed: Tensor) -> Tensor:
    """Average each of the k picks' losses over the clips where it passed its threshold, then average the k."""
    mean_of_each_rank = (losses * passed).sum(0) / passed.sum(0).clamp(min=1)
    return mean_of_each_rank.mean()


def adaptive_thresholds(summed_confidence: Tensor, picks: int, tau: float, smoothing: float) -> Tensor:
    """Return each adverb's threshold for the next epoch.

    Args:
        summed_confidence: For each adverb, the sum of its picks' confidence over the epoch.
        picks: The number of picks in the epoch.
        tau: The base threshold.
        smoothing: The exponent, lambda.
    """
    mean_picks = picks / len(summed_confidence)
    return tau * (summed_confidence / mean_picks) ** smoothing


def speed_contrast(normal: Tensor, fast: Tensor) -> tuple[Tensor, Tensor]:
    """Return TCL's instance and group losses, from the distances to every adverb at normal and at fast speed."""
    probabilities = (-torch.stack([normal, fast])).softmax(-1)  # [speeds, clips, adverbs]

    # All against all would grow with the square of the ratio.
    summed_instance_loss: Tensor = 0
    for block in probabilities.split(CONTRASTED_AT_ONCE, 1):
        every_clip = torch.ones_like(block[0, :, 0])
        summed_instance_loss = summed_instance_loss + _contrast(block, every_clip) * block.shape[1]

    # A group is the clips that share a nearest adverb.
    every_adverb = torch.arange(probabilities.shape[2], device=probabilities.device)
    membership = (probabilities.argmax(-1, keepdim=True) == every_adverb).to(probabilities)
    at_both_speeds = membership.amax(1).amin(0)
    instance_loss = summed_instance_loss / len(normal)
    group_loss = _contrast(membership.mT @ probabilities, at_both_speeds)
    return instance_loss, group_loss


def _contrast(twins: Tensor, present: Tensor) -> Tensor:
    """Return the loss of finding, by cosine, the twin of each present vector of [2, n, size] among the others."""
    unit = functional.normalize(twins, dim=-1).flatten(0, 1)
    present = present.repeat(2)
    positions = torch.arange(len(unit), device=unit.device)
    ignored = (positions == positions[:, None]) | (present == 0)
    logits = (unit @ unit.T / TEMPERATURE).masked_fill(ignored, _IGNORED_LOGIT)
    twin_positions = positions.roll(len(unit) // 2)
    losses = functional.cross_entropy(logits, twin_positions, reduction="none")
    return (losses * present).sum() / present.sum().clamp(min=1)
