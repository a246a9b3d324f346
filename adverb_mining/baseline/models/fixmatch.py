"""FixMatch (Sohn et al., NeurIPS 2020), as Doughty and Snoek compare with it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.examples import Examples
from adverb_mining.baseline.models.pseudo_adverbs import PseudoAdverbs
from adverb_mining.baseline.networks.chunks import ChunkReader, ClipChunk
from adverb_mining.baseline.settings import Settings

_STRONG_DROPOUT = 0.2


class FixMatch(PseudoAdverbs):
    """Trains a clip's strong view on the likeliest adverb of its weak view, if that passes a fixed threshold."""

    defaults: ClassVar[Mapping[str, Any]] = {**PseudoAdverbs.defaults, "picks": 1, "threshold": "fixed"}

    @classmethod
    def views(cls, settings: Settings) -> tuple[str, ...]:
        """Return the two augmented views, unless the settings simulate them."""
        return () if settings.simulate_views else ("weak", "strong")

    def embed_action_only(self, rows: Examples, actions: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Return the embeddings of the rows' strong and weak views, under their actions."""
        if self.settings.simulate_views:
            weak = self.reader.chunks(rows.clips)
            strong = degraded(self.reader, rows.clips, rng)
        else:
            weak = self.reader.chunks(rows.views["weak"])
            strong = self.reader.chunks(rows.views["strong"])
        with torch.no_grad():
            clean, _ = self.embed_videos(weak, actions)
        videos, _ = self.embed_videos(strong, actions, rng)
        return videos, clean


def degraded(reader: ChunkReader, clips: ClipFeatures, rng: np.random.Generator) -> list[ClipChunk]:
    """Read a random half of each clip with some columns dropped, which stands in for a strong augmentation."""
    lengths = (clips.lengths + 1) // 2
    kept = rng.random((len(clips), reader.shares, 1, reader.share_width), np.float32) >= _STRONG_DROPOUT
    starts = clips.starts + rng.integers(clips.lengths - lengths + 1)
    halves = replace(clips, starts=starts, lengths=lengths)
    return reader.chunks(halves, column_scale=kept / np.float32(1 - _STRONG_DROPOUT))


MODEL = FixMatch
