"""Where a row's video can be watched: a file of the clips folder, or YouTube."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from adverb_mining.clips.addresses import short_name, youtube_id
from adverb_mining.clips.file_names import clips_in

Row = Mapping[str, Any]


class LocalVideo(NamedTuple):
    path: Path
    kind: str
    """ "clip" is cut to the span and "video" is whole. With "either", only the file's length can tell."""


class ClipsFolder:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.scan()

    def scan(self) -> None:
        self._files = clips_in(self._folder) if self._folder else {}

    def find(self, row: Row) -> LocalVideo | None:
        names = {row["clip_id"]: "clip"}
        if video := short_name(row["youtube_id"] or ""):
            for name in (video, f"v_{video}"):  # the second is ActivityNet's
                names[name] = "either" if name == row["clip_id"] else "video"
        for name, kind in names.items():
            if self._folder and name in self._files:
                path = self._files[name].resolve()
                if path.is_relative_to(self._folder.resolve()) and path.is_file():  # a link may lead out
                    return LocalVideo(path, kind)
        return None


def span(row: Row) -> tuple[float, float | None]:
    """Return the start and the end. Some corpora have reversed spans, empty ones, or none."""
    start, end = (
        max(time, 0.0) if time is not None and math.isfinite(time) else None
        for time in (row["start_time"], row["end_time"])
    )
    start = start or 0.0
    return (start, None) if end is None or end == start else (min(start, end), max(start, end))


def watch_url(row: Row) -> str | None:
    if not (video := youtube_id(row["youtube_id"] or "")):
        return None
    return f"https://www.youtube.com/watch?v={video}&t={math.floor(span(row)[0])}s"


def embed_url(row: Row) -> str | None:
    if not (video := youtube_id(row["youtube_id"] or "")):
        return None
    start, end = span(row)
    times = f"start={math.floor(start)}" + (f"&end={math.ceil(end)}" if end else "")
    return f"https://www.youtube-nocookie.com/embed/{video}?{times}&autoplay=1&playsinline=1&rel=0"
