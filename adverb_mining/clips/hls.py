"""Fetch just the segments of an HLS stream that hold a span, and place them in the video's time.

ffmpeg's own reader of playlists is not used: in version 5 it cannot seek in fragmented MP4.
"""

import io
import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs

import av
from yt_dlp.aes import aes_cbc_decrypt_bytes, unpad_pkcs7
from yt_dlp.utils import update_url_query

from adverb_mining.clips.ffmpeg import FfmpegInput, file_input
from adverb_mining.clips.playlists import Resource, Segment, read_segments, renditions
from adverb_mining.clips.relay import Relay
from adverb_mining.clips.remote_files import CONTAINERS, RemoteFile, Stream
from adverb_mining.clips.states import FAILED, Failure
from adverb_mining.clips.visit import Visit

_PROBE_OPTIONS = {"format_whitelist": CONTAINERS}
_RESOURCES_KEPT = 8
_KEY_BYTES = 16
_ROUNDING = 0.0005
"""Timestamps are rounded by less than this many seconds, and no frame is as short."""
_SOUND_LAG = 0.25
"""By how many seconds a segment's sound may end before its picture."""


class _Times(NamedTuple):
    """The seconds of a segment's first timestamp of any kind, and of its picture or else its sound."""

    opens: float
    start: float
    keyframe: float
    end: float


@dataclass
class Playlist:
    """The segments of a stream, and the timestamps of those that have been read for any of the video's clips."""

    stream: Stream
    segments: list[Segment]
    timestamps: dict[int, _Times] = field(default_factory=dict)


def read_playlists(visit: Visit, stream: Stream) -> list[Playlist]:
    """Return a `stream`'s playlist, read during a `visit`. A master playlist may give a second, for the sound."""
    text = stream.get("hls_media_playlist_data")
    url = stream["url"]
    if not text:
        text, url = _read_text(visit, stream, url)
    texts = [_read_text(visit, stream, address) for address in renditions(text, url)] or [(text, url)]
    return [Playlist(stream, read_segments(text, url)) for text, url in texts]


def _read_text(visit: Visit, stream: Stream, url: str) -> tuple[str, str]:
    file = RemoteFile(visit, stream, url)
    return file.read().decode("utf-8-sig", errors="replace"), file.final_url


