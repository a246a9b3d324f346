"""Attention over time, on raw features.

The key projection is folded into the query and the value projection comes after the pooling, so no matrix is applied
to each second. The backward pass gathers the features again, so a step never holds more than one chunk of them.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline.networks.chunks import ClipChunk, to_device


def attention_weights(queries: Tensor, features: Tensor, chunk: ClipChunk) -> Tensor:
    """Return the queries' attention to a chunk's features, as [clips, shares, queries, time]."""
    scores = queries @ features.mT
    if chunk.padding is not None:
        scores.masked_fill_(chunk.padding, -torch.inf)
    return scores.softmax(-1)


def dropped_out(values: Tensor, share: float, rng: np.random.Generator | None) -> Tensor:
    """Return the values with a random share of them dropped, or as they are with no `rng`."""
    if rng is None or not share:
        return values
    kept = to_device(rng.random(values.shape) >= share, values.device)
    return values * kept / (1 - share)


class AttentionPooling(torch.autograd.Function):
    """Pools each clip's seconds, with its action's query."""

    @staticmethod
    def forward(
        ctx: Any,
        queries: Tensor,
        actions: Tensor,
        chunks: list[ClipChunk],
        dropout: float,
        rng: np.random.Generator | None,
        also_clean: bool,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the pooled features, the sum of the weights after dropout, and the features pooled without dropout.

        Args:
            ctx: Autograd's context.
            queries: Each action's query, as [actions, shares, heads that read each share, share's width].
            actions: Each clip's action.
            chunks: The clips.
            dropout: The share of the attention weights to drop.
            rng: Draws the dropout. With None there is none.
            also_clean: Whether to pool without dropout too. If not, the third result is empty.
        """
        pooled = queries.new_empty(len(actions), *queries.shape[1:])
        clean = torch.empty_like(pooled) if also_clean else pooled.new_empty(0)
        weight_sums = queries.new_empty(*pooled.shape[:3], 1)
        ctx.steps = []
        ctx.queries_shape = queries.shape
        for chunk in chunks:
            features = chunk.gather()
            chunk_actions = actions[chunk.positions]
            weights = attention_weights(queries.index_select(0, chunk_actions), features, chunk)
            dropped = dropped_out(weights, dropout, rng)
            if also_clean:
                sums, clean_sums = (torch.cat([dropped, weights], 2) @ features).chunk(2, 2)
                clean.index_copy_(0, chunk.positions, clean_sums)
            else:
                sums = dropped @ features
            pooled.index_copy_(0, chunk.positions, sums)
            weight_sums.index_copy_(0, chunk.positions, dropped.sum(-1, keepdim=True))
            ctx.steps.append((chunk, chunk_actions, weights, dropped))
        ctx.mark_non_differentiable(clean)
        ctx.set_materialize_grads(False)
        return pooled, weight_sums, clean

    @staticmethod
    def backward(ctx: Any, grad_pooled: Tensor, grad_weight_sums: Tensor | None, _: None) -> tuple[Tensor | None, ...]:
        """Return the gradient of the queries, from those of the pooled features and of the weights' sums."""
        grad_queries = grad_pooled.new_zeros(ctx.queries_shape)
        for chunk, chunk_actions, weights, dropped in ctx.steps:
            features = chunk.gather()
            through_pooled = grad_pooled.index_select(0, chunk.positions) @ features.mT
            if grad_weight_sums is not None:
                through_pooled += grad_weight_sums.index_select(0, chunk.positions)
            weighted = through_pooled * dropped
            grad_scores = weighted - weights * weighted.sum(-1, keepdim=True)  # through the softmax
            grad_queries.index_add_(0, chunk_actions, grad_scores @ features)
        return grad_queries, None, None, None, None, None
