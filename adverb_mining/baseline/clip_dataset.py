"""One part of a split and its features, as a PyTorch Dataset."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset, default_collate

from adverb_mining.baseline.clip_features import ClipFeatures, FeatureLoader
from adverb_mining.baseline.stores import RunStores
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.errors import InputError
from adverb_mining.io.reprs import Result
from adverb_mining.schema import UNLABELLED
from adverb_mining.video.store_files import VIEWS

NO_ADVERB = -100
"""PyTorch's losses ignore this code. Unlike -1, it does not pass for the last adverb when used as an index."""
_MASK_KEYS = {"features": "mask"} | {view: f"{view}_mask" for view in VIEWS}


class ClipDataset(Result, Dataset):
    """The rows of a part that have features. An item is a dictionary, with its clip as [seconds, width].

    Args:
        rows: All the rows of the part.
        part: Its name.
        labels: The split's actions and adverbs.
        stores: The stores that hold the clips.
        views: The views that an item has.
        window: How many seconds to keep from the middle of each clip, or None for all.

    Attributes:
        rows: The position in the part of each item.
        width: How many values a second has.
    """

    def __init__(
        self, rows: pa.Table, part: str, labels: Labels, stores: RunStores, views: Sequence[str], window: int | None
    ) -> None:
        if window is not None and (not isinstance(window, int | np.integer) or window < 1):
            raise InputError(f"`window` cannot be {window!r}. Give a whole number of seconds, of at least 1.")
        self.rows = np.flatnonzero(stores.locate(rows, part) >= 0)
        self.width = stores.source.width
        self._part = part
        self._stores = stores
        self._views = views
        self._window = window
        present = rows.take(self.rows)
        self._clip_keys = present.select(["corpus", "clip_id"])
        self._actions = labels.action_codes(present)
        if part == UNLABELLED:
            self._adverbs = np.full(len(present), NO_ADVERB)
        else:
            self._adverbs = labels.adverb_codes(present)
        _ = self._clips  # a view that a store lacks is refused here, and not in a worker

    @cached_property
    def _clips(self) -> dict[str, ClipFeatures]:
        """The clips in each view, by its key in an item."""
        loader = FeatureLoader(self._stores, self._window)
        clips = {}
        for view in self._views:
            key = "features" if view == "plain" else view
            clips[key] = loader.of_rows(self._clip_keys, self._part, view)
        return clips

    def __getstate__(self) -> dict[str, Any]:
        # The clips hold the stores' whole matrices. A worker finds them again in its own memory maps.
        return {name: value for name, value in vars(self).items() if name != "_clips"}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> dict[str, Any]:
        item: dict[str, Any] = {}
        for key, clips in self._clips.items():
            item[key] = torch.from_numpy(clips.seconds(index).copy())  # the memory map is read-only
        item["action"] = int(self._actions[index])
        item["adverb"] = int(self._adverbs[index])
        item["row"] = int(self.rows[index])
        item["clip_id"] = self._clip_keys["clip_id"][index].as_py()
        return item

    @staticmethod
    def collate(items: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """Join `items` into a batch, with each view's clips padded to the longest and masked."""
        batch: dict[str, Any] = {}
        for key in items[0]:
            values = [item[key] for item in items]
            if key not in _MASK_KEYS:
                batch[key] = default_collate(values)
                continue
            batch[key] = pad_sequence(values, batch_first=True)
            lengths = torch.tensor([len(clip) for clip in values])
            batch[_MASK_KEYS[key]] = torch.arange(batch[key].shape[1]) < lengths[:, None]
        return batch

    def _facts(self) -> dict[str, Any]:
        folders = [store.folder for store in self._stores.stores]
        return {"part": self._part, "rows": len(self), "width": self.width, "views": self._views, "features": folders}
