"""Read the files of a stream through yt-dlp's HTTP client, with its proxies, certificates and cookies."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from yt_dlp.downloader.common import FileDownloader
from yt_dlp.networking import Request, Response
from yt_dlp.networking.exceptions import CertificateVerifyError, HTTPError, TransportError
from yt_dlp.utils import int_or_none, parse_http_range
from yt_dlp.utils.networking import HTTPHeaderDict

from adverb_mining.clips.states import FAILED, Failure
from adverb_mining.clips.visit import PIECE_BYTES, Visit, joined

Stream = dict[str, Any]
"""What yt-dlp knows of one format of a video: its `url`, its `http_headers` and so on."""

CONTAINERS = "mov,matroska,mpegts,mpeg,flv,avi,asf,ogg,mxf,rm,nut,dv,gif,apng,aac,ac3,eac3,mp3,flac,wav"
"""What a site's bytes may be read as. Playlists are left out, since ffmpeg would follow their addresses itself."""

_FIRST_PIECE = 1 << 10
_SMALLEST_REQUEST = 512 << 10
_LARGEST_REQUEST = 10 << 20
_MOST_BYTES_OF_UNSTATED_SIZE = 4 << 30
_SECONDS_BEFORE_RETRIES = (0.0, 0.2, 1.0)
_PAST_THE_END = 416


