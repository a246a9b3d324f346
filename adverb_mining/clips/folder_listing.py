"""List the files of some formats in a folder and its subfolders, and name those that are passed over."""

import logging
import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from adverb_mining.clips.ledger import CLIPS, SUBTITLES, Entry, ledger_name, read_ledger
from adverb_mining.clips.states import IN_THE_WAY
from adverb_mining.corpora.video_ids import VIDEO_SUFFIXES
from adverb_mining.errors import first_few
from adverb_mining.io.file_stems import UNFINISHED
from adverb_mining.io.output_folder import MANIFEST, read_manifest

GIF = ".gif"
VIDEO_FORMATS = frozenset((*VIDEO_SUFFIXES, GIF))
_HIDDEN_ON_WINDOWS = ("Thumbs.db", "desktop.ini")
_MOST_LINES = 20
_log = logging.getLogger(__name__)


class ListedFile(NamedTuple):
    """A file of a folder. Its `Path` is made only on demand, as that takes longer than to list it."""

    folder: Path
    """The folder that was searched."""
    subfolder: str
    """Such as `2024/day2/`, or nothing."""
    stem: str
    ending: str
    """The suffix, in its own case."""
    entry: Entry | None = None
    """What the ledger beside it says of it, if it is a clip of a download."""

    @property
    def suffix(self) -> str:
        """The suffix, in lower case."""
        return self.ending.lower()

    @property
    def place(self) -> str:
        """Its path within the searched folder, with forward slashes."""
        return self.subfolder + self.stem + self.ending

    @property
    def status(self) -> os.stat_result:
        """Its size and times, as they are now."""
        return os.stat(f"{self.folder}/{self.place}")  # noqa: PTH116

    @property
    def path(self) -> Path:
        """Its whole path."""
        return self.folder / self.place


def listed_at(folder: Path, place: str) -> ListedFile:
    """Return the file that has this `place` in a `folder`."""
    subfolder, slash, name = place.rpartition("/")
    return ListedFile(folder, subfolder + slash, *posixpath.splitext(name))


class Listing:
    """The files of `folder` that have one of these `suffixes`, in lower case, but for those in the subfolder `skip`.

    Hidden files, downloaded subtitles and what a manifest of ours lists, such as a feature store, need no reason.

    Attributes:
        files: The files.
        passed_over: Why each other file is not among them, by its place.
        downloads: The folders, among all those searched, that have a ledger of clips.
    """

    def __init__(self, folder: Path, suffixes: Collection[str], skip: Path | None = None) -> None:
        self.folder = folder
        self._suffixes = suffixes
        self._left_out = {_place_within(folder, skip)} if skip else set()
        self.files: list[ListedFile] = []
        self.passed_over: dict[str, str] = {}
        self.downloads: list[Path] = []
        waiting = [""]
        while waiting:
            waiting += self._list(waiting.pop())
        self.files.sort(key=lambda file: file.place)

    def _list(self, prefix: str) -> list[str]:
        """List the subfolder whose files' places begin with `prefix`, and return the prefixes of its own subfolders."""
        try:
            with os.scandir(f"{self.folder}/{prefix}") as found:
                items = {item.name: item for item in found}
        except OSError as error:
            self.passed_over[prefix] = f"cannot be read ({error.strerror})"
            return []
        manifest = read_manifest(self.folder / prefix) if MANIFEST in items else None
        if manifest:
            self._left_out.update(prefix + name for name in [MANIFEST, *manifest["files"]])
        clips = self._entries_by_file(prefix, items, CLIPS)
        if ledger_name(CLIPS) in items:
            self.downloads.append(self.folder / prefix)
        subtitles = self._entries_by_file(prefix, items, SUBTITLES)
        subfolders = []
        for name, item in items.items():
            place = prefix + name
            if name.startswith(".") or name in _HIDDEN_ON_WINDOWS or name in subtitles or place in self._left_out:
                continue
            if item.is_dir(follow_symlinks=False):
                subfolders.append(f"{place}/")
                continue
            file = ListedFile(self.folder, prefix, *posixpath.splitext(name), clips.get(name))
            fault = self._fault(file, item)
            if fault:
                self.passed_over[place] = fault
            else:
                self.files.append(file)
        return subfolders

    def _entries_by_file(self, prefix: str, names: Collection[str], kind: str) -> dict[str, Entry]:
        if ledger_name(kind) not in names:
            return {}
        return {entry.file: entry for entry in read_ledger(self.folder / prefix, kind).values() if entry.file}

    def _fault(self, file: ListedFile, item: os.DirEntry[str]) -> str | None:
        try:
            if item.is_dir():
                return "a link to a folder, which is not followed"
            if file.suffix not in self._suffixes:
                return "not a format that is read"
            size = item.stat().st_size
        except OSError as error:
            return f"cannot be read ({error.strerror})"
        if not item.is_file():
            return "not a plain file"
        if file.entry and file.entry.state == IN_THE_WAY and file.entry.size == size:
            return "of an earlier video or span of its clip"
        if file.suffix not in VIDEO_FORMATS:  # whoever reads it names what is wrong
            return None
        if UNFINISHED.fullmatch(file.stem):
            return "an unfinished download"
        return None if size else "empty"


def report_passed_over(folder: Path, reasons: Mapping[str, str]) -> None:
    """Log the files of a `folder` that are not used, given the `reasons` by place, in a line for each kind."""
    kinds = defaultdict(list)
    for place, reason in sorted(reasons.items()):
        kinds[reason, posixpath.splitext(place)[1].lower()].append(place)
    # One video in an odd format must not be lost among a thousand thumbnails.
    rarest_first = sorted(kinds.items(), key=lambda kind: len(kind[1]))
    for (reason, _), places in rarest_first[:_MOST_LINES]:
        _log.warning("%s: passed over %s: %s.", folder, first_few(places), reason)
    others = sum(len(places) for _, places in rarest_first[_MOST_LINES:])
    if others:
        _log.warning("%s: passed over %s more files.", folder, f"{others:,}")


def _place_within(folder: Path, subfolder: Path) -> str | None:
    if not subfolder.resolve().is_relative_to(folder.resolve()):
        return None
    return subfolder.resolve().relative_to(folder.resolve()).as_posix()
