"""The two fetchers of clips: from the streams that yt-dlp finds, and from videos on disk."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from adverb_mining.clips.addresses import is_web_address
from adverb_mining.clips.clip_names import CLIP_SUFFIX, clip_file_name, clips_in
from adverb_mining.clips.ffmpeg import FfmpegInput, cut, file_input
from adverb_mining.clips.ledger import CLIPS, Entry
from adverb_mining.clips.pacing import Pacer
from adverb_mining.clips.states import BAD_SPAN, FAILED, NO_VIDEO, Failure
from adverb_mining.clips.verifying import check_starts_inside, decoded_length, verify_cut
from adverb_mining.clips.video_files import TRIMMED, WHOLE, LocalVideo, VideoFiles
from adverb_mining.errors import InputError, OutputError

if TYPE_CHECKING:
    from adverb_mining.clips.site import Site

_LATEST_TIME = 1_000_000
_SEEKABLE = "[protocol~='^(https?|m3u8|m3u8_native)$']"
_NETWORK_OPTIONS = (
    *("-protocol_whitelist", "http,https,httpproxy,tcp,tls,crypto"),
    *("-rw_timeout", "30000000"),  # microseconds
    *("-reconnect", "1", "-reconnect_delay_max", "2"),
)
_SITE_ROUNDING = 1.0
"""A site states a video's length in whole seconds."""
_TRIMMED_SLACK = 2.0
"""By how many seconds a trimmed file may be longer than its span."""


class _Cutter:
    """The part of a `Fetcher` that is the same wherever the video comes from."""

    kind = CLIPS

    def __init__(self, resolution: int, pacer: Pacer) -> None:
        self._resolution = resolution
        self._pacer = pacer

    def names(self, wanted: Entry, *, marked: bool) -> list[str]:
        """Return the one name that the wanted clip's file has, with or without a mark."""
        return [clip_file_name(wanted.id, marked=marked)]

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted clip whose span is empty, reversed or out of range."""
        start = wanted.start or 0.0
        end = _LATEST_TIME if wanted.end is None else wanted.end
        if not 0 <= start < end <= _LATEST_TIME:
            raise Failure(BAD_SPAN, f"from {wanted.start} to {wanted.end}")

    def fits(self, wanted: Entry, path: Path) -> bool:
        """Whether the file at `path` is as long as the wanted clip's span."""
        length = decoded_length(path)
        if wanted.end is None:
            return True
        return length.matches(wanted.end - (wanted.start or 0.0))

    def _cut(self, inputs: list[FfmpegInput], clip: Entry, partial: Path) -> float | None:
        """Write a clip's span to `partial`, and return the length of the video if it states one."""
        return cut(inputs, clip.start or 0.0, clip.end, partial, self._resolution, self._pacer.stopping)


def stream_choice(resolution: int) -> dict[str, Any]:
    """Return yt-dlp's options for the smallest download of this resolution, in a form that ffmpeg can seek in."""
    size = f"res:{resolution}" if resolution else "res"
    return {
        "format": f"bv*{_SEEKABLE}+ba{_SEEKABLE}/b{_SEEKABLE}/bv*{_SEEKABLE}",
        "format_sort": [size, "proto", "vcodec:h264", "acodec:aac"],
    }


class RemoteVideo(NamedTuple):
    """The streams of a video on a site, and the length in seconds that the site states."""

    inputs: list[FfmpegInput]
    seconds: float | None


