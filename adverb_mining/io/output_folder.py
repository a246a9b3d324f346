"""An output folder whose manifest lists the files that we wrote, and which changes all at once.

New files are staged first. They are then swapped in by renames under a journal, the old manifest first out
and the new one last in. A swap that is cut short is undone, by this run or by the next to open the folder.
"""

import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock

from adverb_mining import __version__
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.user_file import sha256
from adverb_mining.io.versions import refuse_later_version
from adverb_mining.schema import FORMAT_VERSION

MANIFEST = "manifest.json"
WORK = ".adverb-mining"
_FORMAT_PREFIX = "adverb-mining "


def read_manifest(folder: Path, kind: str | None = None) -> dict[str, Any] | None:
    """Return the folder's manifest if it has one of ours, and of that kind if one is given."""
    if (folder / WORK / "journal.json").exists():
        with FileLock(folder / WORK / "lock"):
            _undo(folder)
    manifest = _manifest(folder)
    return manifest if manifest and kind in (None, manifest["format"].removeprefix(_FORMAT_PREFIX)) else None


def _manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version, names = manifest["format_version"], [PurePosixPath(name) for name in manifest["files"]]
        if not manifest["format"].startswith(_FORMAT_PREFIX):
            return None
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError):
        return None
    refuse_later_version(version, folder / MANIFEST)
    if any(name.is_absolute() or ".." in name.parts for name in names):
        raise InputError(f"{folder / MANIFEST}: lists a file outside its folder. Restore it, or build elsewhere.")
    return manifest


def check_writable(folder: Path, kind: str) -> None:
    """Refuse at once, before any long work, a folder that the result could not go to."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise OutputError(f"{nearest}: not a folder that can be written to. Give another --out.")
    if not read_manifest(folder, kind) and (folder / MANIFEST).exists():
        raise OutputError(f"{folder / MANIFEST}: is not the manifest of an earlier {kind}. Give another --out.")


class Update:
    """The next state of a folder, being staged."""

    def __init__(self, folder: Path, kind: str) -> None:
        self.folder, self._kind = folder, kind
        self.earlier = _manifest(folder) or {}
        self._owned: dict[str, str] = self.earlier.get("files", {})
        self._staging = folder / WORK / "new"
        self._staged: list[str] = []

    def stage(self, name: str) -> Path:
        """Return where to write the file that will have this name."""
        path = self._staging / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self._staged.append(name)
        return path

    def is_as_written(self, name: str) -> bool:
        return (self.folder / name).is_file() and sha256(self.folder / name) == self._owned.get(name)

    def publish(self, manifest: dict[str, Any], keep: Collection[str] = ()) -> dict[str, Any]:
        """Swap the staged files in. Earlier files of ours go, unless they are kept or someone has changed them."""
        hashes = {name: sha256(self._staging / name) for name in self._staged}
        for name, digest in hashes.items():
            self._check_replaceable(name, digest)
        stale = [name for name in self._owned if name not in hashes and name not in keep and self.is_as_written(name)]
        files = {name: digest for name, digest in self._owned.items() if name in keep} | hashes
        head = {
            "format": _FORMAT_PREFIX + self._kind,
            "format_version": FORMAT_VERSION,
            "written_by": __version__,
        }
        manifest = head | manifest | {"files": dict(sorted(files.items()))}
        write_json(self.stage(MANIFEST), manifest)
        for name in self._staged:
            sync(self._staging / name)
        leaving = [name for name in (MANIFEST, *hashes, *stale) if os.path.lexists(self.folder / name)]
        _swap(self.folder, leaving, self._staged)
        return manifest

    def _check_replaceable(self, name: str, digest: str) -> None:
        path = self.folder / name
        if os.path.lexists(path) and not (path.is_file() and sha256(path) in (digest, self._owned.get(name))):
            why = "has changed since it was written" if name in self._owned else "was not written by adverb-mining"
            raise OutputError(f"{path}: {why}, and would be replaced. Move it away, or give another --out.")


@contextmanager
def updating(folder: Path, kind: str) -> Iterator[Update]:
    """Hold the folder for one update. Another run on the same folder waits its turn."""
    check_writable(folder, kind)
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / WORK / "lock"):
        _undo(folder)
        try:
            yield Update(folder, kind)
        finally:
            _undo(folder)


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _swap(folder: Path, leaving: list[str], arriving: list[str]) -> None:
    work = folder / WORK
    for target in (*(work / "old" / name for name in leaving), *(folder / name for name in arriving)):
        target.parent.mkdir(parents=True, exist_ok=True)
    write_json(work / "journal.part", {"leaving": leaving, "arriving": arriving})
    sync(work / "journal.part")
    (work / "journal.part").replace(work / "journal.json")
    for name in leaving:
        (folder / name).replace(work / "old" / name)
    for name in arriving:
        (work / "new" / name).replace(folder / name)
    (work / "journal.json").unlink()
    _prune(folder, leaving)


def _undo(folder: Path) -> None:
    """Put back what an unfinished swap moved, and clear the staged files. This can itself be cut short."""
    work = folder / WORK
    with suppress(FileNotFoundError):
        journal = json.loads((work / "journal.json").read_bytes())
        for name in reversed(journal["arriving"]):
            if not (work / "new" / name).exists():
                with suppress(FileNotFoundError):
                    (folder / name).replace(work / "new" / name)
        for name in reversed(journal["leaving"]):
            with suppress(FileNotFoundError):
                (work / "old" / name).replace(folder / name)
        (work / "journal.json").unlink()
        _prune(folder, journal["arriving"])
    for name in ("new", "old"):
        shutil.rmtree(work / name, ignore_errors=True)


def _prune(folder: Path, names: list[str]) -> None:
    """Remove the folders that held these files, where they are now empty."""
    for parent in (parent for name in names for parent in PurePosixPath(name).parents[:-1]):
        with suppress(OSError):
            (folder / parent).rmdir()
