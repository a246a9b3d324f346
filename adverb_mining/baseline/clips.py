"""Find rows' clips in the feature stores, and hand their vectors out a few clips at a time."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor

from adverb_mining.baseline.settings import HEADS
from adverb_mining.baseline.stores import Stores
from adverb_mining.dataset.codes import Codes

CPU = torch.device("cpu")
# On a CPU a chunk should stay in the cache while it is used. A GPU wants few, large launches.
_CPU_VALUES, _GPU_VALUES = 1 << 20, 1 << 27
_STRONG_DROPOUT = 0.2


@dataclass(frozen=True)
class Chunk:
    """Clips of one store and of like length."""

    places: Tensor
    """Of each clip among those that were asked for."""
    vectors: Tensor
    seconds: Tensor
    """Rows of `vectors`, as [clips, time]. Padding repeats a clip's last row."""
    padding: Tensor | None
    column_scale: Tensor | None

    def gather(self) -> Tensor:
        """Return the features as [clips, heads, time, a head's share of the columns]."""
        (clips, time), width = self.seconds.shape, self.vectors.shape[1]
        if width % HEADS:
            rows = torch.nn.functional.pad(self.vectors.index_select(0, self.seconds.flatten()), (0, -width % HEADS))
            features = rows.view(clips, time, HEADS, -1).transpose(1, 2).contiguous()
        else:
            shares = self.seconds[:, None] * HEADS + torch.arange(HEADS, device=self.seconds.device)[:, None]
            features = self.vectors.view(-1, width // HEADS).index_select(0, shares.flatten())
            features = features.view(clips, HEADS, time, -1)
        return features if self.column_scale is None else features.mul_(self.column_scale)


@dataclass(frozen=True)
class Clips:
    """A clip for each row. On a CPU the vectors stay in the stores' memory maps, and are never copied whole."""

    vectors: list[Tensor]
    store: Codes
    starts: Codes
    lengths: Codes
    stride: int = 1
    column_scale: NDArray[np.floating] | None = None

    def __len__(self) -> int:
        return len(self.store)

    def __getitem__(self, rows: Codes) -> "Clips":
        return replace(self, store=self.store[rows], starts=self.starts[rows], lengths=self.lengths[rows])

    @property
    def share(self) -> int:
        """The columns that each head reads."""
        return -(-self.vectors[0].shape[1] // HEADS)

    def sped_up(self) -> "Clips":
        """Stand in for double speed: every other second."""
        return replace(self, lengths=(self.lengths + 1) // 2, stride=2)

    def degraded(self, chance: np.random.Generator) -> "Clips":
        """Stand in for a strong augmentation: a random half of each clip, with a fifth of the columns dropped."""
        lengths = (self.lengths + 1) // 2
        kept = chance.random((len(self), HEADS, 1, self.share), np.float32) >= _STRONG_DROPOUT
        starts = self.starts + chance.integers(self.lengths - lengths + 1)
        return replace(self, starts=starts, lengths=lengths, column_scale=kept / np.float32(1 - _STRONG_DROPOUT))

    def chunks(self, most_clips: int | None = None) -> list[Chunk]:
        """Longest first, so that one long clip never pads the others."""
        device = self.vectors[0].device
        seconds_at_once = (_CPU_VALUES if device == CPU else _GPU_VALUES) // (self.share * HEADS)
        chunks = []
        for store, vectors in enumerate(self.vectors):
            order = np.flatnonzero(self.store == store)
            order = order[np.argsort(-self.lengths[order], kind="stable")]
            while len(order):
                count = min(max(1, seconds_at_once // self.lengths[order[0]]), most_clips or len(order))
                chunks.append(self._chunk(order[:count], vectors))
                order = order[count:]
        return chunks

    def _chunk(self, places: Codes, vectors: Tensor) -> Chunk:
        lengths = self.lengths[places, None]
        time = np.arange(lengths.max())
        seconds = self.starts[places, None] + self.stride * np.minimum(time, lengths - 1)
        padding = (time >= lengths)[:, None, None]
        return Chunk(
            on(vectors.device, places),
            vectors,
            on(vectors.device, seconds),
            on(vectors.device, padding) if padding.any() else None,
            None if self.column_scale is None else on(vectors.device, self.column_scale[places]),
        )


class Features:
    """The stores' vectors on a device. Each view goes there once."""

    def __init__(self, stores: Stores, device: torch.device = CPU, window: int | None = None) -> None:
        self.stores, self.device, self._window = stores, device, window
        self._views: dict[tuple[int, str], Tensor] = {}

    def of_rows(self, rows: pa.Table, part: str, view: str = "plain") -> Clips:
        return self._clips(rows["clip_id"].to_pylist(), self.stores.locate(rows, part), view)

    def of_ids(self, clip_ids: Sequence[str]) -> Clips:
        return self.of_rows(pa.table({"clip_id": pa.array(clip_ids, pa.string())}), "requested")

    def _clips(self, clip_ids: list[str], located: Codes, view: str) -> Clips:
        used, store = np.unique(located, return_inverse=True)
        starts, lengths = np.zeros((2, len(clip_ids)), np.int64)
        for number in used:
            rows = np.flatnonzero(located == number)
            starts[rows], lengths[rows] = self.stores.stores[number].spans([clip_ids[row] for row in rows], view)
        if self._window:
            spare = np.maximum(lengths - (-(-self._window // 2) if view == "fast" else self._window), 0)
            starts, lengths = starts + (spare + 1) // 2, lengths - spare
        return Clips([self._vectors(number, view) for number in used], store, starts, lengths)

    def _vectors(self, number: int, view: str) -> Tensor:
        if (number, view) not in self._views:
            with warnings.catch_warnings(action="ignore"):  # that the map is read-only; nothing writes to it
                mapped = torch.from_numpy(self.stores.stores[number].vectors(view))
            self._views[number, view] = mapped.to(self.device)
        return self._views[number, view]


def on(device: torch.device, values: NDArray) -> Tensor:
    return torch.from_numpy(values).to(device, non_blocking=True)
