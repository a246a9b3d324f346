"""Keep all the workers of a run to one pace, and pause them all when the site objects."""

import logging
import time
from collections import Counter
from threading import Event, Lock

from adverb_mining.clips.states import FAILED, UNREACHABLE, WITHHELD, Stopped

MAX_PAUSES = 3
_LONGEST_SERIES = {UNREACHABLE: 5, FAILED: 20, WITHHELD: 20}
_SERIES_ADVICE = {
    UNREACHABLE: "could not be reached. Check the network",
    FAILED: "failed. Look at their reasons or upgrade yt-dlp",
    WITHHELD: "had their subtitles withheld. Upgrade yt-dlp or install a PO token provider for it",
}
_STILL_LIMITED = "The site is still limiting requests. Run again later, with a lower `per_hour` or with `cookies`."
_log = logging.getLogger(__name__)


class Pacer:
    """The clock that the workers of a run share. Its moments are those of `time.monotonic`.

    Args:
        per_hour: How many videos may be asked for in an hour, or 0 for no limit.
        pause: The seconds of the first pause at a rate limit, or 0 to stop there.

    Attributes:
        stopping: Is set when the run ends early. Every wait then raises Stopped.
        reason: Why the pacer ended the run, if it did.
    """

    def __init__(self, per_hour: float, pause: float) -> None:
        self._gap = 3600 / per_hour if per_hour else 0.0
        self._first_pause = pause
        self._lock = Lock()
        self._next_turn = 0.0
        self._paused_until = 0.0
        self._pauses_in_a_row = 0
        self._misses_in_a_row: Counter[str] = Counter()
        self.stopping = Event()
        self.reason: str | None = None

    def take_turn(self) -> float:
        """Wait until the next video may be asked for, and return that moment."""
        while True:
            with self._lock:
                now = time.monotonic()
                wait = max(self._next_turn, self._paused_until) - now
                if wait <= 0:
                    self._next_turn = now + self._gap
            self.sleep(wait)
            if wait <= 0:
                return now

    def sit_out_pause(self) -> float:
        """Wait until a video that was already asked for may be read further, and return that moment."""
        while True:
            now = time.monotonic()
            wait = self._paused_until - now
            self.sleep(wait)
            if wait <= 0:
                return now

    def sleep(self, seconds: float) -> None:
        """Wait for some seconds. If the run is stopping, raise Stopped, even where there is nothing to wait for."""
        if self.stopping.wait(max(seconds, 0)):
            raise Stopped

    def paused_since(self, moment: float) -> bool:
        """Whether a pause has begun or gone on after a `moment`."""
        return moment < self._paused_until

    def limited(self, asked_at: float) -> None:
        """Pause, as the request made at `asked_at` met a rate limit. Each pause in a row is twice as long."""
        with self._lock:
            if self.paused_since(asked_at):  # requests that were already under way count as one
                return
            if self._pauses_in_a_row == MAX_PAUSES or not self._first_pause:
                self._stop(_STILL_LIMITED)
                return
            seconds = self._first_pause * 2**self._pauses_in_a_row
            self._pauses_in_a_row += 1
            self._paused_until = time.monotonic() + seconds
        until = time.strftime("%H:%M", time.localtime(time.time() + seconds))
        _log.warning("The site is limiting requests. Pausing until %s. It is safe to stop, and run again later.", until)

    def missed(self, state: str) -> None:
        """Count a video that ended in this state, such as FAILED, and stop the run after a series of them."""
        # When video after video fails, the fault is on this side, and going on would waste days.
        longest = _LONGEST_SERIES[state]
        with self._lock:
            self._misses_in_a_row[state] += 1
            if self._misses_in_a_row[state] == longest:
                self._stop(f"{longest} videos in a row {_SERIES_ADVICE[state]}, and run again.")

    def answered(self, asked_at: float) -> None:
        """End any series of misses or pauses, as the site answered the request made at `asked_at`."""
        with self._lock:
            self._misses_in_a_row.clear()
            if not self.paused_since(asked_at):
                self._pauses_in_a_row = 0

    def _stop(self, reason: str) -> None:
        self.reason = reason
        self.stopping.set()
