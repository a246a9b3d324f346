"""The review page's web application: its routes, and the guards that keep other sites out."""

import json
import mimetypes
import re
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, RequestedRangeNotSatisfiable
from werkzeug.routing import Map, Rule
from werkzeug.utils import send_file
from werkzeug.wrappers import Request, Response
from werkzeug.wsgi import FileWrapper

from adverb_mining.audit.review import AnsweredElsewhere, ReviewBackend
from adverb_mining.corpora import youtube
from adverb_mining.errors import AdverbMiningError, InputError

_PAGE_FOLDER = Path(__file__).with_name("page")
_PAGE_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}  # Windows's own table may be wrong
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "media-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "frame-ancestors 'none'",
    "base-uri 'none'",
    "form-action 'self'",
)
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",  # YouTube's player needs one, but not the reviewer's name
    "Cache-Control": "no-store",
}
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1)(:\d+)?")  # any port, as an SSH tunnel may change it
_MAX_BODY_BYTES = 64 * 1024
_VIDEO_BLOCK_BYTES = 256 * 1024
_OTHER_AUDIT = (
    "Another audit, or another sample, is now served at this address, and this tab cannot answer it. "
    "Serve this tab's audit again, or reload to open the other."
)


class ReviewApp:
    """The WSGI application that serves a backend to the review page, and to no other page.

    No part of an address ever becomes a path: the page's files are listed, and a video is asked for by its row.
    """

    def __init__(self, backend: ReviewBackend) -> None:
        self._backend = backend
        policy = "; ".join([*_CONTENT_SECURITY_POLICY, f"frame-src {youtube.EMBED_HOST}"])
        self._headers = _HEADERS | {"Content-Security-Policy": policy}
        rules = [
            Rule("/", methods=["GET"], endpoint=_page_file),
            Rule("/ping", methods=["GET"], endpoint=_ping),
            Rule("/state", methods=["GET"], endpoint=self._state),
            Rule("/rows/<item>", methods=["GET"], endpoint=self._row),
            Rule("/videos/<item>", methods=["GET"], endpoint=self._video),
            Rule("/answers", methods=["POST"], endpoint=self._answer),
        ]
        for path in _PAGE_FOLDER.iterdir():
            if path.suffix in _PAGE_TYPES:
                rules.append(Rule(f"/{path.name}", methods=["GET"], endpoint=_page_file))
        self._routes = Map(rules, merge_slashes=False).bind("localhost")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        response = self._respond(Request(environ))
        response.headers.update(self._headers)
        return response(environ, start_response)

    def _respond(self, request: Request) -> Response:
        """Answer a request. An error is sent as plain text, which the page shows as it is."""
        if not _is_from_own_page(request):
            return _error(HTTPStatus.FORBIDDEN, "Requests from other pages are refused. Paste the address in.")
        if self._is_for_another_audit(request):
            return _error(HTTPStatus.GONE, _OTHER_AUDIT)
        try:
            view, arguments = self._routes.match(request.path, request.method)
            return view(request, **arguments)
        except (NotFound, MethodNotAllowed):
            return _error(HTTPStatus.NOT_FOUND, "Nothing is here. Reload the page.")
        except RequestedRangeNotSatisfiable as error:
            return Response(status=error.code, headers=error.get_headers())
        except HTTPException as error:
            return _error(HTTPStatus.BAD_REQUEST, str(error))
        except AnsweredElsewhere as error:
            return _error(HTTPStatus.CONFLICT, str(error))
        except AdverbMiningError as error:
            return _error(HTTPStatus.BAD_REQUEST, str(error))
        except OSError as error:
            return _error(HTTPStatus.INTERNAL_SERVER_ERROR, f"{error.strerror or error}.")

    def _is_for_another_audit(self, request: Request) -> bool:
        """A tab outlives its server, and another may take the port. So a tab names its audit, and must to answer."""
        audit_id = request.args.get("audit")
        if not audit_id:
            return request.method == "POST"
        return audit_id != self._backend.id

    def _state(self, request: Request) -> Response:
        reviewer = request.args.get("reviewer") or None
        return _json(self._backend.state(reviewer))

    def _row(self, request: Request, item: str) -> Response:
        question = self._backend.question(item)
        if question is None:
            raise NotFound
        return _json(question)

    def _video(self, request: Request, item: str) -> Response:
        video = self._backend.video(item)
        if video is None:
            raise NotFound
        return _send_video(request, video.path)

    def _answer(self, request: Request) -> Response:
        return _json(self._backend.answer(_read_message(request)))


def _is_from_own_page(request: Request) -> bool:
    """Whether a request comes from the review page itself, or from the browser's address bar."""
    # The host's name matters too: another site can point its own name at the loopback address.
    host = request.headers.get("Host", "")
    return (
        _OWN_HOST.fullmatch(host) is not None
        and request.headers.get("Origin") in (None, f"http://{host}")
        and request.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
    )


def _read_message(request: Request) -> dict[str, Any]:
    """The JSON object in a request's body. A body that is too long, or of unknown length, is not read."""
    refusal = InputError(f"Send /answers a JSON object of up to {_MAX_BODY_BYTES} bytes.")
    if request.mimetype != "application/json":  # a form on another site cannot send this type
        raise refusal
    if request.content_length is None or request.content_length > _MAX_BODY_BYTES:
        raise refusal
    try:
        message = json.loads(request.get_data())
    except (ValueError, RecursionError):
        raise refusal from None
    if not isinstance(message, dict):
        raise refusal
    return message


def _ping(request: Request) -> Response:
    return _json(None)


def _page_file(request: Request) -> Response:
    path = _PAGE_FOLDER / (request.path.removeprefix("/") or "index.html")
    return Response(path.read_bytes(), mimetype=_PAGE_TYPES[path.suffix])


def _send_video(request: Request, path: Path) -> Response:
    """Send the one range of a video that was asked for. Several ranges, or a faulty one, get the whole file."""
    wants_one_range = request.range is not None and len(request.range.ranges) == 1
    mimetype, _ = mimetypes.guess_type(path)
    response = send_file(
        path,
        request.environ | {"wsgi.file_wrapper": _in_large_blocks},
        mimetype=mimetype or "video/mp4",
        conditional=wants_one_range,
        download_name=f"video{path.suffix}",  # a file's own name may not be fit for a header
        etag=False,
    )
    response.accept_ranges = "bytes"
    return response


def _in_large_blocks(file: IO[bytes], default_block_bytes: int) -> FileWrapper:
    # Werkzeug's own blocks of 8 KB take several times the processor time.
    return FileWrapper(file, _VIDEO_BLOCK_BYTES)


def _json(value: Any) -> Response:
    return Response(json.dumps(value), mimetype="application/json")


def _error(status: HTTPStatus, message: str) -> Response:
    return Response(message.encode(errors="replace"), status, mimetype="text/plain")
