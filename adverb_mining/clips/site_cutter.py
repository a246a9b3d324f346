"""Cut clips from the streams that yt-dlp finds."""

import time
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from adverb_mining.clips.addresses import is_web_address
from adverb_mining.clips.clip_names import CLIP_SUFFIX
from adverb_mining.clips.cutter import Cutter
from adverb_mining.clips.ffmpeg import FfmpegInput
from adverb_mining.clips.ledger import Entry
from adverb_mining.clips.pacing import Pacer
from adverb_mining.clips.site import Site
from adverb_mining.clips.states import FAILED, Failure
from adverb_mining.clips.verifying import check_starts_inside, verify_cut

_SEEKABLE = "[protocol~='^(https?|m3u8|m3u8_native)$']"
_NETWORK_OPTIONS = (
    *("-protocol_whitelist", "http,https,httpproxy,tcp,tls,crypto"),
    *("-rw_timeout", "30000000"),  # microseconds
    *("-reconnect", "1", "-reconnect_delay_max", "2"),
)
_SITE_ROUNDING = 1.0
"""A site states a video's length in whole seconds."""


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


class SiteCutter(Cutter):
    """A `Fetcher` that cuts clips from the streams of a video site.

    ffmpeg is run here, not by yt-dlp, which drops its messages: a 429 would look like any other failure.
    """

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