class SiteCutter(_Cutter):
    """A `Fetcher` that cuts clips from the streams of a video site.

    ffmpeg is run here, not by yt-dlp, which drops its messages: a 429 would look like any other failure.
    """

    costly = True

    def __init__(self, site: "Site", resolution: int, pacer: Pacer) -> None:
        super().__init__(resolution, pacer)
        self._site = site
        self.settings = site.settings

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted clip that has a bad span, or whose video has no address."""
        super().check_request(wanted)
        self._site.address(wanted.video)

    def open(self, video: str | None) -> RemoteVideo:
        """Ask the site for a video's streams."""
        info = self._site.describe(video)
        streams = info.get("requested_formats") or [info]
        # YouTube refuses a stream until its advertisement would have ended.
        available_at = max(stream.get("available_at") or 0 for stream in streams)
        self._pacer.sleep(available_at - time.time())
        inputs = [self._stream_input(stream) for stream in streams]
        return RemoteVideo(inputs, info.get("duration"))

    def fetch(self, opened: RemoteVideo, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        """Cut the wanted clip from the opened video to `partial`. Return its entry and its suffix."""
        check_starts_inside(wanted.start or 0.0, opened.seconds, margin=-_SITE_ROUNDING)
        video_seconds = self._cut(opened.inputs, wanted, partial)
        return verify_cut(wanted, partial, video_seconds), CLIP_SUFFIX

    def _stream_input(self, stream: dict[str, Any]) -> FfmpegInput:
        url = stream["url"]
        # A signed address can be longer than any page's.
        beginning = url.partition("?")[0][:1000]
        if not is_web_address(beginning):
            raise Failure(FAILED, "the site gave a stream that is not on the web")
        options = list(_NETWORK_OPTIONS)
        headers = stream.get("http_headers")
        if headers:
            header_lines = [f"{name}: {value}\r\n" for name, value in headers.items()]
            options += ["-headers", "".join(header_lines)]
        cookies = self._cookie_lines(url)
        if cookies:
            options += ["-cookies", cookies]
        return FfmpegInput(url, options)

    def _cookie_lines(self, url: str) -> str:
        # ffmpeg compares a cookie's domain with the host and its port.
        port = urlsplit(url).port
        lines = ""
        for cookie in self._site.cookies.get_cookies_for_url(url):
            domain = f"{cookie.domain}:{port}" if port else cookie.domain
            lines += f"{cookie.name}={cookie.value}; path={cookie.path}; domain={domain};\n"
        return lines


class DiskCutter(_Cutter):
    """A `Fetcher` that cuts clips from the files of the folder `videos`."""

    costly = False
    settings = "from disk"

    def __init__(self, videos: Path, out: Path, resolution: int, pacer: Pacer) -> None:
        super().__init__(resolution, pacer)
        if out.exists() and videos.exists() and out.samefile(videos):
            raise OutputError(f"{out}: is also the folder of `from_`. Give another `out`.")
        files = clips_in(videos, skip=out)
        if not files:
            raise InputError(f"{videos}: holds no video files. Give `from_` the folder of your videos.")
        self._files = VideoFiles(files)

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted clip that has a bad span, or no file in the folder."""
        super().check_request(wanted)
        self._file_for(wanted)

    def open(self, video: str | None) -> None:
        """Do nothing for a video. Each clip finds its own file, as some may be there already trimmed."""

    def fetch(self, opened: None, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        """Cut the wanted clip to `partial`, with nothing opened. Return its entry and its suffix."""
        video = self._file_for(wanted)
        if video.kind == TRIMMED:  # as MSR-VTT and VATEX are handed round
            return self._convert_trimmed(video.path, wanted, partial), CLIP_SUFFIX
        video_seconds = self._cut([file_input(video.path)], wanted, partial)
        return verify_cut(wanted, partial, video_seconds), CLIP_SUFFIX

    def _file_for(self, clip: Entry) -> LocalVideo:
        # If a row names no video, the file named after the clip is the whole video.
        video_name = clip.video or clip.id
        video = self._files.find(clip.id, video_name, prefer=WHOLE)
        if video is None:
            raise Failure(NO_VIDEO, f"no file is named after {video_name[:80]!r}")
        return video

    def _convert_trimmed(self, path: Path, clip: Entry, partial: Path) -> Entry:
        span_seconds = (clip.end or math.inf) - (clip.start or 0.0)
        from_zero = clip._replace(start=None, end=span_seconds if clip.end else None)
        file_seconds = self._cut([file_input(path)], from_zero, partial)
        if file_seconds and file_seconds > span_seconds + _TRIMMED_SLACK:
            raise Failure(FAILED, f"{path.name} lasts {file_seconds:g} s. If it is the whole video, name it after that")
        verified = verify_cut(from_zero, partial, file_seconds)
        return verified._replace(start=clip.start, end=clip.end)