class RemoteFile:
    """The file at `url`, which belongs to a `stream` and is read during a `visit`.

    Attributes:
        url: Its address.
        final_url: Where the last request's redirects led.
        size: Its bytes, once an answer has stated them.
        takes_ranges: Whether the last answer was a range, and not the whole file.
    """

    def __init__(self, visit: Visit, stream: Stream, url: str) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise Failure(FAILED, "the site gave a stream that is not on the web")
        self._visit = visit
        self._stream = stream
        options = stream.get("downloader_options") or {}
        self._largest_request = options.get("http_chunk_size") or _LARGEST_REQUEST
        self.url = url
        self.final_url = url
        self.size: int | None = None
        self.takes_ranges = False

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        """Return the bytes from `start` up to `stop`, or all of a small file such as a segment or a playlist."""
        content = joined(self.pieces(start, stop, _LARGEST_REQUEST))
        if stop is not None and start + len(content) < stop:
            raise Failure(FAILED, f"the stream ends before byte {stop:,}, which its playlist names")
        return content

    def pieces(self, start: int, stop: int | None = None, request_bytes: int = _SMALLEST_REQUEST) -> Iterator[bytes]:
        """Yield the bytes from `start` up to `stop`, beginning with a request for `request_bytes`.

        Every request is for a bounded range, as YouTube throttles the others. A broken one is taken up again.
        """
        position = start
        pauses = list(_SECONDS_BEFORE_RETRIES)
        while position not in (stop, self.size):
            # Requests grow with what has been read, so that they are few and little of the last is wasted.
            count = min(max(request_bytes, (position - start) // 4), self._largest_request)
            try:
                for piece in self._range(position, count, stop):
                    position += len(piece)
                    pauses = list(_SECONDS_BEFORE_RETRIES)
                    yield piece
            except (HTTPError, TransportError) as error:
                if isinstance(error, HTTPError) and error.status == _PAST_THE_END and not (stop or self.size):
                    return
                if not pauses or not _may_pass(error):
                    raise
                self._visit.ended.wait(pauses.pop(0))
            else:
                if not self.takes_ranges and position != stop:
                    self.size = position

    def _range(self, start: int, count: int, stop: int | None) -> Iterator[bytes]:
        """Yield what one request brings from `start` on. A server that ignores ranges brings all the rest."""
        last = min(filter(None, [start + count, stop, self.size])) - 1
        with closing(self._visit.urlopen(self._request(start, last))) as response:
            position = self._note_answer(response)
            if position > start:
                raise Failure(FAILED, "the site sent another part of the stream than was asked for")
            for piece in _body(response):
                wanted = piece[max(start - position, 0) : None if stop is None else stop - position]
                position += len(piece)
                if wanted:
                    yield wanted
                if stop is not None and position >= stop:
                    return
        if position <= start and (self.takes_ranges or start):
            raise Failure(FAILED, f"the stream ends early, at byte {position:,}")

    def _request(self, first: int, last: int) -> Request:
        headers = HTTPHeaderDict(self._stream.get("http_headers"))
        headers.update({"Accept-Encoding": "identity", "Range": f"bytes={first}-{last}"})
        # A playlist can name any host. yt-dlp does the same at a redirect, and sends each host only its own cookies.
        if urlsplit(self.url)[:2] != urlsplit(self._stream["url"])[:2]:
            headers.pop("Authorization", None)
        request = Request(self.url, headers=headers)
        if self._stream.get("impersonate"):
            # yt-dlp has no public way to choose among the browsers that a stream asks to be read as.
            browser = FileDownloader(self._visit.client, {})._get_impersonate_target(self._stream)
            request.update(extensions={"impersonate": browser} if browser else {})
        return request

    def _note_answer(self, response: Response) -> int:
        """Learn what a response says of the file, and return the place of its first byte."""
        first, _, size = parse_http_range(response.headers.get("Content-Range"))
        self.takes_ranges = first is not None
        self.final_url = response.url
        if response.headers.get("Content-Encoding", "identity") != "identity":
            # The server compressed it all the same, so its numbers are not those of the bytes that are read.
            self.takes_ranges = False
            return 0
        if first is None:
            size = int_or_none(response.headers.get("Content-Length"))
        if self.size and size and size != self.size:
            raise Failure(FAILED, "the stream changed while it was being read")
        self.size = self.size or size
        return first or 0


def _body(response: Response) -> Iterator[bytes]:
    """The pieces start small, since the one that a dropped connection cuts off is lost."""
    count = _FIRST_PIECE
    while True:
        piece = response.read(count)
        if not piece:
            return
        yield piece
        count = min(2 * count, PIECE_BYTES)


def _may_pass(error: HTTPError | TransportError) -> bool:
    if isinstance(error, HTTPError):
        return error.status >= 500
    return not isinstance(error, CertificateVerifyError)


class SeekableFile:
    """A `remote` file to read from any place. If its server ignores ranges, what that sent is kept in `spool`."""

    def __init__(self, remote: RemoteFile, spool: Path) -> None:
        self._remote = remote
        self._spool = spool
        self._spooled_bytes = 0
        self._unspooled: Iterator[bytes] | None = None
        self._lock = Lock()

    def read_from(self, start: int) -> tuple[Iterable[bytes], int]:
        """Return the bytes from `start` on, and the size of the whole file. The first call must start at 0."""
        if self._unspooled is None:
            rest = self._remote.pieces(start)
            pieces = chain([next(rest, b"")], rest)
            if self._remote.size and (self._remote.takes_ranges or start):
                return pieces, self._remote.size
            self._unspooled = pieces
        return self._through_spool(self._unspooled, start), self._remote.size or self._measure(self._unspooled)

    def _measure(self, unspooled: Iterator[bytes]) -> int:
        """ffmpeg needs a size, so a file whose server states none is read to its end."""
        for _ in self._through_spool(unspooled, self._spooled_bytes):
            if self._spooled_bytes > _MOST_BYTES_OF_UNSTATED_SIZE:
                raise Failure(FAILED, f"the stream states no size, and has over {_MOST_BYTES_OF_UNSTATED_SIZE:,} bytes")
        return self._spooled_bytes

    def _through_spool(self, unspooled: Iterator[bytes], position: int) -> Iterator[bytes]:
        while True:
            with self._lock, self._spool.open("a+b") as spool:
                while self._spooled_bytes <= position:
                    piece = next(unspooled, b"")
                    if not piece:
                        return
                    self._spooled_bytes += spool.write(piece)
                spool.seek(position)
                piece = spool.read(PIECE_BYTES)
            position += len(piece)
            yield piece
