"""Examples with each clip as its mean over time."""

from typing import NamedTuple, Self

import numpy as np

from adverb_mining.baseline.examples import Examples
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.metrics import Floats


class PooledRows(NamedTuple):
    """Some rows. The fields are those of `Examples`, with `means` in place of the clips."""

    means: Floats
    actions: Codes
    adverbs: Codes
    videos: Codes

    @classmethod
    def of(cls, examples: Examples) -> Self:
        """Pool the clips of some `examples`."""
        return cls(examples.clips.means(), examples.actions, examples.adverbs, examples.videos)

    def followed_by(self, other: "PooledRows") -> "PooledRows":
        """Return these rows and then the `other` ones."""
        return PooledRows._make(map(np.concatenate, zip(self, other, strict=True)))
