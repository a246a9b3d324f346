"""One piece of work with a site, which a deadline or the end of the run breaks off wherever it is waiting."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Lock, Thread
from typing import Any, TypeVar
from weakref import WeakSet

import urllib3
from yt_dlp import YoutubeDL
from yt_dlp.networking import Request, Response
from yt_dlp.networking.exceptions import HTTPError

from adverb_mining.clips.failures import without_secrets
from adverb_mining.clips.states import FAILED, UNREACHABLE, Failure, Stopped

PATIENCE_SECONDS = 60.0
SLOWEST_BYTES_A_SECOND = 16 << 10
PIECE_BYTES = 64 << 10
_TOTAL_SECONDS = 120.0
_TOTAL_SECONDS_PER_SPAN_SECOND = 10
_BYTES_THAT_ADD_A_SECOND = 128 << 10
_MOST_SECONDS_FOR_BYTES = 3600
_MOST_BYTES_IN_MEMORY = 256 << 20
_TICK_SECONDS = 0.1
_SECONDS_TO_END = 1.0

Result = TypeVar("Result")
_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class MessageLog(logging.LoggerAdapter[logging.Logger]):
    """A logger for yt-dlp that keeps its `warnings`, and leaves out passwords and signatures."""

    def __init__(self) -> None:
        super().__init__(_log)
        self.warnings: list[str] = []

    def warning(self, msg: object, *args: Any, **kwargs: Any) -> None:
        """Keep the warning `msg`, and log it with any `args` and `kwargs`."""
        self.warnings.append(str(msg))
        super().warning(msg, *args, **kwargs)

    def error(self, msg: object, *args: Any, **kwargs: Any) -> None:
        """Log the error `msg` with any `args` and `kwargs`, but only for debugging, as it is raised too."""
        self.debug(msg, *args, **kwargs)

    def process(self, msg: object, kwargs: Any) -> tuple[str, Any]:
        """Return what is logged of a `msg` and its `kwargs`."""
        return without_secrets(str(msg)), kwargs


class Visit:
    """The requests that one `client` makes for a page, a subtitle file or a clip.

    Only time spent waiting for the site counts, so a slow encoder is never cut short. There are two deadlines.
    A trickle falls too far behind the slowest pace. What just keeps up that pace, or never ends, uses up the total.

    Args:
        client: All its requests are watched from now on.
        span_seconds: How much of a video is wanted, which adds to the total.

    Attributes:
        ended: Is set once the outcome is known. Every request and every read then raises Stopped.
        log: What yt-dlp said.
    """

    def __init__(self, client: YoutubeDL, span_seconds: float) -> None:
        self.client = client
        self.ended = Event()
        self.log = MessageLog()
        self._total_seconds = _TOTAL_SECONDS + _TOTAL_SECONDS_PER_SPAN_SECOND * span_seconds
        self._seconds_waited = 0.0
        self._seconds_behind = 0.0
        self._bytes_read = 0
        self._waiting_threads = 0
        self._responses: WeakSet[Response] = WeakSet()
        self._threads: list[Thread] = []
        self._outcome: Future[Any] = Future()
        self._lock = Lock()
        client.params["logger"] = self.log
        client.urlopen = self.urlopen

    def run(self, work: Callable[["Visit"], Result], stopping: Event) -> Result:
        """Return what `work` makes of this visit, unless the deadline passes or `stopping` is set first."""
        try:
            self.start_thread(lambda: self._settle(self._outcome.set_result, work(self)))
            while not wait([self._outcome], _TICK_SECONDS).done:
                if stopping.is_set():
                    raise Stopped
                self._count_tick()
            return self._outcome.result()
        finally:
            self._end()

    def start_thread(self, task: Callable[[], None]) -> None:
        """Do a `task` beside the work. An error in it is the outcome of the visit."""

        def guarded() -> None:
            try:
                task()
            except BaseException as error:
                self.fail(error)

        # A request that has had no answer cannot be broken off, and must not keep the program from exiting.
        thread = Thread(target=guarded, daemon=True)
        with self._lock:
            thread.start()
            self._threads = [*filter(Thread.is_alive, self._threads), thread]

    def fail(self, error: BaseException) -> None:
        """End the visit with this `error`, unless it has an outcome already."""
        self._settle(self._outcome.set_exception, error)

    def is_running(self) -> bool:
        """Whether a thread is still using the client."""
        return any(thread.is_alive() for thread in self._threads)

    def urlopen(self, request: Request | str) -> Response:
        """Make a `request` as yt-dlp does, and return a response whose reading is watched."""
        with self._waiting():
            try:
                response = YoutubeDL.urlopen(self.client, request)
            except HTTPError as refusal:
                self._watch(refusal.response)
                raise
            self._watch(response)
        return response

    def _watch(self, response: Response) -> None:
        response.read = partial(self._read, response.read)
        with self._lock:
            self._responses.add(response)
        if self.ended.is_set():
            response.close()

    def _read(self, read: Callable[[int], bytes], amt: int | None = None) -> bytes:
        if amt is None:
            return joined(iter(partial(self._read, read, PIECE_BYTES), b""))
        with self._waiting():
            piece = read(amt)
        with self._lock:
            self._bytes_read += len(piece)
            # Time is not saved up, or a fast start would excuse a long trickle.
            self._seconds_behind = max(self._seconds_behind - len(piece) / SLOWEST_BYTES_A_SECOND, 0)
        return piece

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        if self.ended.is_set():
            raise Stopped
        with self._lock:
            self._waiting_threads += 1
        try:
            yield
        finally:
            with self._lock:
                self._waiting_threads -= 1
        if self.ended.is_set():
            raise Stopped

    def _count_tick(self) -> None:
        """Ticks are counted in place of the clock's time, so that a suspended run loses nothing."""
        with self._lock:
            if self._waiting_threads:
                self._seconds_waited += _TICK_SECONDS
                self._seconds_behind += _TICK_SECONDS
        added = min(self._bytes_read / _BYTES_THAT_ADD_A_SECOND, _MOST_SECONDS_FOR_BYTES)
        if self._seconds_behind >= PATIENCE_SECONDS or self._seconds_waited >= self._total_seconds + added:
            raise Failure(UNREACHABLE, f"too slow: the site had not finished after {self._seconds_waited:.0f} s")

    def _settle(self, set_outcome: Callable[[Any], None], outcome: Any) -> None:
        with self._lock:
            if not self._outcome.done():
                set_outcome(outcome)

    def _end(self) -> None:
        self.ended.set()
        with self._lock:
            responses = [response for response in self._responses if not response.closed]
        for response in responses:
            self.start_thread(partial(_hang_up, response))  # some clients' close() waits for the next byte
        latest = time.monotonic() + _SECONDS_TO_END
        for thread in self._threads:
            thread.join(max(latest - time.monotonic(), 0))


def joined(pieces: Iterable[bytes]) -> bytes:
    """Return the `pieces` of a file that is read into memory, or raise a Failure if it is too large for that."""
    content = bytearray()
    for piece in pieces:
        content += piece
        if len(content) > _MOST_BYTES_IN_MEMORY:
            raise Failure(FAILED, f"a page, a playlist or a segment has over {_MOST_BYTES_IN_MEMORY:,} bytes")
    return bytes(content)


def _hang_up(response: Response) -> None:
    """Close a response that another thread may be reading."""
    if isinstance(response.fp, urllib3.HTTPResponse):  # its close() would wait for that thread
        with suppress(ValueError, RuntimeError, OSError):  # it has been read to the end
            response.fp.shutdown()
    response.close()
