"""Find rows' clips in the feature stores."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adverb_mining.baseline.stores import REQUESTED, RunStores
from adverb_mining.dataset.codes import Codes
from adverb_mining.errors import InputError


@dataclass(frozen=True)
class ClipFeatures:
    """The features of a clip for each row, as spans of the stores' memory maps, which are never copied whole."""

    vectors: list[NDArray[np.float32]]
    """The vectors of each store, as [all its seconds, width]."""
    store: Codes
    """Each clip's store, as a position in `vectors`."""
    starts: Codes
    lengths: Codes

    def __len__(self) -> int:
        return len(self.store)

    def __getitem__(self, rows: Codes | slice) -> "ClipFeatures":
        return replace(self, store=self.store[rows], starts=self.starts[rows], lengths=self.lengths[rows])

    def batches(self, size: int) -> Iterator["ClipFeatures"]:
        """Yield the clips in order, at most `size` at a time."""
        for start in range(0, len(self), size):
            yield self[start : start + size]

    def seconds(self, row: int) -> NDArray[np.float32]:
        """Return the vectors of one row's clip, as [seconds, width]."""
        start = self.starts[row]
        return self.vectors[self.store[row]][start : start + self.lengths[row]]

    def means(self) -> NDArray[np.float32]:
        """Return each clip's mean over its seconds, as [clips, width]."""
        means = np.empty((len(self), self.vectors[0].shape[1]), np.float32)
        for row in range(len(self)):
            np.add.reduce(self.seconds(row), out=means[row])
        means /= self.lengths[:, None]
        faulty = np.count_nonzero(~np.isfinite(means).all(1))
        if faulty:
            raise InputError(f"The features of {faulty:,} rows are not finite. Check them for NaN and infinity.")
        return means


class FeatureLoader:
    """Finds the features of rows.

    Args:
        stores: The stores that hold the clips.
        window: How many seconds to keep from the middle of each clip, or None for all.
    """

    def __init__(self, stores: RunStores, window: int | None = None) -> None:
        self.stores = stores
        self._window = window
        self._views: dict[tuple[int, str], NDArray[np.float32]] = {}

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
            found = self.stores.stored_ids(number, member_ids)
            stored_ids = [found.get(clip_id, clip_id) for clip_id in member_ids]
            starts[members], lengths[members] = self.stores.stores[number].spans(stored_ids, view)
            vectors.append(self._vectors(number, view))
        if self._window:
            window = math.ceil(self._window / 2) if view == "fast" else self._window
            spare = np.maximum(lengths - window, 0)
            starts += (spare + 1) // 2
            lengths -= spare
        # With no rows there is still a width.
        return ClipFeatures(vectors or [self._vectors(0, "plain")], store_of_row, starts, lengths)

    def of_ids(self, clip_ids: Sequence[str]) -> ClipFeatures:
        """Return the clips with these ids, in the plain view."""
        return self.of_rows(pa.table({"clip_id": pa.array(clip_ids, pa.string())}), REQUESTED)

    def _vectors(self, number: int, view: str) -> NDArray[np.float32]:
        """Return the same array each time, so that a GPU gets one copy. It is sliced faster than a `memmap`."""
        if (number, view) not in self._views:
            self._views[number, view] = np.asarray(self.stores.stores[number].vectors(view))
        return self._views[number, view]
