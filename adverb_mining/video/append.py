"""Add clips to a store. Those that it holds already stay, since their videos may be gone for good."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from adverb_mining.clips.folder_listing import ListedFile
from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import Update, updating
from adverb_mining.video.namesakes import name_clips, renamed
from adverb_mining.video.store import FeatureStore, open_store
from adverb_mining.video.store_files import FILES, KIND, Vectors, publish_store
from adverb_mining.video.stored_names import paths_to_store

_LONGEST_SHOWN_VALUE = 16


class StoreAppender:
    """A store's folder while it is held for adding clips. `appending` makes one."""

    def __init__(self, update: Update, record: dict[str, Any], replace: bool) -> None:
        self._update = update
        self._record = record
        self._refuse_foreign_files()  # said now, and not after hours of work
        self._earlier: FeatureStore | None = None
        self._dropped: set[str] = set()
        self._sources: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        self._kept: dict[str, str] = {}  # the id that each earlier clip has now, by the one that it will have
        if update.earlier and not replace:
            self._earlier = open_store(update.folder)
            self._sources = dict(self._earlier.sources)
            self._paths = dict(self._earlier.paths)
            self._kept = {clip_id: clip_id for clip_id in self._earlier.clip_ids}
            earlier_settings = self._earlier.record.get("settings", {})
            for name, value in record["settings"].items():
                self._require_same(name, earlier_settings.get(name), value)

    def admit(self, files: Mapping[str, ListedFile], checksums: Mapping[str, str]) -> dict[str, str]:
        """Make way for a folder's `files`, which have these `checksums`. Return the id that each gets in the store."""
        naming = name_clips(files, checksums, self._earlier)
        for clip_id in naming.superseded:
            self._drop(clip_id)
        self._kept = renamed(self._kept, naming.kept)
        self._sources = renamed(self._sources, naming.kept)
        self._paths = renamed(self._paths, naming.kept)
        joining = renamed(files, naming.joining)
        self._paths = {clip_id: place for clip_id, place in self._paths.items() if clip_id not in joining}
        self._paths |= paths_to_store(joining)
        return naming.joining

    def holds(self, clip_id: str, checksum: str) -> bool:
        """Whether the store has the clip with this id, made from a file with this checksum."""
        return self._sources.get(clip_id) == checksum

    def drop(self, old_footage: Mapping[str, Collection[str | None]]) -> bool:
        """Leave clips out of the next `add`, and return whether the store has any of them.

        Args:
            old_footage: For each id, the checksums of the files whose vectors must go. None stands for any file.
        """
        count = len(self._kept)
        for clip_id, checksums in old_footage.items():
            if clip_id in self._sources and (self._sources[clip_id] in checksums or None in checksums):
                self._drop(clip_id)
        return len(self._kept) < count

    def _drop(self, clip_id: str) -> None:
        self._dropped.add(clip_id)
        del self._kept[clip_id]
        self._sources.pop(clip_id, None)

    @property
    def removed(self) -> list[str]:
        """The ids that were dropped, and that no new clip has taken."""
        return sorted(self._dropped)

    def tidy(self) -> None:
        """With no clip to add, write the store again if any of its clips was dropped or renamed, or has moved."""
        store = self._earlier
        if store is None or not self._kept:
            raise OutputError(
                f"{self._update.folder}: all its clips are of an earlier video or span, and none has been cut again. "
                "Run 'adverb-mining download clips', or delete this store."
            )
        has_moved = any(self._paths.get(clip_id) != place for clip_id, place in store.paths.items())
        gains_paths = any(clip_id in self._kept for clip_id in self._paths.keys() - store.paths.keys())
        streams = store.streams
        del store  # Windows cannot replace a mapped file
        if self._dropped or has_moved or gains_paths:
            self.add([], streams, {})

    def add(
        self, clips: Iterable[tuple[str, Vectors]], streams: Mapping[str, int], checksums: Mapping[str, str]
    ) -> None:
        """Write the store again, with these clips among the earlier ones.

        Args:
            clips: Each clip's id and vectors, in order of id. A clip replaces an earlier one of the same id.
            streams: Each stream's width.
            checksums: The checksum of each clip's file, where it is known.
        """
        if self._earlier is not None:
            self._require_same("widths", self._earlier.streams, streams)
        merged = self._among_earlier_clips(self._noting_sources(clips, checksums))
        publish_store(self._update, merged, streams, self._record, self._sources, self._paths)

    def _noting_sources(
        self, clips: Iterable[tuple[str, Vectors]], checksums: Mapping[str, str]
    ) -> Iterator[tuple[str, Vectors]]:
        for clip_id, vectors in clips:
            if clip_id in checksums:
                self._sources[clip_id] = checksums[clip_id]
            else:
                self._sources.pop(clip_id, None)
            self._dropped.discard(clip_id)
            yield clip_id, vectors

    def _among_earlier_clips(self, clips: Iterable[tuple[str, Vectors]]) -> Iterator[tuple[str, Vectors]]:
        store = self._earlier
        # Only this generator holds the store now, and lets go at its end: Windows cannot replace a mapped file.
        self._earlier = None
        if store is None:
            yield from clips
            return
        earlier_ids = deque(sorted(self._kept))
        for clip_id, vectors in clips:
            while earlier_ids and earlier_ids[0] <= clip_id:
                earlier_id = earlier_ids.popleft()
                if earlier_id != clip_id:
                    yield earlier_id, _copy_of_clip(store, self._kept[earlier_id])
            yield clip_id, vectors
        for earlier_id in earlier_ids:
            yield earlier_id, _copy_of_clip(store, self._kept[earlier_id])

    def _refuse_foreign_files(self) -> None:
        ours = self._update.earlier.get("files", {})
        for name in FILES:
            path = self._update.folder / name
            if path.exists() and name not in ours:
                raise OutputError(f"{path}: is not part of a feature store. Give another `out`.")

    def _require_same(self, name: str, earlier: Any, now: Any) -> None:
        if earlier != now:
            raise OutputError(
                f"{self._update.folder}: holds features made otherwise ({name}: {_shown(earlier)}, "
                f"not {_shown(now)}). Give another `out`, or `replace=True` to discard them."
            )


@contextmanager
def appending(folder: Path, record: dict[str, Any], replace: bool) -> Iterator[StoreAppender]:
    """Hold a store's folder, to add clips to it.

    Args:
        folder: The store's folder, which need not exist yet.
        record: How the new vectors are made. Its "settings" must be the same for clips to share a store.
        replace: Whether to discard the clips that the store has.
    """
    with updating(folder, KIND) as update:
        yield StoreAppender(update, record, replace)


def _copy_of_clip(store: FeatureStore, clip_id: str) -> Vectors:
    return {view: store.clip(clip_id, view).copy() for view in store.views}


def _shown(setting: Any) -> str:
    """Return a setting's value in a few words, for a message."""
    if setting is None:
        return "none"
    if isinstance(setting, Mapping):
        return " and ".join(f"{name} {width}" for name, width in setting.items())
    if isinstance(setting, list):
        return ",".join(setting)
    return str(setting)[:_LONGEST_SHOWN_VALUE]