class SegmentReader:
    """Reads the segments of a `playlist` during a `visit`."""

    def __init__(self, visit: Visit, playlist: Playlist) -> None:
        self._visit = visit
        self._stream = playlist.stream
        self._segments = playlist.segments
        self._timestamps = playlist.timestamps
        self._given_by_page = playlist.stream.get("hls_aes") or {}
        self._key = cache(self._download_key)
        self._content = lru_cache(_RESOURCES_KEPT)(self._download)

    def span_input(self, start: float, end: float, relay: Relay, folder: Path) -> FfmpegInput:
        """Return the segments from the second `start` to `end` as one input.

        The `relay` sends each as it arrives. Across a discontinuity, they are first saved in a new `folder`.
        """
        runs = [self._first_needed(start)]
        for index in range(runs[0] + 1, self._listed_at(end - _ROUNDING) + 1):
            if self._segments[index].run == index:
                runs.append(index)
        if len(runs) == 1:
            source = relay.offer_unsized(partial(self._run_from, runs[0], end))
        else:
            source = self._save_runs(runs, end, folder)
        # The input is placed a little late, so that rounding never drops the span's first frame.
        return source._replace(begins=self._times(runs[0]).opens + _ROUNDING)

    def _save_runs(self, runs: list[int], end: float, folder: Path) -> FfmpegInput:
        folder.mkdir()
        for index in runs:
            with (folder / str(index)).open("wb") as file:
                file.writelines(self._run_from(index, end))
        # Timestamps start afresh in each run, so ffmpeg is told how far apart the runs are.
        lines = [f"file {runs[0]}\n"]
        for earlier, index in pairwise(runs):
            lines.append(f"duration {self._times(index).opens - self._times(earlier).opens:.6f}\nfile {index}\n")
        script = folder / "runs"
        script.write_text("".join(lines))
        source = file_input(script)
        return source._replace(options=[*source.options, "-format_whitelist", f"concat,{CONTAINERS}", "-f", "concat"])

    def _listed_at(self, second: float) -> int:
        return max(bisect_right(self._segments, second, key=lambda segment: segment.start) - 1, 0)

    def _first_needed(self, start: float) -> int:
        """The segment with the keyframe that the second `start` is decoded from."""
        index = self._listed_at(start + _ROUNDING)
        drift = self._times(index).start - self._segments[index].start
        index = self._listed_at(start + _ROUNDING - drift)
        while index and self._times(index).keyframe > start + _ROUNDING:
            index -= 1
        return index

    def _run_from(self, first: int, end: float) -> Iterator[bytes]:
        header = self._segments[first].header
        if header:
            yield self._content(header)
        for index in range(first, len(self._segments)):
            segment = self._segments[index]
            if segment.run != self._segments[first].run:
                return
            yield self._content(segment.media)
            if self._times(index).end >= end + _SOUND_LAG:
                return

    def _times(self, index: int) -> _Times:
        """A segment's times in the video. They are counted by its timestamps, from the first frame of its run."""
        segment = self._segments[index]
        stamps = self._stamps(index)
        listed = segment.start - self._segments[segment.run].start
        measured = stamps.start - self._stamps(segment.run).start
        start = segment.start
        if abs(measured - listed) < listed / 2:  # bare sound has no timestamps, and others can wrap round
            start += measured - listed
        return _Times(*(second - stamps.start + start for second in stamps))

    def _stamps(self, index: int) -> _Times:
        if index not in self._timestamps:
            segment = self._segments[index]
            header = self._content(segment.header) if segment.header else b""
            self._timestamps[index] = _read_timestamps(header + self._content(segment.media))
        return self._timestamps[index]

    def _download(self, resource: Resource) -> bytes:
        url = _with_query(resource.url, self._stream.get("extra_param_to_segment_url"))
        content = RemoteFile(self._visit, self._stream, url).read(resource.start, resource.stop)
        if resource.key_url is None:
            return content
        iv = self._given("iv") or resource.iv
        return unpad_pkcs7(aes_cbc_decrypt_bytes(content, self._key(resource.key_url), iv))

    def _download_key(self, listed_url: str) -> bytes:
        given = self._given("key")
        if given:
            return given
        query = self._stream.get("extra_param_to_key_url") or self._stream.get("extra_param_to_segment_url")
        url = self._given_by_page.get("uri") or _with_query(listed_url, query)
        key = RemoteFile(self._visit, self._stream, url).read()
        if len(key) != _KEY_BYTES:
            raise Failure(FAILED, "the site sent something else than the stream's key")
        return key

    def _given(self, name: str) -> bytes | None:
        """The key or the IV that the site's page gave, in place of the playlist's."""
        digits = self._given_by_page.get(name)
        return bytes.fromhex(digits.removeprefix("0x").zfill(2 * _KEY_BYTES)) if digits else None


def _with_query(url: str, query: str | None) -> str:
    return update_url_query(url, parse_qs(query)) if query else url


def _read_timestamps(content: bytes) -> _Times:
    try:
        with av.open(io.BytesIO(content), container_options=_PROBE_OPTIONS) as container:
            opens = (container.start_time or 0) / av.time_base
            packets = [packet for packet in container.demux() if packet.pts is not None and not packet.is_discard]
            pictures = [packet for packet in packets if packet.stream.type == "video"]
            starts = []
            keyframes = []
            ends = []
            for packet in pictures or packets:
                starts.append(float(packet.pts * packet.time_base))
                ends.append(float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.is_keyframe:
                    keyframes.append(starts[-1])
            return _Times(opens, min(starts), min(keyframes, default=math.inf), max(ends))
    except (av.FFmpegError, ValueError):
        raise Failure(FAILED, "a segment of the stream holds no picture or sound") from None
