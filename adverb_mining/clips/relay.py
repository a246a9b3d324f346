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

ReadFrom = Callable[[int], tuple[Iterable[bytes], int | None]]
"""Returns a file's bytes from a place on, and its whole size. One that has no size is only read from its start."""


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

    def offer_unsized(self, pieces: Callable[[], Iterable[bytes]]) -> FfmpegInput:
        """Return an input that is read from its start, as the `pieces` are made."""
        source = self.offer(lambda _: (pieces(), None), lead=0)
        # Without this, ffmpeg 9 takes the last chunk of an answer for a broken connection.
        return source._replace(options=[*source.options, "-multiple_requests", "1"])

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
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = _SECONDS_TO_ASK

    def handle(self) -> None:
        with suppress(ConnectionError):  # ffmpeg hangs up when it seeks, and when it has enough
            super().handle()

    def do_GET(self) -> None:
        self.connection.settimeout(None)  # the encoder sets the pace
        if self.path not in self.server.files:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        start = parse_http_range(self.headers["Range"])[0] or 0
        pieces, size = self.server.files[self.path](start)
        if size is None:
            self._send_in_chunks(pieces)
        else:
            self._send_range(pieces, start, size)

    def _send_in_chunks(self, pieces: Iterable[bytes]) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Connection", "close")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for piece in filter(None, pieces):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def _send_range(self, pieces: Iterable[bytes], start: int, size: int) -> None:
        # Whatever waits in this buffer has been fetched, and may never be needed.
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, PIECE_BYTES)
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
