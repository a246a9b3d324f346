"""The review page's web server. It listens on loopback, and answers only its own page."""

import json
import mimetypes
import os
import re
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qs

from adverb_mining.audit.review import AnsweredElsewhere, Desk
from adverb_mining.errors import AdverbMiningError

_PAGE = Path(__file__).with_name("page")
_ASSETS = {
    "/": ("index.html", "text/html"),
    "/review.css": ("review.css", "text/css"),
    "/review.js": ("review.js", "text/javascript"),
    "/player.js": ("player.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; media-src 'self'; "
    "connect-src 'self'; img-src data:; frame-src https://www.youtube-nocookie.com; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",  # YouTube's player needs one, but not the reviewer's name
    "Cache-Control": "no-store",
}
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1)(:\d+)?")  # any port, as an SSH tunnel may change it
_RANGE = re.compile(r"bytes=(\d{1,18})?-(\d{1,18})?")
_MAX_BODY = 4096


class ReviewServer(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name == "posix"  # on Windows it would let two servers share a port
    request_queue_size = 64

    def __init__(self, desk: Desk, port: int) -> None:
        self.desk = desk
        super().__init__(("127.0.0.1", port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 300
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a browser hangs up on a video whenever it seeks or moves on
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def do_GET(self) -> None:
        if not self._is_from_own_page():
            return self._fail(HTTPStatus.FORBIDDEN, "Requests from other pages are refused. Paste the address in.")
        try:
            self._answer() if self.command == "POST" else self._get()
        except AnsweredElsewhere as error:
            self._fail(HTTPStatus.CONFLICT, str(error))
        except AdverbMiningError as error:
            self._fail(HTTPStatus.BAD_REQUEST, str(error))
        except (ConnectionError, TimeoutError):
            raise
        except OSError as error:
            self._fail(HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.strerror or error}.")

    do_POST = do_GET

    def _is_from_own_page(self) -> bool:
        """The host's name matters too: another site can point its own name at the loopback address."""
        host = self.headers.get("Host", "")
        return (
            _OWN_HOST.fullmatch(host) is not None
            and self.headers.get("Origin") in (None, f"http://{host}")
            and self.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
        )

    def _get(self) -> None:
        """No part of the address ever becomes a path: a video is asked for by its row."""
        path, _, query = self.path.partition("?")
        kind, _, item = path.rpartition("/")
        desk = self.server.desk
        if path in _ASSETS:
            name, content_type = _ASSETS[path]
            self._send(HTTPStatus.OK, (_PAGE / name).read_bytes(), content_type)
        elif path == "/state":
            self._send_json(desk.state(parse_qs(query).get("reviewer", [None])[0]))
        elif kind == "/rows" and (question := desk.question(item)):
            self._send_json(question)
        elif kind == "/videos" and (video := desk.video(item)):
            self._send_video(video.path)
        else:
            self._fail(HTTPStatus.NOT_FOUND, "Nothing is here. Reload the page.")

    def _answer(self) -> None:
        length = self.headers.get("Content-Length", "")
        message = None
        if re.fullmatch(r"[0-9]{1,9}", length) and int(length) <= _MAX_BODY:
            with suppress(ValueError, RecursionError):
                message = json.loads(self.rfile.read(int(length)))
        # A form on another site cannot send this type.
        is_json = self.headers.get_content_type() == "application/json"
        if self.path != "/answers" or not is_json or not isinstance(message, dict):
            return self._fail(HTTPStatus.BAD_REQUEST, f"Send /answers a JSON object of up to {_MAX_BODY} bytes.")
        self.server.desk.answer(message)
        self._send_json({"saved": True})

    def _send_video(self, path: Path) -> None:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            wanted = _byte_range(self.headers.get("Range", ""), size)
            headers = {"Content-Type": mimetypes.guess_type(path)[0] or "video/mp4", "Accept-Ranges": "bytes"}
            if wanted is None:
                status, wanted = HTTPStatus.OK, range(size)
            elif wanted:
                status = HTTPStatus.PARTIAL_CONTENT
                headers["Content-Range"] = f"bytes {wanted[0]}-{wanted[-1]}/{size}"
            else:
                status = HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
                headers["Content-Range"] = f"bytes */{size}"
            self._send_head(status, len(wanted), headers)
            if wanted:
                self.connection.sendfile(file, wanted.start, len(wanted))

    def _fail(self, status: HTTPStatus, message: str) -> None:
        self._send(status, message.encode(errors="replace"), "text/plain")

    def _send_json(self, value: Any) -> None:
        self._send(HTTPStatus.OK, json.dumps(value).encode(), "application/json")

    def _send(self, status: HTTPStatus, body: bytes, content_type: str) -> None:
        self._send_head(status, len(body), {"Content-Type": f"{content_type}; charset=utf-8"})
        self.wfile.write(body)

    def _send_head(self, status: HTTPStatus, length: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (_HEADERS | headers | {"Content-Length": str(length)}).items():
            self.send_header(name, value)
        self.end_headers()


def _byte_range(header: str, size: int) -> range | None:
    """Return the bytes asked for. None means the whole file, the right answer to several ranges or a bad header."""
    if not (match := _RANGE.fullmatch(header)) or not any(match.groups()):
        return None
    first, last = match.groups()
    if first is None:
        return range(max(size - int(last), 0), size)
    return range(int(first), min(int(last) + 1 if last else size, size))
