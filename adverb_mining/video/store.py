"""The feature store: a folder with one vector for each second of each clip."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from adverb_mining.clips.path_index import report_refusals
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest, updating
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.reprs import FolderResult
from adverb_mining.resources import Source
from adverb_mining.video.store_files import DTYPE, INDEX_FILE, KIND, VIEW_FILES, Vectors, publish_store
from adverb_mining.video.stored_names import find_clips


class FeatureStore(FolderResult):
    """An opened feature store, as `open_store` returns it. `len` counts its clips, and `in` looks for a clip's id.

    Its files are mapped into memory, so it stays as it was even if the folder is then written again.

    It pickles as its path, so a DataLoader's workers share one copy of the vectors. An unpickled store opens its files
    on first use, and raises `InputError` if the folder holds other vectors by then. A copy is the store itself.

    Attributes:
        folder: Where the store is.
        clip_ids: The clips, in the order of the rows.
        streams: Each stream's width, in the order of the columns.
        width: How many values a vector has.
        views: The views that it has, of plain, weak, strong and fast.
        record: How the vectors were made.
        sources: The SHA-256 of the video that each clip's vectors came from, where that is known.
        paths: The path of each clip's file within its folder, if the user named it.
    """

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.folder = folder
        self._path = folder.resolve()
        # The manifest has the checksum of every file.
        self._fingerprint = hashlib.sha256(json.dumps([manifest["streams"], manifest["files"]]).encode()).hexdigest()
        self.streams: dict[str, int] = manifest["streams"]
        self.views: list[str] = manifest["views"]
        self.record: dict[str, Any] = manifest["record"]
        self.width = sum(self.streams.values())
        index = json.loads((folder / INDEX_FILE).read_bytes())
        self.clip_ids: list[str] = index["clip_ids"]
        self.sources: dict[str, str] = index["sources"]
        self.paths: dict[str, str] = index.get("paths", {})
        self._positions = {clip_id: position for position, clip_id in enumerate(self.clip_ids)}
        self._lengths: dict[str, NDArray[np.int64]] = {}
        self._starts: dict[str, NDArray[np.int64]] = {}
        self._vectors: dict[str, NDArray[np.float32]] = {}
        for view in self.views:
            self._map_view(view, np.array(index["lengths"][view], np.int64))

    def _map_view(self, view: str, lengths: NDArray[np.int64]) -> None:
        vectors = np.lib.format.open_memmap(self.folder / VIEW_FILES[view], "r")
        if vectors.shape != (lengths.sum(), self.width) or vectors.dtype != DTYPE or len(lengths) != len(self):
            raise ValueError(f"{VIEW_FILES[view]} does not match {INDEX_FILE}")
        self._vectors[view] = vectors
        self._lengths[view] = lengths
        self._starts[view] = np.cumsum(lengths) - lengths

    def __contains__(self, clip_id: object) -> bool:
        return clip_id in self._positions

    def __len__(self) -> int:
        return len(self.clip_ids)

    def __getstate__(self) -> dict[str, Any]:
        return {"folder": self._path, "_path": self._path, "_fingerprint": self._fingerprint}

    def __getattr__(self, name: str) -> Any:
        """Open an unpickled store. An error any earlier would kill a starting worker, and could hang its parent."""
        if name.startswith("__") or "_vectors" in vars(self):
            raise AttributeError(f"'FeatureStore' object has no attribute {name!r}")
        opened = open_store(self._path)
        if opened._fingerprint != self._fingerprint:
            raise InputError(
                f"{self._path}: the feature store has been written again since it was opened. "
                "Open it again, and make anew any Dataset and DataLoader that use it."
            )
        vars(self).update(vars(opened))
        return getattr(self, name)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _facts(self) -> dict[str, Any]:
        return {"folder": self.folder, "clips": len(self), "streams": self.streams, "views": self.views}

    def find(self, clip_ids: Iterable[str]) -> dict[str, str]:
        """Return the store's id for each of a table's clip ids that has vectors. One may be the path of a clip's file.

        Args:
            clip_ids: All of the table's, since one may show that a file is not another's.
        """
        found, refusals = find_clips(clip_ids, self.folder, self._positions, self.paths)
        report_refusals(refusals)
        return found

    def vectors(self, view: str = "plain") -> NDArray[np.float32]:
        """Return the vectors of all the clips, end to end.

        Args:
            view: One of the store's views.

        Returns:
            A read-only memory map of shape [all seconds, width].
        """
        self._require_view(view)
        return self._vectors[view]

    def spans(self, clip_ids: Iterable[str], view: str = "plain") -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return where some clips lie in `vectors(view)`.

        Args:
            clip_ids: The clips, in any order.
            view: One of the store's views.

        Returns:
            Each clip's first row, and each clip's number of rows.

        Raises:
            InputError: The store lacks one of the clips, or the view.
        """
        try:
            positions = np.array([self._positions[clip_id] for clip_id in clip_ids], np.int64)
        except KeyError as error:
            raise InputError(f"{self.folder}: has no clip {error}. To add it, run 'adverb-mining features'.") from None
        self._require_view(view)
        return self._starts[view][positions], self._lengths[view][positions]

    def clip(self, clip_id: str, view: str = "plain") -> NDArray[np.float32]:
        """Return one clip's vectors, as [seconds, width].

        Args:
            clip_id: The clip.
            view: One of the store's views.

        Raises:
            InputError: The store lacks the clip or the view.
        """
        starts, lengths = self.spans([clip_id], view)
        return self.vectors(view)[starts[0] : starts[0] + lengths[0]]

    def _require_view(self, view: str) -> None:
        if view not in self.views:
            raise InputError(
                f"{self.folder}: has no {view} view. To make it, run 'adverb-mining features' with `views=\"{view}\"`."
            )


