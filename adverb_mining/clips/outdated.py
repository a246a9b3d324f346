"""Files that were written for another video or span than is now asked for.

They are moved to a hidden subfolder, which has a ledger of its own. A mistyped span thus loses no clip of a video that
is gone, and `features` learns which of its vectors are of old footage.
"""

from collections import defaultdict
from pathlib import Path

from adverb_mining.clips.ledger import CLIPS, Entry, ledger_log, read_ledger, read_lines
from adverb_mining.clips.states import ON_DISK
from adverb_mining.io.file_stems import CLIP_SUFFIX
from adverb_mining.io.user_file import sha256

OUTDATED = ".outdated"
_CLIP_OPENING = b"\0\0\0\x20ftypisom\0\0\2\0isomiso2avc1mp41"


class OutdatedFiles:
    """The outdated files of this `kind`, CLIPS or SUBTITLES, of a download's `folder`."""

    def __init__(self, folder: Path, kind: str) -> None:
        self._folder = folder
        self._aside = folder / OUTDATED
        self._ledger = ledger_log(self._aside, kind)
        self._entries = read_ledger(self._aside, kind)

    def note(self, entry: Entry) -> None:
        """Record that the file of an `entry` is of old footage, wherever it is now."""
        self._aside.mkdir(exist_ok=True)
        self._ledger.append(entry._asdict(), durable=True)
        self._entries[entry.id] = entry

    def put_aside(self, name: str) -> None:
        """Move the file of this `name` out of the folder. It replaces any that was put aside under that name."""
        self._aside.mkdir(exist_ok=True)
        (self._folder / name).replace(self._aside / name)

    def kept(self, wanted_id: str) -> Entry | None:
        """Return the entry of the file that is still aside for this id, if there is one."""
        entry = self._entries.get(wanted_id)
        if entry and entry.file and is_ours(entry, self._aside / entry.file):
            return entry
        return None

    def bring_back(self, name: str) -> None:
        """Move the file of this `name` into the folder again."""
        (self._aside / name).replace(self._folder / name)

    def discard(self, name: str) -> None:
        """Delete the file of this `name`, if it is aside."""
        (self._aside / name).unlink(missing_ok=True)


def is_ours(entry: Entry, path: Path) -> bool:
    """Whether the file at `path` is the very one that we wrote for this `entry`."""
    return entry.attempts > 0 and not path.is_symlink() and is_unchanged(entry, path)


def is_unchanged(entry: Entry, path: Path) -> bool:
    """Whether the file at `path` is as its `entry` describes it, whoever made it."""
    if not path.is_file() or path.stat().st_size != entry.size:
        return False
    return entry.sha256 is None or entry.sha256 == sha256(path)


def is_remnant(entry: Entry, path: Path) -> bool:
    """Whether the damaged file at `path` is what is left of the one that we wrote for this `entry`."""
    if not entry.attempts or path.is_symlink() or not path.is_file() or path.stat().st_size >= (entry.size or 0):
        return False
    with path.open("rb") as file:
        return path.suffix != CLIP_SUFFIX or _CLIP_OPENING.startswith(file.read(len(_CLIP_OPENING)))


def old_footage(folder: Path) -> dict[str, set[str | None]]:
    """Return the checksums of the outdated clips of a download's `folder`, by id. None stands for an unknown one."""
    checksums = defaultdict(set)
    for entry in read_lines(folder / OUTDATED, CLIPS):
        checksums[entry.id].add(entry.sha256)
    if checksums:
        for entry in read_ledger(folder, CLIPS).values():
            if entry.state in ON_DISK and entry.id in checksums:
                checksums[entry.id] -= {entry.sha256, None}  # old footage can be asked for again
    return checksums
