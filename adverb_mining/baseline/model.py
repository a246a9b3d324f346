"""Action Modifiers: a clip and an action-adverb pair meet in one space."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from adverb_mining.baseline import distances
from adverb_mining.baseline.clips import CPU, Chunk, Clips, on
from adverb_mining.baseline.pooling import Pool, attention_weights
from adverb_mining.baseline.settings import HEADS, Settings
from adverb_mining.dataset.codes import Codes
from adverb_mining.errors import InputError

WORD_LENGTH = 6.0
"""About the length of a verb's GloVe vector, which the margin and the thresholds assume."""
_ROWS_AT_ONCE = 1024


class ActionModifiers(nn.Module):
    words: Tensor
    """Each action's frozen vector."""
    projection: Tensor
    """From the word vectors' own space, kept so that other actions can follow."""
    centre: Tensor
    scale: Tensor

    def __init__(self, settings: Settings, actions: int, adverbs: int, width: int, word_width: int) -> None:
        super().__init__()
        size, share = settings.dimension, -(-width // HEADS)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            self.query = nn.Linear(size // HEADS, size // HEADS)
            self.key = nn.Linear(share, size // HEADS, bias=False)  # a bias would cancel in the softmax
            self.value = nn.Linear(share, size // HEADS)
            self.out = nn.Linear(size, size)
        self.modifiers = nn.Parameter(torch.eye(size).repeat(adverbs, 1, 1))
        self.standardise = settings.standardise
        self.register_buffer("words", torch.zeros(actions, size))
        self.register_buffer("projection", torch.eye(word_width, size))
        self.register_buffer("centre", torch.zeros(HEADS, share))
        self.register_buffer("scale", torch.ones(HEADS, share))

    def set_words(self, vectors: NDArray[np.float32]) -> None:
        """Bring the actions' vectors to the model's size and GloVe's scale. GloVe's own need neither change."""
        projection = torch.eye(*self.projection.shape)
        if vectors.shape[1] != self.words.shape[1]:
            nn.init.orthogonal_(projection, generator=torch.Generator().manual_seed(0))
        length = float((torch.from_numpy(vectors) @ projection).norm(dim=1).mean()) / WORD_LENGTH
        self.projection.copy_(projection if 0.75 <= length <= 1.25 else projection / length)
        self.words.copy_(self.project(vectors))

    def project(self, vectors: NDArray[np.float32]) -> Tensor:
        return on(self.words.device, vectors) @ self.projection

    def set_statistics(self, clips: Clips) -> None:
        """Measure each column's mean and spread over the clips' seconds."""
        sums = torch.zeros(2, *self.centre.shape, dtype=torch.float64)
        for chunk in clips.chunks():
            features = chunk.gather() if chunk.padding is None else chunk.gather() * ~chunk.padding.mT
            features = features.to(CPU, torch.float64)
            sums += torch.stack([features.sum((0, 2)), features.square().sum((0, 2))])
        mean, square = sums / clips.lengths.sum()
        spread = (square - mean**2).clamp(min=0).sqrt()
        self.centre.copy_(mean)
        # The floor keeps a column that hardly varies in training from swamping the rest when it does vary.
        self.scale.copy_(1 / spread.clamp(min=max(0.1 * float(spread.mean()), 1e-12)))

    def videos(
        self,
        clips: Clips,
        actions: Tensor,
        dropout: float = 0.0,
        chance: np.random.Generator | None = None,
        *,
        also_clean: bool = False,
        words: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Return f(x, a), and if asked the same with dropout off and no gradient, from one pass over the features."""
        queries = self._queries(self.words if words is None else words)
        pooled, mass, clean = Pool.apply(queries, actions, clips.chunks(), dropout, chance, also_clean)
        with torch.no_grad():
            clean = self.out(self._values(clean, 1.0).flatten(1)) if also_clean else clean
        return self.out(self._values(pooled, mass).flatten(1)), clean

    def videos_under_every_action(self, chunk: Chunk) -> Tensor:
        """Return f(x, a) as [actions, clips, size]. With many queries it is cheaper to project before pooling."""
        features = chunk.gather()
        weights = attention_weights(self._queries(self.words).transpose(0, 1), features, chunk)
        values = self._values(features.transpose(1, 2), 1.0).transpose(1, 2)
        return self.out((weights @ values).permute(2, 0, 1, 3).flatten(2))

    def _queries(self, words: Tensor) -> Tensor:
        queries = self.query(words.view(len(words), HEADS, -1)) / math.sqrt(self.key.out_features)
        folded = queries @ self.key.weight
        return folded * self.scale if self.standardise else folded

    def _values(self, pooled: Tensor, mass: Tensor | float) -> Tensor:
        """After dropout the weights sum to `mass`, and whatever each second has in common scales with it."""
        if self.standardise:
            pooled = (pooled - mass * self.centre) * self.scale
        return functional.linear(pooled, self.value.weight) + mass * self.value.bias

    def table(self, words: Tensor | None = None) -> Tensor:
        """Return g(a, m) as [actions, adverbs, size]."""
        flat = functional.linear(self.words if words is None else words, self.modifiers.flatten(0, 1))
        return flat.relu_().view(len(flat), len(self.modifiers), -1)

    def pairs(self, actions: Tensor, adverbs: Tensor) -> tuple[Tensor, Tensor]:
        """Return some g(a, m), and the places of these. On a CPU, a batch's few hundred cost less than the table."""
        if not actions.is_cpu or actions.numel() >= len(self.words) * len(self.modifiers):
            return distances.in_table(self.table(), actions, adverbs)
        wanted, places = torch.unique(adverbs * len(self.words) + actions, return_inverse=True)
        counts = torch.bincount(wanted // len(self.words), minlength=len(self.modifiers)).tolist()
        groups = self.words[wanted % len(self.words)].split(counts)
        return _Modify.apply(self.modifiers, groups).relu(), places

    @torch.no_grad()
    def scores(self, clips: Clips, actions: Codes, words: Tensor | None = None) -> NDArray[np.float32]:
        """Return minus the distance from each clip to its action under each adverb."""
        table, scores = self.table(words), np.empty((len(clips), len(self.modifiers)), np.float32)
        for rows in row_batches(len(clips)):
            own = on(table.device, actions[rows])
            videos, _ = self.videos(clips[rows], own, words=words)
            scores[rows] = -distances.to_adverbs(videos, table, own).cpu().numpy()
        if faulty := int((~np.isfinite(scores)).any(1).sum()):
            raise InputError(f"The scores of {faulty:,} rows are not finite. Check the features for NaN and infinity.")
        return scores


def row_batches(count: int) -> list[Codes]:
    return np.split(np.arange(count), range(_ROWS_AT_ONCE, count, _ROWS_AT_ONCE))


class _Modify(torch.autograd.Function):
    """Apply each matrix to its own group of words. Autograd would copy all the gradients once more to stack them."""

    @staticmethod
    def forward(ctx: Any, matrices: Tensor, groups: tuple[Tensor, ...]) -> Tensor:
        ctx.groups, ctx.shape = groups, matrices.shape
        return torch.cat([words @ matrix.T for words, matrix in zip(groups, matrices, strict=True)])

    @staticmethod
    def backward(ctx: Any, by_modified: Tensor) -> tuple[Tensor, None]:
        by_matrices, pieces = by_modified.new_empty(ctx.shape), by_modified.split(list(map(len, ctx.groups)))
        for by_matrix, piece, words in zip(by_matrices, pieces, ctx.groups, strict=True):
            torch.mm(piece.T, words, out=by_matrix)
        return by_matrices, None
