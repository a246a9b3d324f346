"""Action Modifiers, which embeds a clip as f(x, a) and an action-adverb pair as g(a, m), in one space."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from adverb_mining.baseline.clip_features import CPU, ClipChunk, ClipFeatures, to_device
from adverb_mining.baseline.models.distances import distances_to_adverbs, pairs_in_table
from adverb_mining.baseline.models.pooling import AttentionPooling, attention_weights
from adverb_mining.baseline.settings import HEADS, Settings
from adverb_mining.dataset.codes import Codes
from adverb_mining.errors import InputError

WORD_LENGTH = 6.0
"""About the length of a verb's GloVe vector, which the margin and the thresholds assume."""
_LENGTH_TOLERANCE = 0.25
_MIN_SHARE_OF_MEAN_STD = 0.1
_MIN_STD = 1e-12
_ROWS_AT_ONCE = 1024


class ActionModifiers(nn.Module):
    """The paper's model: attention over a clip's seconds, and a matrix for each adverb that modifies an action.

    Args:
        settings: The run's settings.
        actions: The number of actions.
        adverbs: The number of adverbs.
        width: The number of features in each second.
        word_width: The size of the word vectors.
    """

    words: Tensor
    """Each action's frozen vector."""
    projection: Tensor
    """The map from the word vectors' own space, kept so that other actions can follow."""
    centre: Tensor
    """Each feature's mean, if features are standardised."""
    scale: Tensor
    """One over each feature's standard deviation, if features are standardised."""

    def __init__(self, settings: Settings, actions: int, adverbs: int, width: int, word_width: int) -> None:
        super().__init__()
        size = settings.dimension
        head_size = size // HEADS
        head_width = math.ceil(width / HEADS)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            self.query = nn.Linear(head_size, head_size)
            self.key = nn.Linear(head_width, head_size, bias=False)  # a bias would cancel in the softmax
            self.value = nn.Linear(head_width, head_size)
            self.out = nn.Linear(size, size)
        self.modifiers = nn.Parameter(torch.eye(size).repeat(adverbs, 1, 1))
        self.standardise = settings.standardise
        self.register_buffer("words", torch.zeros(actions, size))
        self.register_buffer("projection", torch.eye(word_width, size))
        self.register_buffer("centre", torch.zeros(HEADS, head_width))
        self.register_buffer("scale", torch.ones(HEADS, head_width))

    def set_words(self, vectors: NDArray[np.float32]) -> None:
        """Bring the actions' vectors to the model's size and GloVe's scale. GloVe's own need neither change."""
        projection = torch.eye(*self.projection.shape)
        if vectors.shape[1] != self.words.shape[1]:
            nn.init.orthogonal_(projection, generator=torch.Generator().manual_seed(0))
        mean_length = float((torch.from_numpy(vectors) @ projection).norm(dim=1).mean())
        relative_length = mean_length / WORD_LENGTH
        if abs(relative_length - 1) > _LENGTH_TOLERANCE:
            projection = projection / relative_length
        self.projection.copy_(projection)
        self.words.copy_(self.project(vectors))

    def project(self, vectors: NDArray[np.float32]) -> Tensor:
        """Return word vectors in the model's own space."""
        return to_device(vectors, self.words.device) @ self.projection

    def set_statistics(self, clips: ClipFeatures) -> None:
        """Measure each feature's mean and standard deviation over the clips' seconds."""
        sums = torch.zeros(2, *self.centre.shape, dtype=torch.float64)
        for chunk in clips.chunks():
            features = chunk.gather()
            if chunk.padding is not None:
                features = features.masked_fill(chunk.padding.mT, 0)
            features = features.to(CPU, torch.float64)
            sums += torch.stack([features.sum((0, 2)), features.square().sum((0, 2))])
        mean, mean_square = sums / clips.lengths.sum()
        std = (mean_square - mean**2).clamp(min=0).sqrt()
        # The floor keeps a column that hardly varies in training from swamping the rest when it does vary.
        floor = max(_MIN_SHARE_OF_MEAN_STD * float(std.mean()), _MIN_STD)
        self.centre.copy_(mean)
        self.scale.copy_(1 / std.clamp(min=floor))

    def embed_videos(
        self,
        clips: ClipFeatures,
        actions: Tensor,
        dropout: float = 0.0,
        rng: np.random.Generator | None = None,
        *,
        also_clean: bool = False,
        words: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Return f(x, a), and on request the same with no dropout and no gradient, from one pass over the features.

        Args:
            clips: The clips, x.
            actions: Each clip's action, a.
            dropout: The share of the attention weights to drop.
            rng: Draws the dropout.
            also_clean: Whether the second result is wanted. If not, it is empty.
            words: The actions' vectors, in place of the model's own.
        """
        queries = self._queries(self.words if words is None else words)
        pooled, weight_sums, clean = AttentionPooling.apply(queries, actions, clips.chunks(), dropout, rng, also_clean)
        if also_clean:
            with torch.no_grad():
                clean = self.out(self._values(clean, 1.0).flatten(1))
        return self.out(self._values(pooled, weight_sums).flatten(1)), clean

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
        return folded * self.scale if self.standardise else folded

    def _values(self, pooled: Tensor, weight_sums: Tensor | float) -> Tensor:
        """Apply the value projection to pooled features."""
        # After dropout the weights no longer sum to 1, and whatever each second has in common scales with their sum.
        if self.standardise:
            pooled = (pooled - weight_sums * self.centre) * self.scale
        return functional.linear(pooled, self.value.weight) + weight_sums * self.value.bias

    def pair_table(self, words: Tensor | None = None) -> Tensor:
        """Return g(a, m) as [actions, adverbs, size], for the model's own actions or for these words."""
        flat = functional.linear(self.words if words is None else words, self.modifiers.flatten(0, 1))
        return flat.relu_().view(len(flat), len(self.modifiers), -1)

    def embed_pairs(self, actions: Tensor, adverbs: Tensor) -> tuple[Tensor, Tensor]:
        """Return some g(a, m), and where these actions and adverbs are among them."""
        action_count = len(self.words)
        adverb_count = len(self.modifiers)
        if not actions.is_cpu or actions.numel() >= action_count * adverb_count:
            return pairs_in_table(self.pair_table(), actions, adverbs)
        # On a CPU, a batch's few hundred pairs cost less than the whole table.
        wanted, positions = torch.unique(adverbs * action_count + actions, return_inverse=True)
        pairs_per_adverb = torch.bincount(wanted // action_count, minlength=adverb_count).tolist()
        groups = self.words[wanted % action_count].split(pairs_per_adverb)
        return _ApplyModifiers.apply(self.modifiers, groups).relu(), positions

    @torch.no_grad()
    def scores(self, clips: ClipFeatures, actions: Codes, words: Tensor | None = None) -> NDArray[np.float32]:
        """Return minus the distance from each clip to its action under each adverb, as [clips, adverbs].

        Args:
            clips: The clips to score.
            actions: Each clip's action.
            words: The actions' vectors, in place of the model's own.
        """
        table = self.pair_table(words)
        scores = np.empty((len(clips), len(self.modifiers)), np.float32)
        for rows in row_batches(len(clips)):
            batch_actions = to_device(actions[rows], table.device)
            videos, _ = self.embed_videos(clips[rows], batch_actions, words=words)
            scores[rows] = -distances_to_adverbs(videos, table, batch_actions).cpu().numpy()
        faulty = np.count_nonzero(~np.isfinite(scores).all(1))
        if faulty:
            raise InputError(f"The scores of {faulty:,} rows are not finite. Check the features for NaN and infinity.")
        return scores


def row_batches(count: int) -> list[Codes]:
    """Divide the numbers below `count` into batches that are small enough to score at once."""
    return np.split(np.arange(count), range(_ROWS_AT_ONCE, count, _ROWS_AT_ONCE))


class _ApplyModifiers(torch.autograd.Function):
    """Applies each matrix to its own group of words. Autograd would copy all the gradients once more to stack them."""

    @staticmethod
    def forward(ctx: Any, matrices: Tensor, groups: tuple[Tensor, ...]) -> Tensor:
        ctx.groups = groups
        ctx.matrices_shape = matrices.shape
        return torch.cat([words @ matrix.T for words, matrix in zip(groups, matrices, strict=True)])

    @staticmethod
    def backward(ctx: Any, grad_modified: Tensor) -> tuple[Tensor, None]:
        grad_matrices = grad_modified.new_empty(ctx.matrices_shape)
        grad_groups = grad_modified.split([len(words) for words in ctx.groups])
        for grad_matrix, grad_group, words in zip(grad_matrices, grad_groups, ctx.groups, strict=True):
            torch.mm(grad_group.T, words, out=grad_matrix)
        return grad_matrices, None
