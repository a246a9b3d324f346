"""Fetch clips: from the streams that yt-dlp finds, or from videos on disk."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from adverb_mining.clips.addresses import is_web_address
from adverb_mining.clips.ffmpeg import Input, cut, file_input
from adverb_mining.clips.file_names import clip_file_name, clips_in
from adverb_mining.clips.ledger import CLIPS, Entry
from adverb_mining.clips.pacing import Pacer
from adverb_mining.clips.states import BAD_SPAN, FAILED, NO_VIDEO, Failure
from adverb_mining.clips.verifying import check_starts_inside, decoded_length, judge
from adverb_mining.clips.video_files import TRIMMED, WHOLE, VideoFiles
from adverb_mining.errors import InputError, OutputError

if TYPE_CHECKING:
    from adverb_mining.clips.site import Site

_LATEST_TIME = 1_000_000
_SEEKABLE = "[protocol~='^(https?|m3u8|m3u8_native)$']"
_NETWORK_OPTIONS = (
    *("-protocol_whitelist", "http,https,httpproxy,tcp,tls,crypto", "-rw_timeout", "30000000"),
    *("-reconnect", "1", "-reconnect_delay_max", "2"),
)
_TRIMMED_SLACK = 2.0


class _Cutter:
    kind = CLIPS

    def __init__(self, resolution: int, pacer: Pacer) -> None:
        self._resolution, self._pacer = resolution, pacer

    def names(self, wanted: Entry, *, marked: bool) -> list[str]:
        return [clip_file_name(wanted.id, marked=marked)]

    def check_request(self, wanted: Entry) -> None:
        start, end = wanted.start or 0.0, _LATEST_TIME if wanted.end is None else wanted.end
        if not 0 <= start < end <= _LATEST_TIME:
            raise Failure(BAD_SPAN, f"from {wanted.start} to {wanted.end}")

    def fits(self, wanted: Entry, path: Path) -> bool:
        length = decoded_length(path)
        return wanted.end is None or length.matches(wanted.end - (wanted.start or 0.0))

    def _cut(self, inputs: list[Input], clip: Entry, partial: Path) -> Entry:
        video_seconds = cut(inputs, clip.start or 0.0, clip.end, partial, self._resolution, self._pacer.stopping)
        return judge(clip, partial, video_seconds)


def stream_choice(resolution: int) -> dict[str, Any]:
    """yt-dlp's options for the smallest download that is sharp enough, in a form that ffmpeg can seek in."""
    return {
        "format": f"bv*{_SEEKABLE}+ba{_SEEKABLE}/b{_SEEKABLE}/bv*{_SEEKABLE}",
        "format_sort": [f"res:{resolution}" if resolution else "res", "proto", "vcodec:h264", "acodec:aac"],
    }


class SiteCutter(_Cutter):
    """ffmpeg is run here, not by yt-dlp, which drops its messages: a 429 would look like any other failure."""

    costly = True

    def __init__(self, site: "Site", resolution: int, pacer: Pacer) -> None:
        super().__init__(resolution, pacer)
        self._site, self.settings = site, site.settings

    def check_request(self, wanted: Entry) -> None:
        super().check_request(wanted)
        self._site.address(wanted.video)

    def open(self, video: str | None) -> tuple[list[Input], float | None]:
        info = self._site.describe(video)
        streams = info.get("requested_formats") or [info]
        # YouTube refuses a stream until its advertisement would have ended.
        self._pacer.sleep(max(stream.get("available_at") or 0 for stream in streams) - time.time())
        return [self._input(stream) for stream in streams], info.get("duration")

    def fetch(self, opened: tuple[list[Input], float | None], wanted: Entry, partial: Path) -> tuple[Entry, str]:
        inputs, rounded_seconds = opened
        check_starts_inside(wanted.start or 0.0, rounded_seconds, margin=-1)
        return self._cut(inputs, wanted, partial), ".mp4"

    def _input(self, stream: dict[str, Any]) -> Input:
        url, options = stream["url"], [*_NETWORK_OPTIONS]
        if not is_web_address(url.partition("?")[0][:1000]):
            raise Failure(FAILED, "the site gave a stream that is not on the web")
        if headers := stream.get("http_headers"):
            options += ["-headers", "".join(f"{name}: {value}\r\n" for name, value in headers.items())]
        # ffmpeg compares a cookie's domain with the host and its port.
        port = f":{number}" if (number := urlsplit(url).port) else ""
        if cookies := self._site.cookies.get_cookies_for_url(url):
            lines = (f"{one.name}={one.value}; path={one.path}; domain={one.domain}{port};\n" for one in cookies)
            options += ["-cookies", "".join(lines)]
        return Input(url, options)


class DiskCutter(_Cutter):
    costly = False
    settings = "from disk"

    def __init__(self, videos: Path, out: Path, resolution: int, pacer: Pacer) -> None:
        super().__init__(resolution, pacer)
        if out.exists() and videos.exists() and out.samefile(videos):
            raise OutputError(f"{out}: is also the folder of --from. Give another --out.")
        found = clips_in(videos, skip=out)
        if not found:
            raise InputError(f"{videos}: holds no video files. Give --from the folder of your videos.")
        self._files = VideoFiles(found)

    def check_request(self, wanted: Entry) -> None:
        super().check_request(wanted)
        if not self._files.find(wanted.id, wanted.video or wanted.id):
            raise Failure(NO_VIDEO, f"no file is named after {(wanted.video or wanted.id)[:80]!r}")

    def open(self, video: str | None) -> None:
        """Each clip finds its own file, as some may be there already trimmed."""

    def fetch(self, opened: None, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        video = self._files.find(wanted.id, wanted.video or wanted.id, prefer=WHOLE)
        assert video
        if video.kind != TRIMMED:
            return self._cut([file_input(video.path)], wanted, partial), ".mp4"
        # MSR-VTT and VATEX are handed round as trimmed clips, named after the clip.
        path, span = video.path, (wanted.end or math.inf) - (wanted.start or 0.0)
        trimmed = wanted._replace(start=None, end=span if wanted.end else None)
        seconds = cut([file_input(path)], 0.0, trimmed.end, partial, self._resolution, self._pacer.stopping)
        if seconds and seconds > span + _TRIMMED_SLACK:
            raise Failure(FAILED, f"{path.name} lasts {seconds:g} s. If it is the whole video, name it after that")
        return judge(trimmed, partial, seconds)._replace(start=wanted.start, end=wanted.end), ".mp4"
