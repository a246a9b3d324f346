"""Temporal Contrastive Learning (Singh et al., CVPR 2021), as Doughty and Snoek compare with it."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.examples import Examples
from adverb_mining.baseline.networks.chunks import ChunkReader, ClipChunk
from adverb_mining.baseline.networks.distances import distances_to_adverbs
from adverb_mining.baseline.networks.semi_supervised import SemiSupervised
from adverb_mining.baseline.networks.trainer import NamedScalars
from adverb_mining.baseline.settings import Settings

TEMPERATURE = 0.5
CONTRASTED_AT_ONCE = 128
_IGNORED_LOGIT = -1e4


class TemporalContrast(SemiSupervised):
    """Makes what it says of an action-only clip agree between two speeds."""

    @classmethod
    def views(cls, settings: Settings) -> tuple[str, ...]:
        """Return the fast view, unless the settings simulate it."""
        return () if settings.simulate_views else ("fast",)

    def action_only_losses(self, rows: Examples, table: Tensor, rng: np.random.Generator) -> NamedScalars:
        """Return the instance and group losses of action-only rows, against the table of pairs."""
        actions = self.tensor(rows.actions)

        def distances_of(chunks: list[ClipChunk]) -> Tensor:
            videos, _ = self.embed_videos(chunks, actions, rng)
            return distances_to_adverbs(videos, table, actions)

        normal = self.reader.chunks(rows.clips)
        if self.settings.simulate_views:
            fast = sped_up(self.reader, rows.clips)
        else:
            fast = self.reader.chunks(rows.views["fast"])
        instance_loss, group_loss = _speed_contrast(distances_of(normal), distances_of(fast))
        return {"instance_loss": instance_loss, "group_loss": group_loss}


def sped_up(reader: ChunkReader, clips: ClipFeatures) -> list[ClipChunk]:
    """Read every other second of each clip, which stands in for double speed."""
    return reader.chunks(replace(clips, lengths=(clips.lengths + 1) // 2), stride=2)


def _speed_contrast(normal: Tensor, fast: Tensor) -> tuple[Tensor, Tensor]:
    """Return the instance and group losses, from the distances to every adverb at normal and at fast speed."""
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


MODEL = TemporalContrast
