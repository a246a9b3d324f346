"""Where a row's video can be watched: a file of the clips folder, or YouTube."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from adverb_mining.clips.clip_names import clips_in
from adverb_mining.clips.video_files import LocalVideo, VideoFiles
from adverb_mining.corpora import youtube

Row = Mapping[str, Any]


class ClipsFolder:
    """The video files that the review page may serve: those inside `folder`, or none if there is no folder."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.scan()

    def scan(self) -> None:
        """List the folder again."""
        self._files = VideoFiles(clips_in(self._folder) if self._folder else {})

    def find(self, row: Row) -> LocalVideo | None:
        """Return the trimmed clip of a row, or else its whole video."""
        if self._folder is None:
            return None
        for video in self._files.matches(row["clip_id"], row["youtube_id"]):
            path = video.path.resolve()
            if path.is_relative_to(self._folder.resolve()) and path.is_file():  # a link may lead out
                return LocalVideo(path, video.kind)
        return None


def span(row: Row) -> tuple[float, float | None]:
    """Return a row's start and end. Some corpora have reversed spans, empty ones, or none."""
    start = _usable_time(row["start_time"]) or 0.0
    end = _usable_time(row["end_time"])
    if end is None or end == start:
        return start, None
    return min(start, end), max(start, end)


def _usable_time(seconds: float | None) -> float | None:
    if seconds is None or not math.isfinite(seconds):
        return None
    return max(seconds, 0.0)


class YouTubeLinks:
    """The addresses of those of an audit's `rows` whose video is really on YouTube."""

    def __init__(self, rows: pa.Table) -> None:
        self._ids = youtube.ids_on_youtube(rows["youtube_id"].to_pylist())

    def watch_url(self, row: Row) -> str | None:
        """Return the address of YouTube's page at a row's start, if it has one."""
        if row["youtube_id"] not in self._ids:
            return None
        start, _ = span(row)
        return youtube.watch_address(self._ids[row["youtube_id"]], start)

    def embed_url(self, row: Row) -> str | None:
        """Return the address of YouTube's player for a row's span, if it has one."""
        if row["youtube_id"] not in self._ids:
            return None
        start, end = span(row)
        return youtube.embed_address(self._ids[row["youtube_id"]], start, end)
