"""Hand clips' vectors to PyTorch, a few clips at a time."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.dataset.codes import Codes
from adverb_mining.errors import InputError

# On a CPU a chunk should stay in the cache while it is used. A GPU wants few, large launches.
_CPU_VALUES = 1 << 20
_GPU_VALUES = 1 << 27


@dataclass(frozen=True)
class ClipChunk:
    """A few clips of one store and of like length, which are read together."""

    positions: Tensor
    """Each clip's position in the batch."""
    vectors: Tensor
    """All of the store's vectors."""
    seconds: Tensor
    """Rows of `vectors`, as [clips, time]. Padding repeats a clip's last row."""
    padding: Tensor | None
    """Which seconds are padding, as [clips, 1, 1, time]."""
    shares: int
    """The number of equal shares that the columns are divided into."""
    column_scale: Tensor | None

    def gather(self) -> Tensor:
        """Return the features as [clips, shares, time, share's width]."""
        clips, time = self.seconds.shape
        width = self.vectors.shape[1]
        if width % self.shares:
            rows = self.vectors.index_select(0, self.seconds.flatten())
            rows = torch.nn.functional.pad(rows, (0, -width % self.shares))
            features = rows.view(clips, time, self.shares, -1).transpose(1, 2).contiguous()
        else:
            # With a row for each second and share, one read puts the features in the right order.
            share_rows = self.vectors.view(-1, width // self.shares)
            shares = torch.arange(self.shares, device=self.seconds.device)
            wanted = self.seconds[:, None] * self.shares + shares[:, None]
            features = share_rows.index_select(0, wanted.flatten()).view(clips, self.shares, time, -1)
        if self.column_scale is not None:
            features.mul_(self.column_scale)
        return features


class ChunkReader:
    """Divides clips into chunks on a device. Each view of a store goes there once, and a CPU reads it in place.

    Args:
        device: Where the vectors go.
        width: The number of features in each second.
        shares: The number of equal shares that the features are divided into. The last is padded with zeros.
    """

    def __init__(self, device: torch.device, width: int, shares: int) -> None:
        self.shares = shares
        self.share_width = math.ceil(width / shares)
        self._device = device
        self._on_device: dict[int, tuple[NDArray[np.float32], Tensor]] = {}

    def chunks(
        self,
        clips: ClipFeatures,
        *,
        max_clips: int | None = None,
        stride: int = 1,
        column_scale: NDArray[np.floating] | None = None,
    ) -> list[ClipChunk]:
        """Divide the clips into chunks, longest first, so that a long clip pads few others.

        Args:
            clips: The clips.
            max_clips: The most that a chunk may hold.
            stride: The step from one second that is read to the next. A clip's length counts those that are read.
            column_scale: A factor for each clip's columns, as [clips, shares, 1, share's width].
        """
        values_at_once = _CPU_VALUES if self._device.type == "cpu" else _GPU_VALUES
        seconds_at_once = values_at_once // (self.share_width * self.shares)
        chunks = []
        for store, vectors in enumerate(clips.vectors):
            remaining = np.flatnonzero(clips.store == store)
            remaining = remaining[np.argsort(-clips.lengths[remaining], kind="stable")]
            while len(remaining):
                longest = clips.lengths[remaining[0]]
                count = max(1, seconds_at_once // longest)
                if max_clips:
                    count = min(count, max_clips)
                chunks.append(self._chunk(clips, remaining[:count], vectors, stride, column_scale))
                remaining = remaining[count:]
        return chunks

    def _chunk(
        self,
        clips: ClipFeatures,
        positions: Codes,
        vectors: NDArray[np.float32],
        stride: int,
        column_scale: NDArray[np.floating] | None,
    ) -> ClipChunk:
        device = self._device
        lengths = clips.lengths[positions, None]
        time = np.arange(lengths.max())
        seconds = clips.starts[positions, None] + stride * np.minimum(time, lengths - 1)
        padding = (time >= lengths)[:, None, None]
        return ClipChunk(
            positions=to_device(positions, device),
            vectors=self._tensor(vectors),
            seconds=to_device(seconds, device),
            padding=to_device(padding, device) if padding.any() else None,
            shares=self.shares,
            column_scale=None if column_scale is None else to_device(column_scale[positions], device),
        )

    def _tensor(self, vectors: NDArray[np.float32]) -> Tensor:
        if id(vectors) not in self._on_device:
            with warnings.catch_warnings(action="ignore"):  # that the map is read-only; nothing writes to it
                mapped = torch.from_numpy(vectors)
            try:
                # The array is kept too, so that no other can get its id.
                self._on_device[id(vectors)] = (vectors, mapped.to(self._device))
            except torch.OutOfMemoryError:
                raise InputError(f'The features do not fit on {self._device}. Give `device="cpu"`.') from None
        return self._on_device[id(vectors)][1]


def to_device(values: NDArray, device: torch.device) -> Tensor:
    """Return the values as a tensor on the device. Only CUDA takes its own copy at once, and need not be waited for."""
    return torch.from_numpy(values).to(device, non_blocking=device.type == "cuda")
