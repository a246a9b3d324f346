"""The feature store: for each view, one .npy file with every clip's seconds end to end, and an index of the clips."""

import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import Update, read_manifest, updating
from adverb_mining.resources import Source

KIND = "feature store"
VIEWS = ("plain", "weak", "strong", "fast")
DTYPE = np.dtype("<f4")
_INDEX = "index.json"
FILES = (_INDEX, *(f"{view}.npy" for view in VIEWS))

Vectors = dict[str, NDArray[Any]]
"""One clip's vectors in each view, as [seconds, width]."""


class FeatureStore:
    """Opening one maps its files, so it stays as it was even if the folder is then written again."""

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.folder = folder
        self.streams: dict[str, int] = manifest["streams"]
        """Each stream's width, in the order of the columns."""
        self.views: list[str] = manifest["views"]
        self.record: dict[str, Any] = manifest["record"]
        """How the vectors were made."""
        self.width = sum(self.streams.values())
        index = json.loads((folder / _INDEX).read_bytes())
        self.clip_ids: list[str] = index["clip_ids"]
        self.sources: dict[str, str] = index["sources"]
        """The checksum of the file that each clip's vectors came from."""
        self._places = {clip_id: place for place, clip_id in enumerate(self.clip_ids)}
        self._lengths = {view: np.array(index["lengths"][view], np.int64) for view in self.views}
        self._starts = {view: np.cumsum(lengths) - lengths for view, lengths in self._lengths.items()}
        self._vectors = {view: np.lib.format.open_memmap(folder / f"{view}.npy", "r") for view in self.views}
        for view, vectors in self._vectors.items():
            lengths = self._lengths[view]
            if (vectors.shape, vectors.dtype, len(lengths)) != ((lengths.sum(), self.width), DTYPE, len(self)):
                raise ValueError(f"{view}.npy does not match {_INDEX}")

    def __contains__(self, clip_id: object) -> bool:
        return clip_id in self._places

    def __len__(self) -> int:
        return len(self.clip_ids)

    def vectors(self, view: str = "plain") -> NDArray[np.float32]:
        """Return a read-only memory map of shape [all seconds, width]."""
        return self._vectors[self._checked(view)]

    def spans(self, clip_ids: Iterable[str], view: str = "plain") -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return each clip's first row in `vectors(view)`, and its number of rows."""
        try:
            places = np.fromiter((self._places[clip_id] for clip_id in clip_ids), np.int64)
        except KeyError as error:
            raise InputError(f"{self.folder}: has no clip {error}. Add it with: adverb-mining features") from None
        return self._starts[self._checked(view)][places], self._lengths[view][places]

    def clip(self, clip_id: str, view: str = "plain") -> NDArray[np.float32]:
        """Return one clip's vectors, as [seconds, width]."""
        (start,), (length,) = self.spans([clip_id], view)
        return self.vectors(view)[start : start + length]

    def _checked(self, view: str) -> str:
        if view not in self.views:
            raise InputError(f"{self.folder}: has no {view} view. Make it with: adverb-mining features --views {view}")
        return view


def is_store(folder: Source) -> bool:
    return read_manifest(Path(folder).expanduser(), KIND) is not None


def open_store(folder: Source) -> FeatureStore:
    folder = Path(folder).expanduser()
    manifest = read_manifest(folder, KIND)
    if manifest is None:
        raise InputError(f"{folder}: not a feature store. Make one with: adverb-mining features, or import-features")
    try:
        store = FeatureStore(folder, manifest)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError) as error:
        if read_manifest(folder, KIND) != manifest:
            return open_store(folder)
        raise InputError(f"{folder}: the feature store is damaged ({error}). Restore it, or make a new one.") from None
    # A run may have swapped the files while they were being opened.
    return store if read_manifest(folder, KIND) == manifest else open_store(folder)


def write_store(
    folder: Source, clips: Iterable[tuple[str, Vectors]], streams: Mapping[str, int], record: Mapping[str, Any]
) -> FeatureStore:
    """Write the clips as a store, in place of any earlier one. Only one clip is in memory at a time."""
    folder = Path(folder).expanduser()
    with updating(folder, KIND) as update:
        publish(update, clips, streams, record, {})
        return open_store(folder)


def publish(
    update: Update,
    clips: Iterable[tuple[str, Vectors]],
    streams: Mapping[str, int],
    record: Mapping[str, Any],
    sources: Mapping[str, str],
) -> None:
    width = sum(streams.values())
    lengths: dict[str, list[int]] = {}
    clip_ids: dict[str, None] = {}
    with ExitStack() as stack:
        files: dict[str, BinaryIO] = {}
        for clip_id, vectors in clips:
            if not files:
                lengths = {view: [] for view in VIEWS if view == "plain" or view in vectors}
                files = {view: stack.enter_context(update.stage(f"{view}.npy").open("wb")) for view in lengths}
                for file in files.values():
                    _write_header(file, 0, width)
            if clip_id in clip_ids:
                raise InputError(f"Clip {clip_id} is given twice. Give each clip once.")
            if set(vectors) != set(files):
                raise InputError(f"Clip {clip_id} has the views {', '.join(vectors)}. Give it {', '.join(files)}.")
            clip_ids[clip_id] = None
            for view, rows in vectors.items():
                if rows.shape[1:] != (width,) or not len(rows):
                    raise InputError(f"Clip {clip_id} has the shape {rows.shape}. Give it [seconds, {width}].")
                files[view].write(np.ascontiguousarray(rows, DTYPE).data)
                lengths[view].append(len(rows))
        if not clip_ids:
            raise InputError(f"{update.folder}: there is no clip to store. Give at least one.")
        for view, file in files.items():
            _write_header(file, sum(lengths[view]), width)
    known = {clip_id: sources[clip_id] for clip_id in clip_ids if clip_id in sources}
    index = {"clip_ids": list(clip_ids), "lengths": lengths, "sources": known}
    update.stage(_INDEX).write_text(json.dumps(index), encoding="utf-8")
    update.publish({"clips": len(clip_ids), "streams": dict(streams), "views": list(lengths), "record": dict(record)})


def _write_header(file: BinaryIO, rows: int, width: int) -> None:
    # NumPy pads a header so that the first axis can grow in place.
    file.seek(0)
    np.lib.format.write_array_header_1_0(file, {"descr": DTYPE.str, "fortran_order": False, "shape": (rows, width)})
