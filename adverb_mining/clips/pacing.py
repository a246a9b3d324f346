"""Keep all the workers of a run to one pace, and pause them all when the site objects."""

import logging
import time
from collections import Counter
from threading import Event, Lock

from adverb_mining.clips.states import FAILED, UNREACHABLE, Stopped

MAX_PAUSES = 3
_LONGEST_SERIES = {
    UNREACHABLE: (5, "could not be reached. Check the network"),
    FAILED: (20, "failed. Look at their reasons or upgrade yt-dlp"),
}
_log = logging.getLogger(__name__)


class Pacer:
    def __init__(self, per_hour: float, pause: float) -> None:
        self._gap, self._pause = 3600 / per_hour if per_hour else 0.0, pause
        self._lock, self.stopping = Lock(), Event()
        self._next_turn = self._paused_until = 0.0
        self._pauses = 0
        self._series: Counter[str] = Counter()
        self.reason: str | None = None
        """Why the run gave up early."""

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
        self.sleep(0)
        while (now := time.monotonic()) < self._paused_until:
            self.sleep(self._paused_until - now)
        return now

    def sleep(self, seconds: float) -> None:
        if self.stopping.wait(max(seconds, 0)):
            raise Stopped

    def limited(self, asked_at: float) -> None:
        """Pause, twice as long each time in a row. Requests that were already under way count as one."""
        with self._lock:
            if asked_at < self._paused_until:
                return
            if self._pauses == MAX_PAUSES or not self._pause:
                self._stop(
                    "The site is still limiting requests. Run again later, with a lower --per-hour or --cookies."
                )
                return
            seconds = self._pause * 2**self._pauses
            self._pauses += 1
            self._paused_until = time.monotonic() + seconds
        until = time.strftime("%H:%M", time.localtime(time.time() + seconds))
        _log.warning("The site is limiting requests. Pausing until %s. It is safe to stop, and run again later.", until)

    def missed(self, state: str) -> None:
        """When video after video fails, the fault is on this side, and going on would waste days."""
        longest, advice = _LONGEST_SERIES[state]
        with self._lock:
            self._series[state] += 1
            if self._series[state] == longest:
                self._stop(f"{longest} videos in a row {advice}, and run again.")

    def answered(self, asked_at: float) -> None:
        with self._lock:
            self._series.clear()
            if asked_at >= self._paused_until:
                self._pauses = 0

    def _stop(self, reason: str) -> None:
        self.reason = reason
        self.stopping.set()
