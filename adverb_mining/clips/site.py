"""Ask a video site about a video, through yt-dlp."""

import hashlib
import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from yt_dlp import YoutubeDL
from yt_dlp.cookies import CookieLoadError, YoutubeDLCookieJar, load_cookies
from yt_dlp.version import __version__ as yt_dlp_version

from adverb_mining.clips.addresses import address, check_template
from adverb_mining.clips.failures import failure_from
from adverb_mining.clips.states import NO_ADDRESS, Failure
from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source

TIMEOUT_SECONDS = 30
# yt-dlp's messages come back as exceptions. They are also logged, for a program that sets logging up.
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())
_OPTIONS = {
    "logger": _log,
    "color": "never",
    "noprogress": True,
    "noplaylist": True,
    "extract_flat": "in_playlist",
    "playlist_items": "1",
    "check_formats": False,
    "socket_timeout": TIMEOUT_SECONDS,
}


class Site:
    def __init__(
        self, options: dict[str, Any], cookies: Source | None, browser: str | None, url_template: str | None
    ) -> None:
        check_template(url_template)
        self._options, self._template = _OPTIONS | options, url_template
        self._idle: SimpleQueue[YoutubeDL] = SimpleQueue()
        self.cookies = _read_cookies(cookies, browser)
        # A browser's cookies change by the minute, so only its name counts.
        viewer = browser or sorted((one.domain, one.name, one.value or "") for one in self.cookies)
        self.settings = hashlib.sha256(repr((yt_dlp_version, url_template, viewer)).encode()).hexdigest()[:12]

    def address(self, video: str | None) -> str:
        return address(video, self._template)

    def describe(self, video: str | None) -> dict[str, Any]:
        """Return yt-dlp's account of a video, with its streams chosen. Nothing is downloaded."""
        page = self.address(video)
        with self.client() as client:
            info = client.extract_info(page, download=False)
        if info.get("_type", "video") != "video" or info.get("is_live"):
            raise Failure(NO_ADDRESS, "a playlist or a live stream")
        return info

    @contextmanager
    def client(self) -> Iterator[YoutubeDL]:
        """Lend a client to one thread. Clients are kept, as each remembers the site's player and connections."""
        try:
            client = self._idle.get_nowait()
        except Empty:
            client = YoutubeDL(dict(self._options))
            client.cookiejar = self.cookies
        try:
            yield client
        except Exception as error:  # an extractor that meets an odd page can raise anything
            raise failure_from(str(error) or repr(error)) from error
        finally:
            self._idle.put(client)

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()


def _read_cookies(path: Source | None, browser: str | None) -> YoutubeDLCookieJar:
    """Given a path, yt-dlp would write the cookies back to it, and a kill could lose them."""
    if path and browser:
        raise InputError("Give --cookies or --cookies-from-browser, not both.")
    if browser:
        name, _, profile = browser.partition(":")
        try:
            return load_cookies(None, (name.lower(), profile or None), None)
        except CookieLoadError as error:
            raise InputError(f"--cookies-from-browser {browser}: {error.__context__}. Or give --cookies.") from None
    jar = YoutubeDLCookieJar()
    if path:
        file = File(Path(path).expanduser())
        if not file.path.is_file():
            raise InputError(f"{file}: no such file. Check the path.")
        text = io.StringIO(file.text(), newline=None)
        try:
            with redirect_stderr(io.StringIO()):  # yt-dlp prints each line that it cannot read, secret and all
                jar.load(text)
        except OSError:
            jar.clear()
        if not len(jar):
            raise InputError(f"{file}: holds no cookies in the Netscape format. Export them again as cookies.txt.")
    return jar
