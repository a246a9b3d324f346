"""The attention of Action Modifiers, which later papers took over: each head reads its own quarter of the features."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.examples import TrainingSet
from adverb_mining.baseline.model import ModelSpec
from adverb_mining.baseline.networks.chunks import ClipChunk
from adverb_mining.baseline.networks.network import HEADS, Network
from adverb_mining.baseline.networks.pooling import AttentionPooling, attention_weights

_MIN_SHARE_OF_MEAN_STD = 0.1
_MIN_STD = 1e-12


class SplitAttentionNetwork(Network):
    """A network that embeds a clip x as f(x, a), with its action's vector as the query. Its heads share layers."""

    centre: Tensor
    """Each feature's mean, if features are standardised."""
    scale: Tensor
    """One over each feature's standard deviation, if features are standardised."""

    def __init__(self, spec: ModelSpec) -> None:
        size = spec.settings.dimension
        super().__init__(spec, word_size=size, shares=HEADS)
        head_size = size // HEADS
        head_width = self.reader.share_width
        with self.seeded():
            self.query = nn.Linear(head_size, head_size)
            self.key = nn.Linear(head_width, head_size, bias=False)  # a bias would cancel in the softmax
            self.value = nn.Linear(head_width, head_size)
            self.out = nn.Linear(size, size)
            self.add_layers()
        self.register_buffer("centre", torch.zeros(HEADS, head_width))
        self.register_buffer("scale", torch.ones(HEADS, head_width))

    def add_layers(self) -> None:
        """Add the layers that follow the attention."""

    def start(self, examples: TrainingSet) -> None:
        """Read the actions' vectors, and measure the labelled examples if features are standardised."""
        super().start(examples)
        if self.settings.standardise:
            self.set_statistics(examples.train.clips)

    def set_statistics(self, clips: ClipFeatures) -> None:
        """Measure each feature's mean and standard deviation over the clips' seconds."""
        sums = torch.zeros(2, *self.centre.shape, dtype=torch.float64)
        for chunk in self.reader.chunks(clips):
            features = chunk.gather()
            if chunk.padding is not None:
                features = features.masked_fill(chunk.padding.mT, 0)
            features = features.cpu().double()
            sums += torch.stack([features.sum((0, 2)), features.square().sum((0, 2))])
        mean, mean_square = sums / clips.lengths.sum()
        std = (mean_square - mean**2).clamp(min=0).sqrt()
        # The floor keeps a column that hardly varies in training from swamping the rest when it does vary.
        floor = max(_MIN_SHARE_OF_MEAN_STD * float(std.mean()), _MIN_STD)
        self.centre.copy_(mean.float())
        self.scale.copy_((1 / std.clamp(min=floor)).float())

    def embed_videos(
        self,
        chunks: list[ClipChunk],
        actions: Tensor,
        rng: np.random.Generator | None = None,
        *,
        also_clean: bool = False,
        words: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Return f(x, a), and on request the same with no dropout and no gradient, from one pass over the features.

        Args:
            chunks: The clips, x.
            actions: Each clip's action, a.
            rng: Draws the dropout on the attention weights. With None there is none.
            also_clean: Whether the second result is wanted. If not, it is empty.
            words: The actions' vectors, in place of the model's own.
        """
        dropout = self.settings.dropout
        queries = self._queries(self.words if words is None else words)[:, :, None]
        pooled, weight_sums, clean = AttentionPooling.apply(queries, actions, chunks, dropout, rng, also_clean)
        if also_clean:
            with torch.no_grad():
                clean = self.out(self._values(clean.squeeze(2), 1.0).flatten(1))
        return self.out(self._values(pooled.squeeze(2), weight_sums.squeeze(2)).flatten(1)), clean

    def embed_under_every_action(self, chunk: ClipChunk) -> Tensor:
        """Return f(x, a) for a chunk's clips and every action, as [actions, clips, size]."""
        features = chunk.gather()
        weights = attention_weights(self._queries(self.words).transpose(0, 1), features, chunk)
        # With many queries it is cheaper to project before pooling.
        values = self._values(features.transpose(1, 2), 1.0).transpose(1, 2)
        return self.out((weights @ values).permute(2, 0, 1, 3).flatten(2))

    def _queries(self, words: Tensor) -> Tensor:
        """Return each word's query, with the key projection folded in."""
        queries = self.query(words.view(len(words), HEADS, -1)) / math.sqrt(self.key.out_features)
        folded = queries @ self.key.weight
        return folded * self.scale if self.settings.standardise else folded

    def _values(self, pooled: Tensor, weight_sums: Tensor | float) -> Tensor:
        """Apply the value projection to pooled features."""
        # After dropout the weights no longer sum to 1, and whatever each second has in common scales with their sum.
        if self.settings.standardise:
            pooled = (pooled - weight_sums * self.centre) * self.scale
        return functional.linear(pooled, self.value.weight) + weight_sums * self.value.bias
