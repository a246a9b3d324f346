"""Add clips to a store. Those that it holds already stay, since their videos may be gone for good."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import Update, updating
from adverb_mining.video.store import FILES, KIND, FeatureStore, Vectors, open_store, publish


class Growth:
    def __init__(self, update: Update, record: dict[str, Any], replace: bool) -> None:
        self._update, self._record = update, record
        for name in FILES:  # said now, and not after hours of work
            if (update.folder / name).exists() and name not in update.earlier.get("files", {}):
                raise OutputError(f"{update.folder / name}: is not part of a feature store. Give another --out.")
        self.earlier: FeatureStore | None = open_store(update.folder) if update.earlier and not replace else None
        if self.earlier:
            self._require_same(self.earlier.record.get("settings", {}), record["settings"])

    def holds(self, clip_id: str, checksum: str) -> bool:
        return self.earlier is not None and self.earlier.sources.get(clip_id) == checksum

    def add(
        self, clips: Iterable[tuple[str, Vectors]], streams: Mapping[str, int], checksums: Mapping[str, str]
    ) -> None:
        """Write the store again, with these clips, which come in order of id, among the earlier ones."""
        if self.earlier:
            self._require_same({"widths": self.earlier.streams}, {"widths": streams})
        sources = dict(self.earlier.sources if self.earlier else {})
        kept = sorted(self.earlier.clip_ids if self.earlier else [], reverse=True)

        def merged() -> Iterator[tuple[str, Vectors]]:
            for clip_id, vectors in clips:
                while kept and kept[-1] <= clip_id:
                    if (other := kept.pop()) != clip_id:
                        yield self._earlier_clip(other)
                sources.pop(clip_id, None)
                if clip_id in checksums:
                    sources[clip_id] = checksums[clip_id]
                yield clip_id, vectors
            yield from map(self._earlier_clip, reversed(kept))
            self.earlier = None  # Windows cannot replace a file that is still mapped

        publish(self._update, merged(), streams, self._record, sources)

    def _earlier_clip(self, clip_id: str) -> tuple[str, Vectors]:
        assert self.earlier
        return clip_id, {view: self.earlier.clip(clip_id, view).copy() for view in self.earlier.views}

    def _require_same(self, earlier: Mapping[str, Any], now: Mapping[str, Any]) -> None:
        for name, value in now.items():
            if earlier.get(name) != value:
                raise OutputError(
                    f"{self._update.folder}: holds features made otherwise ({name}: {_words(earlier.get(name))}, "
                    f"not {_words(value)}). Give another --out, or --replace to discard them."
                )


@contextmanager
def growing(folder: Path, record: dict[str, Any], replace: bool) -> Iterator[Growth]:
    """Hold the folder. `record["settings"]` is what must be the same for clips to share a store."""
    with updating(folder, KIND) as update:
        yield Growth(update, record, replace)


def _words(value: Any) -> str:
    if isinstance(value, Mapping):
        return " and ".join(f"{name} {width}" for name, width in value.items())
    return ",".join(value) if isinstance(value, list) else str("none" if value is None else value)[:16]
