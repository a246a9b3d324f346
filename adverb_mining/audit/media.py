"""Where a row's video can be watched: a file of the clips folder, or YouTube."""

import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from adverb_mining.clips.clip_names import list_videos
from adverb_mining.clips.folder_listing import report_passed_over
from adverb_mining.clips.path_index import report_refusals
from adverb_mining.clips.video_files import LocalVideo, VideoFiles
from adverb_mining.corpora import youtube

Row = Mapping[str, Any]


class ClipsFolder:
    """The video files that the review page may serve for its `rows`: those inside `folder`, if there is one."""

    def __init__(self, folder: Path | None, rows: Collection[Row]) -> None:
        self._folder = folder
        self._clips = [(row["clip_id"], row["youtube_id"]) for row in rows]
        self._files = VideoFiles(Path(), [], [])
        if folder:
            report_passed_over(folder, self.scan())
            report_refusals(self._files.refusal(*clip) for clip in self._clips if not self._files.matches(*clip))

    def scan(self) -> dict[str, str]:
        """List the folder again, and return why some files are passed over."""
        if self._folder is None:
            return {}
        listing = list_videos(self._folder)
        self._files = VideoFiles(self._folder, listing.files, self._clips)
        return listing.passed_over

    def find(self, row: Row) -> LocalVideo | None:
        """Return the trimmed clip of a row, or else its whole video."""
        if self._folder is None:
            return None
        for video in self._files.matches(row["clip_id"], row["youtube_id"]):
            path = video.path.resolve()
            is_inside = path.is_relative_to(self._folder.resolve())  # a link may lead out
            if is_inside and path.is_file() and not video.is_of_another_span(row["start_time"], row["end_time"]):
                return video
        return None

    def refusal(self, row: Row) -> str | None:
        """Return why a row that has no file gets none of those that come close, if there are any."""
        for video in self._files.matches(row["clip_id"], row["youtube_id"]):
            if video.is_of_another_span(row["start_time"], row["end_time"]):
                return f"{video.path} was cut for another span"
        refusal = self._files.refusal(row["clip_id"], row["youtube_id"])
        return refusal.reason if refusal else None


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
