"""Add clips to a store. Those that it holds already stay, since their videos may be gone for good."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import Update, updating
from adverb_mining.video.store import FeatureStore, open_store
from adverb_mining.video.store_files import FILES, KIND, Vectors, publish_store

_LONGEST_SHOWN_VALUE = 16


class StoreAppender:
    """A store's folder while it is held for adding clips. `appending` makes one."""

    def __init__(self, update: Update, record: dict[str, Any], replace: bool) -> None:
        self._update = update
        self._record = record
        self._refuse_foreign_files()  # said now, and not after hours of work
        self._earlier: FeatureStore | None = None
        self._sources: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        self._dropped: set[str] = set()
        if update.earlier and not replace:
            self._earlier = open_store(update.folder)
            self._sources = dict(self._earlier.sources)
            self._paths = dict(self._earlier.paths)
            earlier_settings = self._earlier.record.get("settings", {})
            for name, value in record["settings"].items():
                self._require_same(name, earlier_settings.get(name), value)

    def holds(self, clip_id: str, checksum: str) -> bool:
        """Whether the store has the clip with this id, made from a file with this checksum."""
        return self._sources.get(clip_id) == checksum

    def drop(self, old_footage: Mapping[str, Collection[str | None]]) -> list[str]:
        """Leave clips out of the next `add`, and return their ids.

        Args:
            old_footage: For each id, the checksums of the files whose vectors must go. None stands for any file.
        """
        for clip_id, checksums in old_footage.items():
            if clip_id in self._sources and (self._sources[clip_id] in checksums or None in checksums):
                self._dropped.add(clip_id)
        return sorted(self._dropped)

    def move(self, clip_ids: Iterable[str], paths: Mapping[str, str]) -> bool:
        """Note for the next `add` where the files of these clips now are, and return whether any has moved.

        Args:
            clip_ids: The clips that a folder has.
            paths: Their files' places, for those that answer to one.
        """
        earlier = self._paths
        taken = set(paths.values())
        self._paths = {clip_id: place for clip_id, place in earlier.items() if place not in taken}
        for clip_id in clip_ids:
            self._paths.pop(clip_id, None)
        self._paths.update(paths)
        return any(self._paths.get(clip_id) != place for clip_id, place in earlier.items())

    def rewrite(self) -> None:
        """Write the store again with no new clip, for the sake of those that were dropped or moved."""
        assert self._earlier is not None
        if len(self._dropped) == len(self._earlier):
            raise OutputError(
                f"{self._update.folder}: all its clips are of an earlier video or span, and none has been cut again. "
                "Run 'adverb-mining download clips', or delete this store."
            )
        self.add([], self._earlier.streams, {})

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
            yield clip_id, vectors

    def _among_earlier_clips(self, clips: Iterable[tuple[str, Vectors]]) -> Iterator[tuple[str, Vectors]]:
        store = self._earlier
        # Only this generator holds the store now, and lets go at its end: Windows cannot replace a mapped file.
        self._earlier = None
        if store is None:
            yield from clips
            return
        earlier_ids = deque(sorted(set(store.clip_ids) - self._dropped))
        for clip_id, vectors in clips:
            while earlier_ids and earlier_ids[0] <= clip_id:
                earlier_id = earlier_ids.popleft()
                if earlier_id != clip_id:
                    yield earlier_id, _copy_of_clip(store, earlier_id)
            yield clip_id, vectors
        for earlier_id in earlier_ids:
            yield earlier_id, _copy_of_clip(store, earlier_id)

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
