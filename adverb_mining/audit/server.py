"""Serve the review page in the background, on the loopback address."""

import socket
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlencode

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from adverb_mining.audit.answer_log import read_answers, reviewer_name
from adverb_mining.audit.review import ReviewBackend
from adverb_mining.audit.web_app import ReviewApp
from adverb_mining.errors import InputError
from adverb_mining.io.reprs import Result

_LOOPBACK = "127.0.0.1"
_OWN_PORTS = range(20_000, 32_000)  # browsers refuse some lower ones, and systems hand out the higher ones
_OWN_PORTS_TO_TRY = 20
_SHUTDOWN_POLL_SECONDS = 0.05
_WAIT_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Review(Result):
    """A running review page. Use it in a `with` block, or `close` it.

    Attributes:
        url: The page's address.
        rows: The number of rows in the sample.
        local_videos: How many of them play from a file.
        youtube_videos: How many others play from YouTube.
    """

    url: str
    rows: int
    local_videos: int
    youtube_videos: int
    _server: BaseWSGIServer = field(repr=False)
    _thread: threading.Thread = field(repr=False)

    def wait(self) -> None:
        """Block until the page is closed from another thread, or until Ctrl-C."""
        while self._thread.is_alive():
            self._thread.join(_WAIT_POLL_SECONDS)  # on Windows, Ctrl-C cannot end a wait that has no limit

    def close(self) -> None:
        """Stop the server and free its port."""
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _QuietHandler(WSGIRequestHandler):
    """Werkzeug's request handler, without its line of log for each request."""

    timeout = 300
    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *arguments: Any) -> None:
        """Print nothing."""


def start_review(backend: ReviewBackend, reviewer: str | None, port: int) -> Review:
    """Start serving the review page in a thread of its own.

    Args:
        backend: The audit to review.
        reviewer: The name to put in the page's address. Without one, the page asks.
        port: The port to listen on, or 0 for a free one that is the same each time.
    """
    query = ""
    if reviewer is not None:
        read_answers(backend.audit.folder, reviewer)  # a damaged log is better reported here than in the page
        query = "?" + urlencode({"reviewer": reviewer_name(reviewer)})
    local_videos, youtube_videos = backend.count_videos()
    app = ReviewApp(backend)
    # Left to bind a busy port itself, Werkzeug prints and exits. On Windows it would let two servers share one.
    listener = _listen(port) if port else _listen_on_own_port(bytes(backend.audit.folder.resolve()) + query.encode())
    with listener:  # the server keeps a copy of its own
        server = make_server(_LOOPBACK, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno())
    thread = threading.Thread(target=server.serve_forever, args=(_SHUTDOWN_POLL_SECONDS,), daemon=True)
    thread.start()
    return Review(
        url=f"http://localhost:{server.port}/{query}",
        rows=len(backend.audit.rows),
        local_videos=local_videos,
        youtube_videos=youtube_videos,
        _server=server,
        _thread=thread,
    )


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on port {port}: {error}. Give another `port`, or none.") from None


def _listen_on_own_port(audit_and_reviewer: bytes) -> socket.socket:
    """The same command gets the same port, so that a tab which is still open finds its server again."""
    first = _OWN_PORTS[zlib.crc32(audit_and_reviewer) % len(_OWN_PORTS)]
    for port in range(first, first + _OWN_PORTS_TO_TRY):
        with suppress(InputError):
            return _listen(port)
    return _listen(0)
