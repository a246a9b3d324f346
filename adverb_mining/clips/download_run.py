"""One run of a download: settle what needs no request, then give each remaining video to a worker."""

import os
import random
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from adverb_mining.clips import states
from adverb_mining.clips.addresses import is_web_address
from adverb_mining.clips.download_folder import DownloadFolder, claim_folder
from adverb_mining.clips.download_options import DownloadOptions
from adverb_mining.clips.fetched import Fetched
from adverb_mining.clips.fetcher import Fetcher
from adverb_mining.clips.ledger import Entry
from adverb_mining.clips.pacing import MAX_PAUSES, Pacer
from adverb_mining.clips.planning import Planner
from adverb_mining.clips.states import Failure
from adverb_mining.clips.worker_threads import WorkerThreads
from adverb_mining.progress import Progress

_MISSES = (states.FAILED, states.GAVE_UP, states.WITHHELD, states.UNREACHABLE)


def fetch_all(
    wanted: Sequence[Entry], out: Path, fetcher: Fetcher, options: DownloadOptions, pacer: Pacer, progress: Progress
) -> Fetched:
    """Fetch whatever a folder lacks of the wanted entries, if it can still succeed.

    Args:
        wanted: The clips or subtitle files.
        out: The folder.
        fetcher: Gets one kind of file from one kind of source.
        options: The number of workers, the limit and the states to retry.
        pacer: Spaces the requests, and ends the run early if they keep failing.
        progress: Is told how many entries are finished.
    """
    workers = WorkerThreads(options.workers, pacer.stopping, progress)
    with claim_folder(out, fetcher.kind) as folder:
        planner = Planner(folder, fetcher, options.retry)
        videos = planner.requests_by_video(wanted, workers)
        run = _DownloadRun(folder, fetcher, pacer, planner.names)
        workers.run(f"Fetching {fetcher.kind}", run.fetch_video, videos[: options.limit])
        outcomes = folder.entries | planner.unrecorded
    entries = [outcomes[entry.id] for entry in wanted]
    return Fetched(out, folder.ledger.path, entries, len(run.written), pacer.reason)


class _DownloadRun:
    """The work that the workers share. It records the outcome of each request, and tells the pacer."""

    def __init__(self, folder: DownloadFolder, fetcher: Fetcher, pacer: Pacer, names: Mapping[str, list[str]]) -> None:
        self._folder = folder
        self._fetcher = fetcher
        self._pacer = pacer
        self._names = names
        self.written: list[str] = []

    def fetch_video(self, requests: list[Entry]) -> None:
        """Fetch all the requests of one video. After a rate limit's pause, ask again for those that are left."""
        remaining = deque(requests)
        video = requests[0].video
        was_limited = requests[0].state == states.RATE_LIMITED
        for _ in range(MAX_PAUSES + 1):
            asked_at = self._pacer.take_turn()
            opened = None
            try:
                opened = self._fetcher.open(video)
                while remaining:
                    asked_at = self._pacer.sit_out_pause()
                    self._fetch_file(opened, remaining[0])
                    remaining.popleft()
            except Failure as failure:
                for request in remaining:
                    self._record_failure(request, failure)
                if failure.state == states.RATE_LIMITED:
                    # A video that is always refused in these words must not hold up the rest.
                    is_only_one = was_limited and opened is None and self._site_answers(video, asked_at)
                    if not is_only_one:
                        was_limited = True
                        self._pacer.limited(asked_at)
                        continue
            self._tell_pacer(requests, asked_at)
            return

    def _site_answers(self, refused: str | None, refused_at: float) -> bool:
        """Whether the site of a video that was just refused answers for another, which is known to work if any is."""
        entries = [entry for entry in list(self._folder.entries.values()) if _are_neighbours(entry.video, refused)]
        downloaded = [entry for entry in entries if entry.state in states.ON_DISK]
        others = downloaded or [entry for entry in entries if entry.state == states.WAITING]
        if not others or self._pacer.paused_since(refused_at):
            return False
        self._pacer.take_turn()
        try:
            self._fetcher.open(random.choice(others).video)
        except Failure:
            return False
        return not self._pacer.paused_since(refused_at)  # a limit may have been lifted meanwhile

    def _fetch_file(self, opened: Any, request: Entry) -> None:
        """Fetch one file. Only a failure that concerns the whole site is raised."""
        try:
            with self._folder.partial() as partial:
                entry, suffix = self._fetcher.fetch(opened, request._replace(detail="", settings=""), partial)
                name = next(name for name in self._names[request.id] if name.endswith(suffix))
                if os.path.lexists(self._folder.path / name):
                    raise Failure(states.IN_THE_WAY, f"{name} was put there during the run")
                self._folder.publish(entry._replace(file=name, attempts=request.attempts + 1), partial)
                self.written.append(name)
        except Failure as failure:
            if failure.state in (states.RATE_LIMITED, states.UNREACHABLE):
                raise
            self._record_failure(request, failure)

    def _record_failure(self, request: Entry, failure: Failure) -> None:
        state = failure.state
        attempts = request.attempts
        if state == states.FAILED:
            attempts += 1
            if self._fetcher.costly and attempts >= states.MAX_ATTEMPTS:
                state = states.GAVE_UP
        self._folder.record(
            request._replace(state=state, detail=failure.detail, attempts=attempts, settings=self._fetcher.settings)
        )

    def _tell_pacer(self, requests: list[Entry], asked_at: float) -> None:
        outcomes = {self._folder.entries[request.id].state for request in requests}
        # Videos that failed before are tried together, so a series of those shows nothing.
        missed_before = any(request.state in _MISSES for request in requests)
        if missed_before or not self._fetcher.costly:
            self._pacer.answered(asked_at)
        elif states.UNREACHABLE in outcomes:
            self._pacer.missed(states.UNREACHABLE)
        elif outcomes in ({states.FAILED}, {states.WITHHELD}):
            self._pacer.missed(outcomes.pop())
        else:
            self._pacer.answered(asked_at)


def _are_neighbours(first: str | None, second: str | None) -> bool:
    """Whether these are two videos of one site. All ids are of one site."""
    return first != second and _host(first or "") == _host(second or "")


def _host(video: str) -> str:
    return video.split("/")[2] if is_web_address(video) else ""
