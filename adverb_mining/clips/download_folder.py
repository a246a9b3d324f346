"""The output folder of a download: one run at a time, each file whole or absent, and a ledger that keeps up."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from adverb_mining.clips.ledger import Entry, ledger_log, read_lines
from adverb_mining.clips.outdated import OutdatedFiles
from adverb_mining.errors import OutputError
from adverb_mining.io.locks import only_run
from adverb_mining.io.output_folder import sync
from adverb_mining.io.user_file import sha256


class DownloadFolder:
    """A folder that one run is filling with clips or with subtitles. Its workers may all use it at once.

    Attributes:
        path: The folder.
        ledger: Its ledger.
        entries: The ledger's latest entry for each id.
        scratch: The hidden subfolder of files that are not whole yet.
        outdated: The files that were written for another video or span.
    """

    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        self.ledger = ledger_log(path, kind)
        lines = read_lines(path, kind)
        self.entries = {entry.id: entry for entry in lines}
        self.scratch = path / f".{kind}-partial"
        self.outdated = OutdatedFiles(path, kind)
        self._lock = Lock()
        self._is_compact = len(lines) == len(self.entries) and self._ends_with_line()

    def _ends_with_line(self) -> bool:
        if not self.entries:
            return False
        with self.ledger.path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read() == b"\n"

    @contextmanager
    def partial(self) -> Iterator[Path]:
        """Yield where to write a file. Whatever is still there afterwards is deleted."""
        # The name is new, as the ffmpeg of a killed run may still be writing to an old one.
        path = self.scratch / f".{uuid.uuid4().hex}.tmp"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def publish(self, entry: Entry, partial: Path) -> None:
        """Record an entry, and give the finished file `partial` the name that the entry holds."""
        assert entry.file
        sync(partial)
        # The ledger is told first: an entry without its file is fetched again, so a kill in between is harmless.
        self.record(entry._replace(size=partial.stat().st_size, sha256=sha256(partial)))
        partial.replace(self.path / entry.file)
        self.outdated.discard(entry.file)

    def record(self, entry: Entry) -> None:
        """Add an entry to the ledger, unless it says nothing new."""
        with self._lock:
            if self.entries.get(entry.id) == entry:
                return
            self.ledger.append(entry._asdict(), durable=False)
            self.entries[entry.id] = entry
            self._is_compact = False

    def record_all(self, entries: Iterable[Entry]) -> None:
        """Put many entries in the ledger with one write, while no worker is running."""
        for entry in entries:
            if self.entries.get(entry.id) != entry:
                self.entries[entry.id] = entry
                self._is_compact = False
        self.compact()

    def compact(self) -> None:
        """Leave one line for each id in the ledger."""
        if self._is_compact:
            return
        with self.partial() as partial:
            self.ledger.rewrite(map(Entry._asdict, self.entries.values()), partial)
        self._is_compact = True


@contextmanager
def claim_folder(path: Path, kind: str) -> Iterator[DownloadFolder]:
    """Hold the folder at `path` for one run that fetches files of this kind, CLIPS or SUBTITLES."""
    if path.exists() and not path.is_dir():
        raise OutputError(f"{path}: is a file. Give `out` a folder.")
    lock = ledger_log(path, kind).path.with_suffix(".lock")
    with only_run(path, lock, f"fetching {kind}"):
        folder = DownloadFolder(path, kind)
        folder.scratch.mkdir(exist_ok=True)
        try:
            folder.compact()
            yield folder
            folder.compact()
        finally:
            shutil.rmtree(folder.scratch, ignore_errors=True)
