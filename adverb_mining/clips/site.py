"""Ask a video site about a video, through yt-dlp."""

import hashlib
import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, NamedTuple

from yt_dlp import YoutubeDL
from yt_dlp.cookies import CookieLoadError, YoutubeDLCookieJar, load_cookies
from yt_dlp.networking.exceptions import TransportError
from yt_dlp.version import __version__ as yt_dlp_version

from adverb_mining.clips.addresses import check_template, own_names, page_address
from adverb_mining.clips.failures import failure_from, stop_if_disk_full
from adverb_mining.clips.states import NO_ADDRESS, REVISION, Failure, Stopped
from adverb_mining.clips.visit import MessageLog, Result, Visit
from adverb_mining.errors import AdverbMiningError, InputError
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source

TIMEOUT_SECONDS = 30
_OPTIONS = {
    "logger": MessageLog(),
    "color": "never",
    "noprogress": True,
    "noplaylist": True,
    "extract_flat": "in_playlist",
    "playlist_items": "1",
    "check_formats": False,
    "socket_timeout": TIMEOUT_SECONDS,
}


class Description(NamedTuple):
    """yt-dlp's information on a video, and the warnings that came with it."""

    info: dict[str, Any]
    warnings: list[str]


class Site:
    """The site that a run asks, as yt-dlp reaches it.

    Args:
        options: yt-dlp's options, on top of those that every run has.
        cookies: A cookies.txt.
        browser: The browser whose cookies to use instead, as NAME or NAME:PROFILE.
        url_template: The address of another site than YouTube, with {id} in it.
        videos: All the videos of the run. Together they show which are names, and not YouTube's ids.
        stopping: Breaks off every visit as soon as it is set.

    Attributes:
        settings: The hash of all that a failure may depend on, for the ledger.
    """

    def __init__(
        self,
        options: dict[str, Any],
        cookies: Source | None,
        browser: str | None,
        url_template: str | None,
        videos: Sequence[str | None],
        stopping: Event,
    ) -> None:
        check_template(url_template)
        self._options = _OPTIONS | options
        self._template = url_template
        self._videos = videos
        self._stopping = stopping
        self._idle_clients: SimpleQueue[YoutubeDL] = SimpleQueue()
        self._cookies = _read_cookies(cookies, browser)
        self.settings = _settings_hash(self._cookies, browser, url_template)
        self._undo = ExitStack()
        if self._undo.enter_context(_own_authorities()):
            self._options["compat_opts"] = ["no-certifi"]  # or yt-dlp trusts only the authorities that it ships with

    def address(self, video: str | None) -> str:
        """Return the address of a video's page, or raise a Failure if it has none."""
        return page_address(video, self._template, self._own_names)

    def describe(self, video: str | None) -> Description:
        """Ask about a video, and choose its streams. Nothing is downloaded."""
        page = self.address(video)

        def extract(visit: Visit) -> Description:
            return Description(visit.client.extract_info(page, download=False), visit.log.warnings)

        described = self.visit(extract)
        if described.info.get("_type", "video") != "video" or described.info.get("is_live"):
            raise Failure(NO_ADDRESS, "a playlist or a live stream")
        return described

    def visit(self, work: Callable[[Visit], Result], span_seconds: float = 0.0, writes: Path | None = None) -> Result:
        """Do some work with the site, under a deadline, and turn its errors into Failures.

        Args:
            work: Makes its requests through the visit that it is given, or through that visit's client.
            span_seconds: How much of a video it reads, which puts off the deadline.
            writes: The file that it writes, if any.
        """
        visit = Visit(self._idle_client(), span_seconds)
        try:
            return visit.run(work, self._stopping)
        except (Failure, Stopped, AdverbMiningError):
            raise
        except TransportError as error:
            raise failure_from(f"{type(error).__name__}: {error}") from error
        except Exception as error:  # an extractor that meets an odd page can raise anything
            if writes:
                stop_if_disk_full(str(error), writes)
            raise failure_from(str(error) or repr(error)) from error
        finally:
            if visit.is_running():
                visit.client.close()
            else:
                self._idle_clients.put(visit.client)

    @cached_property
    def _own_names(self) -> set[str]:
        return own_names(self._videos)

    def _idle_client(self) -> YoutubeDL:
        """Clients are kept, as each remembers the site's player and connections."""
        try:
            return self._idle_clients.get_nowait()
        except Empty:
            client = YoutubeDL(dict(self._options))
            client.cookiejar = self._cookies
            return client

    def close(self) -> None:
        """Close the connections of every client."""
        while not self._idle_clients.empty():
            self._idle_clients.get().close()
        self._undo.close()


@contextmanager
def _own_authorities() -> Iterator[bool]:
    """Yield whether the environment names authorities to trust. OpenSSL knows only its own variables for that."""
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or ""
    if os.environ.get("SSL_CERT_FILE") or not Path(bundle).is_file():
        yield bool(os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"))
        return
    os.environ["SSL_CERT_FILE"] = bundle
    yield True
    del os.environ["SSL_CERT_FILE"]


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