def is_store(folder: Source) -> bool:
    """Whether a folder is a feature store."""
    return read_manifest(Path(folder).expanduser(), KIND) is not None


@checks_paths
def open_store(folder: Source) -> FeatureStore:
    """Open a feature store for reading.

    Args:
        folder: A folder that `features`, `import_features` or `write_store` wrote, or a store that is open already.

    Raises:
        InputError: The folder is not a feature store, is damaged, or has a later format.
    """
    if isinstance(folder, FeatureStore):
        return folder
    folder = Path(folder).expanduser()
    manifest = read_manifest(folder, KIND)
    if manifest is None:
        raise InputError(
            f"{folder}: not a feature store. "
            "To make one, run 'adverb-mining features' or 'adverb-mining import-features'."
        )
    # A run may swap the files while they are being opened. The manifest then changes, and we start again.
    try:
        store = FeatureStore(folder, manifest)
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError) as error:
        if read_manifest(folder, KIND) != manifest:
            return open_store(folder)
        raise InputError(f"{folder}: the feature store is damaged ({error}). Restore it, or make a new one.") from None
    if read_manifest(folder, KIND) != manifest:
        return open_store(folder)
    return store


@checks_paths
def write_store(
    folder: Source, clips: Iterable[tuple[str, Vectors]], streams: Mapping[str, int], record: Mapping[str, Any]
) -> FeatureStore:
    """Write vectors of your own as a feature store, in place of any earlier one.

    Args:
        folder: Where the store goes.
        clips: Each clip's id, with a dictionary from a view's name to an array of shape [seconds, width]. Every clip
            has the plain view, and the same others. Only one clip is in memory at a time.
        streams: Each stream's name and width, in the order of the columns.
        record: How the vectors were made, as anything that JSON can hold.

    Returns:
        The new store, opened.

    Raises:
        InputError: There is no clip, an id is given twice, or a clip has other views or another width.
    """
    folder = Path(folder).expanduser()
    with updating(folder, KIND) as update:
        publish_store(update, clips, streams, record, {})
        return open_store(folder)
