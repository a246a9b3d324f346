"""Euclidean distances from videos to chosen pairs, without a copy of a pair's vector for each video that uses it."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

_CPU_VALUES = 1 << 18
_MIN_DISTANCE = 1e-12


def distances_to_pairs(videos: Tensor, pairs: Tensor, positions: Tensor) -> Tensor:
    """Return, as element [i, j], the distance from `videos[i]` to `pairs[positions[i, j]]`."""
    return _PairDistances.apply(videos, pairs, positions)


def distances_to_adverbs(videos: Tensor, table: Tensor, actions: Tensor) -> Tensor:
    """Return the distance from each video to its own action under every adverb of the table."""
    every_adverb = torch.arange(table.shape[1], device=table.device)
    pairs, positions = pairs_in_table(table, actions[:, None], every_adverb)
    return distances_to_pairs(videos, pairs, positions)


def pairs_in_table(table: Tensor, actions: Tensor, adverbs: Tensor) -> tuple[Tensor, Tensor]:
    """Return the pairs of a table of [actions, adverbs, size], and where these actions and adverbs are among them."""
    return table.flatten(0, 1), actions * table.shape[1] + adverbs


class _PairDistances(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, videos: Tensor, pairs: Tensor, positions: Tensor) -> Tensor:
        blocks = [differences.norm(dim=2) for _, differences in _differences(videos, pairs, positions)]
        distances = torch.cat(blocks)
        ctx.save_for_backward(videos, pairs, positions, distances)
        return distances

    @staticmethod
    def backward(ctx: Any, grad_distances: Tensor) -> tuple[Tensor, Tensor, None]:
        videos, pairs, positions, distances = ctx.saved_tensors
        scale = (grad_distances / distances.clamp(min=_MIN_DISTANCE))[..., None]
        grad_videos = torch.empty_like(videos)
        grad_pairs = torch.zeros_like(pairs)
        for rows, differences in _differences(videos, pairs, positions):
            grad_differences = differences.mul_(scale[rows])
            grad_videos[rows] = -grad_differences.sum(1)
            # On a CPU this sums in a fixed order, which resuming to the same result needs.
            grad_pairs.index_add_(0, positions[rows].flatten(), grad_differences.flatten(0, 1))
        return grad_videos, grad_pairs, None


def _differences(videos: Tensor, pairs: Tensor, positions: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Yield some rows, and each of their pairs minus their video. On a CPU they are few enough to stay in cache."""
    step = len(videos)
    if videos.is_cpu:
        values_per_video = positions.shape[1] * pairs.shape[1]
        step = max(1, _CPU_VALUES // values_per_video)
    for start in range(0, len(videos), step):
        rows = slice(start, start + step)
        yield rows, torch.nn.functional.embedding(positions[rows], pairs).sub_(videos[rows, None])
