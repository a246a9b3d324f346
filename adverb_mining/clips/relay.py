"""A private web server on the loopback address, from which ffmpeg reads what yt-dlp's client fetches."""

import secrets
import socket
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from typing import Any

from yt_dlp.utils import parse_http_range

from adverb_mining.clips.ffmpeg import FfmpegInput
from adverb_mining.clips.remote_files import CONTAINERS
from adverb_mining.clips.visit import PIECE_BYTES, Visit

_INPUT_OPTIONS = ("-protocol_whitelist", "http,tcp", "-format_whitelist", CONTAINERS)
_POLL_SECONDS = 0.01
_SECONDS_TO_ASK = 10

ReadFrom = Callable[[int], tuple[Iterable[bytes], int]]
"""Returns a file's bytes from a place on, and its whole size."""


class Relay(TCPServer):
    """Serves only what it is given, each at an address that cannot be guessed. An error in reading ends the `visit`."""

    def __init__(self, visit: Visit) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._visit = visit
        self.files: dict[str, ReadFrom] = {}

    def offer(self, read_from: ReadFrom, lead: float) -> FfmpegInput:
        """Return an input with this `lead`, whose bytes come from `read_from`."""
        path = f"/{secrets.token_hex(16)}"
        self.files[path] = read_from
        return FfmpegInput(f"http://127.0.0.1:{self.server_address[1]}{path}", _INPUT_OPTIONS, lead)

    def process_request(self, request: Any, client_address: Any) -> None:
        """Answer a `request` from a `client_address` in a thread that ends with the visit."""
        self._visit.start_thread(partial(self._answer, request, client_address))

    def _answer(self, connection: socket.socket, client_address: Any) -> None:
        with connection:
            try:
                self.finish_request(connection, client_address)
            except Exception as error:
                # This comes before the closing, which ffmpeg could take for the end of the video.
                self._visit.fail(error)


@contextmanager
def running_relay(visit: Visit) -> Iterator[Relay]:
    """Yield a relay that serves during a `visit`."""
    with Relay(visit) as relay:
        visit.start_thread(partial(relay.serve_forever, _POLL_SECONDS))
        try:
            yield relay
        finally:
            relay.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Relay
    timeout = _SECONDS_TO_ASK

    def handle(self) -> None:
        with suppress(ConnectionError):  # ffmpeg hangs up when it seeks, and when it has enough
            super().handle()

    def do_GET(self) -> None:
        self.connection.settimeout(None)  # the encoder sets the pace
        # Whatever waits in this buffer has been fetched, and may never be needed.
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, PIECE_BYTES)
        if self.path in self.server.files:
            self._send_file(self.server.files[self.path])
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send_file(self, read_from: ReadFrom) -> None:
        start = parse_http_range(self.headers["Range"])[0] or 0
        pieces, size = read_from(start)
        self.send_response(HTTPStatus.PARTIAL_CONTENT)
        self.send_header("Accept-Ranges", "bytes")
        self.send_header("Connection", "close")
        self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(max(size - start, 0)))
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece)

    def log_message(self, *_: Any) -> None:
        pass
