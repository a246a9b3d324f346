"""The output folder of a download: one run at a time, each file whole or absent, and a ledger that keeps up."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from filelock import FileLock, Timeout

from adverb_mining.clips.ledger import Entry, ledger_path, read_ledger
from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import sync


class Folder:
    def __init__(self, path: Path, kind: str) -> None:
        self.path, self.ledger = path, ledger_path(path, kind)
        self.entries = read_ledger(path, kind)
        self.scratch = path / f".{kind}-partial"
        self._lock = Lock()

    @contextmanager
    def partial(self) -> Iterator[Path]:
        """Yield where to write. The name is new, as the ffmpeg of a killed run may still be writing to an old one."""
        path = self.scratch / f".{uuid.uuid4().hex}.tmp"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def publish(self, entry: Entry, partial: Path) -> None:
        """The ledger is told first: an entry without its file is fetched again, so a kill in between is harmless."""
        assert entry.file
        sync(partial)
        self.record(entry._replace(size=partial.stat().st_size))
        partial.replace(self.path / entry.file)

    def record(self, entry: Entry) -> None:
        with self._lock:
            if self.entries.get(entry.id) == entry:
                return
            whole = self.ledger.stat().st_size
            try:
                with self.ledger.open("ab") as file:
                    file.write(entry.line())
            except OSError:
                os.truncate(self.ledger, whole)  # or the next worker's line would be joined to half of this one
                raise
            self.entries[entry.id] = entry

    def compact(self) -> None:
        """Leave one line for each id."""
        with self.partial() as partial:
            with partial.open("wb") as file:
                file.writelines(entry.line() for entry in self.entries.values())
            sync(partial)
            partial.replace(self.ledger)


@contextmanager
def claimed(path: Path, kind: str) -> Iterator[Folder]:
    """A second run is refused rather than kept waiting, since the first may take days."""
    if path.exists() and not path.is_dir():
        raise OutputError(f"{path}: is a file. Give --out a folder.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(ledger_path(path, kind).with_suffix(".lock"), blocking=False).acquire()
    except Timeout:
        raise OutputError(f"{path}: another run is fetching {kind} into it. Wait, or give another --out.") from None
    with held:
        folder = Folder(path, kind)
        folder.scratch.mkdir(exist_ok=True)
        try:
            folder.compact()
            yield folder
            folder.compact()
        finally:
            shutil.rmtree(folder.scratch, ignore_errors=True)
