"""Work out, from a folder and its ledger, what a run still has to ask for."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence

from adverb_mining.clips import states
from adverb_mining.clips.download_folder import DownloadFolder
from adverb_mining.clips.fetcher import Fetcher
from adverb_mining.clips.ledger import Entry, same_source
from adverb_mining.clips.outdated import is_ours, is_remnant, is_unchanged
from adverb_mining.clips.states import Failure
from adverb_mining.clips.worker_threads import WorkerThreads
from adverb_mining.io.user_file import sha256


class Planner:
    """Settles every wanted entry that needs no request, and lists the others.

    Attributes:
        names: The names that each id's file may have.
        unrecorded: Outcomes that are kept out of the ledger, since they would hide something more lasting there.
    """

    def __init__(self, folder: DownloadFolder, fetcher: Fetcher, retry: Collection[str]) -> None:
        self._folder = folder
        self._fetcher = fetcher
        self._retry = retry
        self._on_disk: dict[str, os.DirEntry[str]] = {}
        self._present: dict[str, str] = {}  # the file that an id already has
        self._changed: set[str] = set()  # the ids whose video or span is not the ledger's
        self._renewals: list[Entry] = []
        self._to_record: list[Entry] = []
        self.names: dict[str, list[str]] = {}
        self.unrecorded: dict[str, Entry] = {}

    def requests_by_video(self, wanted: Sequence[Entry], workers: WorkerThreads) -> list[list[Entry]]:
        """Return which of the wanted entries have to be fetched, once the workers have checked any doubtful files."""
        self._choose_names(wanted)
        for entry in wanted:
            self._retire_old_footage(entry)
        self._folder.record_all(self._renewals)
        for entry in wanted:
            self._bring_back(entry)
        doubtful = [[entry] for entry in wanted if self._needs_checking(entry)]
        workers.run("Checking files", lambda group: self._check_file(group[0]), doubtful)

        by_video = defaultdict(list)
        for entry in wanted:
            if entry.id in self._present:
                continue
            request = self._request(entry)
            if request:
                # An entry with no video is a group of its own, under a key that no video can have.
                by_video[entry.video or (entry.id,)].append(request)
        self._folder.record_all(self._to_record)
        # New videos go first, so that a bad one never holds them up.
        return sorted(by_video.values(), key=_all_tried_before)

    def _choose_names(self, wanted: Sequence[Entry]) -> None:
        """Give each id names that differ from all others even where case is ignored, and note the files present."""
        with os.scandir(self._folder.path) as found:
            self._on_disk = {item.name: item for item in found}
        on_disk = self._on_disk.keys()
        spellings = {name.lower(): name for name in on_disk}
        for entry in wanted:
            names = self._fetcher.names(entry, marked=False)
            if on_disk.isdisjoint(names):
                is_free = _reserve(names, spellings)
                has_marked_file = self._earlier(entry).file in on_disk
                if has_marked_file or not is_free:
                    names = self._fetcher.names(entry, marked=True)
            self.names[entry.id] = names
            for name in names:
                if name in on_disk:
                    self._present[entry.id] = name
                    break

    def _earlier(self, wanted: Entry) -> Entry:
        """The ledger's entry for the same id, or the wanted entry itself if there is none."""
        return self._folder.entries.get(wanted.id, wanted)

    def _retire_old_footage(self, wanted: Entry) -> None:
        """Take a file of ours out of the folder if its video or span has changed, even if no new one can be had."""
        earlier = self._earlier(wanted)
        if not earlier.file:
            return
        renewed = self._renewed(earlier, wanted)
        if renewed:
            if renewed != earlier:
                self._renewals.append(renewed)
            return
        self._changed.add(wanted.id)
        path = self._folder.path / earlier.file
        is_moved = self._present.get(wanted.id) == earlier.file and is_ours(earlier, path)
        if not earlier.sha256 and is_unchanged(earlier, path):
            earlier = earlier._replace(sha256=sha256(path))
        if earlier.state in states.ON_DISK:
            # A row may be changed back. The clip of a video that was replaced must never return.
            may_return = not same_source(earlier, wanted)
            # These two lines keep the old footage from the features, if the file stays or the run is killed.
            self._folder.outdated.note(earlier if may_return else earlier._replace(file=None))
            self._folder.record(earlier._replace(state=states.IN_THE_WAY))
        if is_moved:
            self._folder.outdated.put_aside(path.name)
            self._present.pop(wanted.id, None)

    def _bring_back(self, wanted: Entry) -> None:
        """Take a file into the folder again if what it was written for is asked for once more."""
        if wanted.id in self._present:
            return
        kept = self._folder.outdated.kept(wanted.id)
        renewed = self._renewed(kept, wanted) if kept else None
        if renewed and renewed.file and renewed.file in self.names[wanted.id]:
            self._folder.record(renewed)
            self._folder.outdated.bring_back(renewed.file)
            self._present[wanted.id] = renewed.file
            self._changed.discard(wanted.id)

    def _renewed(self, done: Entry, wanted: Entry) -> Entry | None:
        if not same_source(done, wanted):
            return None
        if done.video != wanted.video:  # only its spelling differs
            done = done._replace(video=wanted.video)
        return self._fetcher.renewed(done)

    def _needs_checking(self, wanted: Entry) -> bool:
        """Whether an entry has a file that is not as the ledger says it was written."""
        name = self._present.get(wanted.id)
        if name is None:
            return False
        earlier = self._earlier(wanted)
        if earlier.file != name or earlier.state not in states.ON_DISK or wanted.id in self._changed:
            return True
        try:
            return name in self._on_disk and self._on_disk[name].stat().st_size != earlier.size
        except FileNotFoundError:
            return True

    def _check_file(self, wanted: Entry) -> None:
        """Count a file that is already there if it is right. Only a damaged one of our own is ever removed."""
        name = self._present[wanted.id]
        path = self._folder.path / name
        earlier = self._earlier(wanted)
        is_listed = earlier.file == name
        try:
            if is_listed and wanted.id in self._changed and is_unchanged(earlier, path):
                detail = f"{name} is of another video or span"
            elif self._fetcher.fits(wanted, path):
                size = path.stat().st_size
                self._folder.record(wanted._replace(state=states.DONE, file=name, size=size, sha256=sha256(path)))
                return
            else:
                detail = f"{name} has another length"
        except Failure as failure:
            if is_listed and is_remnant(earlier, path):
                path.unlink()
                del self._present[wanted.id]
                return
            detail = f"{name}: {failure.detail}"
        blocked = wanted._replace(state=states.IN_THE_WAY, detail=detail)
        if is_listed:
            self.unrecorded[wanted.id] = blocked
        else:
            self._folder.record(blocked)

    def _request(self, wanted: Entry) -> Entry | None:
        """Return what to ask for, with the attempts so far, unless asking cannot help."""
        earlier = self._earlier(wanted)
        if earlier.file or not same_source(earlier, wanted):
            earlier = wanted
        try:
            self._fetcher.check_request(wanted)
        except Failure as failure:
            refused = wanted._replace(state=failure.state, detail=failure.detail)
            if earlier.state in (states.WAITING, failure.state):
                self._to_record.append(refused)
            else:
                self.unrecorded[wanted.id] = refused
            return None
        if self._fetcher.costly and earlier.state not in self._retry:
            if earlier.state in states.FINAL:
                return None
            if earlier.settings == self._fetcher.settings:
                return None if earlier.state in states.FINAL_WITH_THESE_SETTINGS else earlier
        self._to_record.append(earlier)
        return earlier._replace(attempts=0)


def _reserve(names: list[str], spellings: dict[str, str]) -> bool:
    """Enter names in `spellings`, by their lower case. Return False if one is already there in another case."""
    for name in names:
        first_spelling = spellings.setdefault(name.lower(), name)
        if first_spelling != name:
            return False
    return True


def _all_tried_before(requests: list[Entry]) -> bool:
    return all(request.state != states.WAITING for request in requests)
