"""Cut clips from the streams that yt-dlp finds. Its client fetches every byte, and ffmpeg never talks to the site."""

import math
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from adverb_mining.clips.cutter import Cutter
from adverb_mining.clips.ffmpeg import FfmpegInput, lead_for
from adverb_mining.clips.hls import Playlist, SegmentReader, read_playlists
from adverb_mining.clips.ledger import Entry
from adverb_mining.clips.pacing import Pacer
from adverb_mining.clips.relay import Relay, running_relay
from adverb_mining.clips.remote_files import RemoteFile, SeekableFile, Stream
from adverb_mining.clips.site import Site
from adverb_mining.clips.verifying import check_starts_inside, verify_cut
from adverb_mining.clips.visit import Visit
from adverb_mining.io.file_stems import CLIP_SUFFIX

_SEEKABLE = "[protocol~='^(https?|m3u8|m3u8_native)$']"
_SITE_ROUNDING = 1.0
"""A site states a video's length in whole seconds."""


def stream_choice(resolution: int) -> dict[str, Any]:
    """Return yt-dlp's options for the smallest download of this resolution, in a form that can be read in part."""
    size = f"res:{resolution}" if resolution else "res"
    return {
        "format": f"bv*{_SEEKABLE}+ba{_SEEKABLE}/b{_SEEKABLE}/bv*{_SEEKABLE}",
        "format_sort": [size, "proto", "vcodec:h264", "acodec:aac"],
        "allow_multiple_audio_streams": True,  # _chosen_streams decides whether the picture needs a second
    }


class RemoteVideo(NamedTuple):
    """The sources of a video's picture and then its sound, and the length in seconds that the site states."""

    sources: list[Stream | Playlist]
    seconds: float | None


class SiteCutter(Cutter):
    """A `Fetcher` that cuts clips from the streams of a video site."""

    costly = True

    def __init__(self, site: Site, resolution: int, pacer: Pacer) -> None:
        super().__init__(resolution, pacer)
        self._site = site
        self.settings = site.settings

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted clip that has a bad span, or whose video has no address."""
        super().check_request(wanted)
        self._site.address(wanted.video)

    def open(self, video: str | None) -> RemoteVideo:
        """Ask the site for a video's streams."""
        info = self._site.describe(video).info
        streams = _chosen_streams(info)
        # YouTube refuses a stream until its advertisement would have ended.
        available_at = max(stream.get("available_at") or 0 for stream in streams)
        self._pacer.sleep(available_at - time.time())
        sources = self._site.visit(lambda visit: _sources(visit, streams))
        return RemoteVideo(sources, _listed_seconds(sources[0]) or info.get("duration"))

    def fetch(self, opened: RemoteVideo, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        """Cut the wanted clip from the opened video to `partial`. Return its entry and its suffix."""
        start = wanted.start or 0.0
        check_starts_inside(start, opened.seconds, margin=-_SITE_ROUNDING)
        end = min(filter(None, [wanted.end, opened.seconds]), default=start)
        with TemporaryDirectory(dir=partial.parent, ignore_cleanup_errors=True) as scratch:
            video_seconds = self._site.visit(
                lambda visit: self._cut_remote(visit, opened, wanted, partial, Path(scratch)),
                span_seconds=max(end - start, 0),
                writes=partial,
            )
        return verify_cut(wanted, partial, video_seconds), CLIP_SUFFIX

    def _cut_remote(self, visit: Visit, video: RemoteVideo, clip: Entry, partial: Path, scratch: Path) -> float | None:
        """Write a clip's span to `partial`, and return where the video ends, if that is known."""
        with running_relay(visit) as relay:
            inputs = []
            for number, source in enumerate(video.sources):
                inputs.append(_input(visit, relay, source, clip, scratch / str(number)))
            return self._cut(inputs, clip, partial, _listed_seconds(video.sources[0]), visit.ended)


def _chosen_streams(info: dict[str, Any]) -> list[Stream]:
    """The picture's stream, and then the sound's if that is apart."""
    streams: list[Stream] = info.get("requested_formats") or [info]
    sound_codec = streams[0].get("acodec")
    # Where a master playlist names no codecs, yt-dlp would take it that the picture has sound.
    may_be_silent = sound_codec == "none" or (sound_codec is None and _is_hls(streams[0]))
    return streams if may_be_silent else streams[:1]


def _is_hls(stream: Stream) -> bool:
    return bool(stream["protocol"].startswith("m3u8"))


def _sources(visit: Visit, streams: list[Stream]) -> list[Stream | Playlist]:
    sources: list[Stream | Playlist] = []
    for stream in streams:
        if _is_hls(stream):
            sources += read_playlists(visit, stream)
        else:
            sources.append(stream)
    return sources


def _listed_seconds(source: Stream | Playlist) -> float | None:
    return source.segments[-1].end if isinstance(source, Playlist) else None


def _input(visit: Visit, relay: Relay, source: Stream | Playlist, clip: Entry, scratch: Path) -> FfmpegInput:
    if isinstance(source, Playlist):
        return SegmentReader(visit, source).span_input(clip.start or 0.0, clip.end or math.inf, relay, scratch)
    file = SeekableFile(RemoteFile(visit, source, source["url"]), scratch)
    return relay.offer(file.read_from, lead_for(f".{source['ext']}"))
