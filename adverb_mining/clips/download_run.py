"""One run of a download: settle what needs no request, then give each remaining video to a worker."""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from adverb_mining.clips import states
from adverb_mining.clips.download_folder import Folder, claimed
from adverb_mining.clips.ledger import Entry
from adverb_mining.clips.pacing import MAX_PAUSES, Pacer
from adverb_mining.clips.states import Failure, Stopped
from adverb_mining.errors import InputError
from adverb_mining.progress import Progress


class Fetcher(Protocol):
    """What differs between clips from a site, clips from disk, and subtitles. Each method may raise a Failure."""

    kind: str
    settings: str
    costly: bool
    """Whether asking is worth avoiding, for a video that failed for good."""

    def names(self, wanted: Entry, *, marked: bool) -> list[str]:
        """The names that its file may have."""

    def check_request(self, wanted: Entry) -> None:
        """Refuse what cannot succeed, without asking anyone."""

    def fits(self, wanted: Entry, path: Path) -> bool:
        """Whether a file that is already there is what is wanted. A Failure means that it is damaged."""

    def open(self, video: str | None) -> Any:
        """Ask for a video, once for all that is wanted of it."""

    def fetch(self, opened: Any, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        """Write and check the file. Return its entry and its suffix."""


@dataclass
class Fetched:
    folder: Path
    ledger: Path
    entries: list[Entry]
    """One for each clip or video of the input, in its order."""
    new: int
    """The files that this run wrote."""
    stopped: str | None
    """Why the run ended before it had asked for everything."""

    @property
    def files(self) -> dict[str, Path]:
        return {one.id: self.folder / one.file for one in self.entries if one.state in states.ON_DISK and one.file}

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(entry.state for entry in self.entries)
        return {state: counts[state] for state in states.MEANINGS if counts[state]}


@dataclass
class Plan:
    """The options that clips and subtitles share."""

    workers: int
    per_hour: float
    pause: float
    retry: Collection[str]
    limit: int | None

    def __post_init__(self) -> None:
        for option, value, least in (
            ("workers", self.workers, 1),
            ("per-hour", self.per_hour, 0),
            ("pause", self.pause, 0),
            ("limit", self.limit or 0, 0),
        ):
            if not least <= value <= 1_000_000:
                raise InputError(f"--{option} is {value}. Give a number from {least} to 1,000,000.")
        self.retry = [self.retry] if isinstance(self.retry, str) else self.retry
        if unknown := sorted(set(self.retry) - set(states.RETRIED_ON_REQUEST)):
            raise InputError(f"--retry {unknown[0]}: choose from {', '.join(states.RETRIED_ON_REQUEST)}.")


def fetch_all(
    wanted: Sequence[Entry], out: Path, fetcher: Fetcher, plan: Plan, pacer: Pacer, progress: Progress
) -> Fetched:
    with claimed(out, fetcher.kind) as folder:
        run = _Run(folder, fetcher, plan, pacer)
        videos = run.settle(wanted, progress)[: plan.limit]
        run.in_parallel(f"Fetching {fetcher.kind}", run.fetch_video, videos, progress)
        entries = [run.unrecorded.get(one.id) or folder.entries[one.id] for one in wanted]
    return Fetched(out, folder.ledger, entries, len(run.written), pacer.reason)


class _Run:
    def __init__(self, folder: Folder, fetcher: Fetcher, plan: Plan, pacer: Pacer) -> None:
        self._folder, self._fetcher, self._plan, self._pacer = folder, fetcher, plan, pacer
        self._names: dict[str, list[str]] = {}
        self._missing: set[str] = set()
        self.written: list[str] = []
        self.unrecorded: dict[str, Entry] = {}
        """Outcomes that would hide something more lasting in the ledger."""

    def settle(self, wanted: Sequence[Entry], progress: Progress) -> list[list[Entry]]:
        """Return what has to be fetched, by video. New videos go first, so that a bad one never holds them up."""
        present = self._choose_names(wanted)
        doubtful = [[one] for one in wanted if one.id in present and not self._is_as_written(one, present[one.id])]
        self._missing = {one.id for one in wanted} - present.keys()
        self.in_parallel("Checking files", lambda ones: self._adopt(ones[0], present[ones[0].id]), doubtful, progress)
        videos = defaultdict(list)
        for one in wanted:
            if one.id in self._missing and (request := self._request(one)):
                videos[one.video or (one.id,)].append(request)
        return sorted(videos.values(), key=lambda requests: all(one.state != states.WAITING for one in requests))

    def in_parallel(
        self, task: str, work: Callable[[list[Entry]], None], groups: list[list[Entry]], progress: Progress
    ) -> None:
        done, total = 0, sum(map(len, groups))
        if total:
            progress(task, done, total)
        with ThreadPoolExecutor(self._plan.workers) as pool:
            try:
                sizes = {pool.submit(work, group): len(group) for group in groups}
                for future in as_completed(sizes):
                    with suppress(Stopped):
                        future.result()
                        done += sizes[future]
                        progress(task, done, total)
            except BaseException:
                self._pacer.stopping.set()
                pool.shutdown(cancel_futures=True)
                raise

    def fetch_video(self, requests: list[Entry]) -> None:
        left = deque(requests)
        for _ in range(MAX_PAUSES + 1):
            asked_at = self._pacer.take_turn()
            try:
                opened = self._fetcher.open(left[0].video)
                while left:
                    asked_at = self._pacer.sit_out_pause()
                    self._fetch_one(opened, left[0])
                    left.popleft()
            except Failure as failure:
                for one in left:
                    self._fail(one, failure)
                if failure.state == states.RATE_LIMITED:
                    self._pacer.limited(asked_at)
                    continue
            return self._tell_pacer(requests, asked_at)

    def _tell_pacer(self, requests: list[Entry], asked_at: float) -> None:
        outcomes = {self._folder.entries[one.id].state for one in requests}
        # Videos that failed before are tried together, so a series of those shows nothing.
        first_try = self._fetcher.costly and all(one.state not in (states.FAILED, states.GAVE_UP) for one in requests)
        if states.UNREACHABLE in outcomes:
            self._pacer.missed(states.UNREACHABLE)
        elif first_try and outcomes == {states.FAILED}:
            self._pacer.missed(states.FAILED)
        else:
            self._pacer.answered(asked_at)

    def _fetch_one(self, opened: Any, request: Entry) -> None:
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
            self._fail(request, failure)

    def _fail(self, request: Entry, failure: Failure) -> None:
        attempts = request.attempts + (failure.state == states.FAILED)
        spent = failure.state == states.FAILED and attempts >= states.MAX_ATTEMPTS and self._fetcher.costly
        state = states.GAVE_UP if spent else failure.state
        self._folder.record(
            request._replace(state=state, detail=failure.detail, attempts=attempts, settings=self._fetcher.settings)
        )

    def _choose_names(self, wanted: Sequence[Entry]) -> dict[str, str]:
        """Keep names apart even where case is ignored, and return the file that each id already has."""
        on_disk = {path.name for path in self._folder.path.iterdir()}
        owners = {name.lower(): name for name in on_disk}
        present = {}
        for one in wanted:
            names = self._fetcher.names(one, marked=False)
            if on_disk.isdisjoint(names):
                earlier = self._folder.entries.get(one.id)
                taken = any(owners.setdefault(name.lower(), name) != name for name in names)
                if taken or (earlier and earlier.file in on_disk):
                    names = self._fetcher.names(one, marked=True)
            self._names[one.id] = names
            if found := [name for name in names if name in on_disk]:
                present[one.id] = found[0]
        return present

    def _is_as_written(self, one: Entry, name: str) -> bool:
        earlier = self._folder.entries.get(one.id, one)
        with suppress(FileNotFoundError):
            return (earlier.source, earlier.file, earlier.size) == (
                one.source,
                name,
                (self._folder.path / name).stat().st_size,
            )
        return False

    def _adopt(self, one: Entry, name: str) -> None:
        """Count a file that is already there if it is right. Only a damaged one of our own is ever removed."""
        path, earlier = self._folder.path / name, self._folder.entries.get(one.id, one)
        ours = earlier.file == name
        detail = f"{name} was fetched for another video or span"
        try:
            if not ours or earlier.source == one.source:
                if self._fetcher.fits(one, path):
                    return self._folder.record(one._replace(state=states.DONE, file=name, size=path.stat().st_size))
                detail = f"{name} has another length"
        except Failure as failure:
            if ours and path.is_file():
                path.unlink()
                return self._missing.add(one.id)
            detail = f"{name}: {failure.detail}"
        self._refuse(one._replace(state=states.IN_THE_WAY, detail=detail), record=not ours)

    def _request(self, one: Entry) -> Entry | None:
        """Return what to ask for, with the attempts so far, unless asking cannot help."""
        earlier = self._folder.entries.get(one.id, one)
        if earlier.source != one.source or earlier.state in states.ON_DISK:
            earlier = one
        try:
            self._fetcher.check_request(one)
        except Failure as failure:
            refused = one._replace(state=failure.state, detail=failure.detail)
            self._refuse(refused, record=earlier.state in (states.WAITING, failure.state))
            return None
        if self._fetcher.costly and earlier.state not in self._plan.retry:
            same = earlier.settings == self._fetcher.settings
            if earlier.state in states.FINAL or (same and earlier.state in states.FINAL_WITH_THESE_SETTINGS):
                return None
            if same:
                return earlier
        self._folder.record(earlier)
        return earlier._replace(attempts=0)

    def _refuse(self, entry: Entry, *, record: bool) -> None:
        if record:
            self._folder.record(entry)
        else:
            self.unrecorded[entry.id] = entry
