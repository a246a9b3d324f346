"""Find rows' clips in the feature stores, and hand their vectors out a few clips at a time."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor

from adverb_mining.baseline.settings import HEADS
from adverb_mining.baseline.stores import REQUESTED, RunStores
from adverb_mining.dataset.codes import Codes

CPU = torch.device("cpu")
# On a CPU a chunk should stay in the cache while it is used. A GPU wants few, large launches.
_CPU_VALUES = 1 << 20
_GPU_VALUES = 1 << 27
_STRONG_DROPOUT = 0.2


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
    column_scale: Tensor | None

    def gather(self) -> Tensor:
        """Return the features as [clips, heads, time, head width]."""
        clips, time = self.seconds.shape
        width = self.vectors.shape[1]
        if width % HEADS:
            rows = self.vectors.index_select(0, self.seconds.flatten())
            rows = torch.nn.functional.pad(rows, (0, -width % HEADS))
            features = rows.view(clips, time, HEADS, -1).transpose(1, 2).contiguous()
        else:
            # With a row for each second and head, one read puts the features in the right order.
            head_rows = self.vectors.view(-1, width // HEADS)
            heads = torch.arange(HEADS, device=self.seconds.device)
            wanted = self.seconds[:, None] * HEADS + heads[:, None]
            features = head_rows.index_select(0, wanted.flatten()).view(clips, HEADS, time, -1)
        if self.column_scale is not None:
            features.mul_(self.column_scale)
        return features


@dataclass(frozen=True)
class ClipFeatures:
    """The features of a clip for each row, as spans of the stores' vectors.

    On a CPU the vectors stay in the stores' memory maps, and are never copied whole.
    """

    vectors: list[Tensor]
    """The vectors of each store."""
    store: Codes
    """Each clip's store, as a position in `vectors`."""
    starts: Codes
    lengths: Codes
    stride: int = 1
    column_scale: NDArray[np.floating] | None = None
    """A factor for each clip's columns, as [clips, heads, 1, head width]."""

    def __len__(self) -> int:
        return len(self.store)

    def __getitem__(self, rows: Codes) -> "ClipFeatures":
        return replace(self, store=self.store[rows], starts=self.starts[rows], lengths=self.lengths[rows])

    @property
    def head_width(self) -> int:
        """The number of columns that each attention head reads."""
        return math.ceil(self.vectors[0].shape[1] / HEADS)

    def sped_up(self) -> "ClipFeatures":
        """Return every other second of each clip, which stands in for double speed."""
        return replace(self, lengths=(self.lengths + 1) // 2, stride=2)

    def degraded(self, rng: np.random.Generator) -> "ClipFeatures":
        """Return a random half of each clip with some columns dropped, which stands in for a strong augmentation."""
        lengths = (self.lengths + 1) // 2
        kept = rng.random((len(self), HEADS, 1, self.head_width), np.float32) >= _STRONG_DROPOUT
        starts = self.starts + rng.integers(self.lengths - lengths + 1)
        return replace(self, starts=starts, lengths=lengths, column_scale=kept / np.float32(1 - _STRONG_DROPOUT))

    def chunks(self, max_clips: int | None = None) -> list[ClipChunk]:
        """Divide the clips into chunks of at most `max_clips`, longest first, so that a long clip pads few others."""
        values_at_once = _CPU_VALUES if self.vectors[0].device == CPU else _GPU_VALUES
        seconds_at_once = values_at_once // (self.head_width * HEADS)
        chunks = []
        for store, vectors in enumerate(self.vectors):
            remaining = np.flatnonzero(self.store == store)
            remaining = remaining[np.argsort(-self.lengths[remaining], kind="stable")]
            while len(remaining):
                longest = self.lengths[remaining[0]]
                count = max(1, seconds_at_once // longest)
                if max_clips:
                    count = min(count, max_clips)
                chunks.append(self._chunk(remaining[:count], vectors))
                remaining = remaining[count:]
        return chunks

    def _chunk(self, positions: Codes, vectors: Tensor) -> ClipChunk:
        device = vectors.device
        lengths = self.lengths[positions, None]
        time = np.arange(lengths.max())
        seconds = self.starts[positions, None] + self.stride * np.minimum(time, lengths - 1)
        padding = (time >= lengths)[:, None, None]
        return ClipChunk(
            positions=to_device(positions, device),
            vectors=vectors,
            seconds=to_device(seconds, device),
            padding=to_device(padding, device) if padding.any() else None,
            column_scale=None if self.column_scale is None else to_device(self.column_scale[positions], device),
        )


class FeatureLoader:
    """Finds the features of rows. Each view of a store goes to the device once.

    Args:
        stores: The stores that hold the clips.
        device: Where the vectors go.
        window: How many seconds to keep from the middle of each clip, or None for all.
    """

    def __init__(self, stores: RunStores, device: torch.device = CPU, window: int | None = None) -> None:
        self.stores = stores
        self.device = device
        self._window = window
        self._views: dict[tuple[int, str], Tensor] = {}

    def of_rows(self, rows: pa.Table, part: str, view: str = "plain") -> ClipFeatures:
        """Return the clips of a part's rows, in one view."""
        clip_ids = rows["clip_id"].to_pylist()
        located = self.stores.locate(rows, part)
        used_stores, store_of_row = np.unique(located, return_inverse=True)
        starts = np.zeros(len(rows), np.int64)
        lengths = np.zeros(len(rows), np.int64)
        vectors = []
        for number in used_stores:
            members = np.flatnonzero(located == number)
            member_ids = [clip_ids[row] for row in members]
            starts[members], lengths[members] = self.stores.stores[number].spans(member_ids, view)
            vectors.append(self._vectors(number, view))
        if self._window:
            window = math.ceil(self._window / 2) if view == "fast" else self._window
            spare = np.maximum(lengths - window, 0)
            starts += (spare + 1) // 2
            lengths -= spare
        return ClipFeatures(vectors, store_of_row, starts, lengths)

    def of_ids(self, clip_ids: Sequence[str]) -> ClipFeatures:
        """Return the clips with these ids, in the plain view."""
        return self.of_rows(pa.table({"clip_id": pa.array(clip_ids, pa.string())}), REQUESTED)

    def _vectors(self, number: int, view: str) -> Tensor:
        if (number, view) not in self._views:
            with warnings.catch_warnings(action="ignore"):  # that the map is read-only; nothing writes to it
                mapped = torch.from_numpy(self.stores.stores[number].vectors(view))
            self._views[number, view] = mapped.to(self.device)
        return self._views[number, view]


def to_device(values: NDArray, device: torch.device) -> Tensor:
    """Return the values as a tensor on the device, without waiting for the copy."""
    return torch.from_numpy(values).to(device, non_blocking=True)
