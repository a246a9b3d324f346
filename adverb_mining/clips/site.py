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

from adverb_mining.clips.addresses import check_template, page_address
from adverb_mining.clips.failures import failure_from
from adverb_mining.clips.states import NO_ADDRESS, REVISION, Failure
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
    """The site that a run asks, as yt-dlp reaches it.

    Args:
        options: yt-dlp's options, on top of those that every run has.
        cookies: A cookies.txt.
        browser: The browser whose cookies to use instead, as NAME or NAME:PROFILE.
        url_template: The address of another site than YouTube, with {id} in it.

    Attributes:
        cookies: The cookies that all clients share.
        settings: The hash of all that a failure may depend on, for the ledger.
    """

    def __init__(
        self, options: dict[str, Any], cookies: Source | None, browser: str | None, url_template: str | None
    ) -> None:
        check_template(url_template)
        self._options = _OPTIONS | options
        self._template = url_template
        self._idle_clients: SimpleQueue[YoutubeDL] = SimpleQueue()
        self.cookies = _read_cookies(cookies, browser)
        self.settings = _settings_hash(self.cookies, browser, url_template)

    def address(self, video: str | None) -> str:
        """Return the address of a video's page, or raise a Failure if it has none."""
        return page_address(video, self._template)

    def describe(self, video: str | None) -> dict[str, Any]:
        """Return yt-dlp's information on a video, with its streams chosen. Nothing is downloaded."""
        page = self.address(video)
        with self.client() as client:
            info = client.extract_info(page, download=False)
        if info.get("_type", "video") != "video" or info.get("is_live"):
            raise Failure(NO_ADDRESS, "a playlist or a live stream")
        return info

    @contextmanager
    def client(self) -> Iterator[YoutubeDL]:
        """Lend a client to one thread, and turn its errors into Failures."""
        # Clients are kept, as each remembers the site's player and connections.
        try:
            client = self._idle_clients.get_nowait()
        except Empty:
            client = YoutubeDL(dict(self._options))
            client.cookiejar = self.cookies
        try:
            yield client
        except Exception as error:  # an extractor that meets an odd page can raise anything
            raise failure_from(str(error) or repr(error)) from error
        finally:
            self._idle_clients.put(client)

    def close(self) -> None:
        """Close the connections of every client."""
        while not self._idle_clients.empty():
            self._idle_clients.get().close()


def _settings_hash(cookies: YoutubeDLCookieJar, browser: str | None, url_template: str | None) -> str:
    # A browser's cookies change by the minute, so only its name counts.
    viewer = browser or sorted((cookie.domain, cookie.name, cookie.value or "") for cookie in cookies)
    settings = repr((yt_dlp_version, url_template, viewer))
    return REVISION + hashlib.sha256(settings.encode()).hexdigest()[:12]


def _read_cookies(path: Source | None, browser: str | None) -> YoutubeDLCookieJar:
    if path and browser:
        raise InputError("Give `cookies` or `cookies_from_browser`, not both.")
    if browser:
        return _browser_cookies(browser)
    if path:
        return _file_cookies(File(Path(path).expanduser()))
    return YoutubeDLCookieJar()


def _browser_cookies(browser: str) -> YoutubeDLCookieJar:
    name, _, profile = browser.partition(":")
    try:
        return load_cookies(None, (name.lower(), profile or None), None)
    except CookieLoadError as error:
        raise InputError(f"`cookies_from_browser` {browser}: {error.__context__}. Or give `cookies`.") from None


def _file_cookies(file: File) -> YoutubeDLCookieJar:
    if not file.path.is_file():
        raise InputError(f"{file}: no such file. Check the path.")
    # Given the path, yt-dlp would write the cookies back to it, and a kill could lose them.
    text = io.StringIO(file.text(), newline=None)
    jar = YoutubeDLCookieJar()
    try:
        with redirect_stderr(io.StringIO()):  # yt-dlp prints each line that it cannot read, secret and all
            jar.load(text)
    except OSError:
        jar.clear()
    if len(jar) == 0:
        raise InputError(f"{file}: holds no cookies in the Netscape format. Export them again as cookies.txt.")
    return jar
