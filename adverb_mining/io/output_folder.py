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
_LOCK = f"{WORK}/lock"
_JOURNAL = f"{WORK}/journal.json"
_STAGED = f"{WORK}/new"
_REPLACED = f"{WORK}/old"
_FORMAT_PREFIX = "adverb-mining "
_LATER_VERSIONS = {"export": 2, "run": 2}


def version_of(kind: str) -> int:
    """Return the format that this release writes for a `kind` of folder."""
    return _LATER_VERSIONS.get(kind, FORMAT_VERSION)


def read_manifest(folder: Path, kind: str | None = None) -> dict[str, Any] | None:
    """Return the manifest of a `folder` if it has one of ours, and of that `kind` if one is given."""
    if (folder / _JOURNAL).exists():
        with FileLock(folder / _LOCK):
            _undo(folder)
    manifest = _load_manifest(folder)
    if manifest is None:
        return None
    if kind is not None and manifest["format"] != _FORMAT_PREFIX + kind:
        return None
    return manifest


def _load_manifest(folder: Path) -> dict[str, Any] | None:
    """Return the folder's manifest, or None if it has none or another program's."""
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
        is_ours = manifest["format"].startswith(_FORMAT_PREFIX)
        version = manifest["format_version"]
        names = [PurePosixPath(name) for name in manifest["files"]]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError):
        return None
    if not is_ours:
        return None
    refuse_later_version(version, path, version_of(manifest["format"].removeprefix(_FORMAT_PREFIX)))
    for name in names:
        if name.is_absolute() or ".." in name.parts:
            raise InputError(f"{path}: lists a file outside its folder. Restore it, or build elsewhere.")
    return manifest


def check_writable(folder: Path, kind: str) -> None:
    """Refuse at once, before any long work, a `folder` that a result of this `kind` could not go to."""
    nearest = _nearest_existing(folder)
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise OutputError(f"{nearest}: not a folder that can be written to. Give another `out`.")
    if not read_manifest(folder, kind) and (folder / MANIFEST).exists():
        raise OutputError(f"{folder / MANIFEST}: is not the manifest of an earlier {kind}. Give another `out`.")


def _nearest_existing(folder: Path) -> Path:
    for path in (folder, *folder.absolute().parents):
        if path.exists():
            return path
    return folder


class Update:
    """The next state of a folder, being staged. A file's name is its path inside the folder, with forward slashes.

    Attributes:
        folder: The folder.
        earlier: Its manifest before this update, which is empty if it had none.
    """

    def __init__(self, folder: Path, kind: str) -> None:
        self.folder = folder
        self.earlier = _load_manifest(folder) or {}
        self._kind = kind
        self._earlier_hashes: dict[str, str] = self.earlier.get("files", {})
        self._staging = folder / _STAGED
        self._staged: list[str] = []

    def stage(self, name: str) -> Path:
        """Return where to write the file that will have this `name`."""
        path = self._staging / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self._staged.append(name)
        return path

    def is_as_written(self, name: str) -> bool:
        """Whether the file of this `name` is still as an earlier update wrote it."""
        path = self.folder / name
        return path.is_file() and sha256(path) == self._earlier_hashes.get(name)

    def publish(self, manifest: dict[str, Any], keep: Collection[str] = ()) -> dict[str, Any]:
        """Swap the staged files in, and return the whole manifest.

        Args:
            manifest: What the manifest says, besides its format and its list of files.
            keep: The names of earlier files that stay. Our other files go, unless someone has changed them.
        """
        hashes = {name: sha256(self._staging / name) for name in self._staged}
        for name, digest in hashes.items():
            self._check_replaceable(name, digest)
        files = dict(hashes)
        stale = []
        for name, digest in self._earlier_hashes.items():
            if name in hashes:
                continue
            if name in keep:
                files[name] = digest
            elif self.is_as_written(name):
                stale.append(name)

        manifest = {
            "format": _FORMAT_PREFIX + self._kind,
            "format_version": version_of(self._kind),
            "written_by": __version__,
            **manifest,
            "files": dict(sorted(files.items())),
        }
        write_json(self.stage(MANIFEST), manifest)
        for name in self._staged:
            sync(self._staging / name)
        leaving = [name for name in (MANIFEST, *hashes, *stale) if os.path.lexists(self.folder / name)]
        _swap(self.folder, leaving, self._staged)
        return manifest

    def _check_replaceable(self, name: str, new_hash: str) -> None:
        path = self.folder / name
        if not os.path.lexists(path):
            return
        if path.is_file() and sha256(path) in (new_hash, self._earlier_hashes.get(name)):
            return
        why = "has changed since it was written" if name in self._earlier_hashes else "was not written by adverb-mining"
        raise OutputError(f"{path}: {why}, and would be replaced. Move it away, or give another `out`.")


@contextmanager
def updating(folder: Path, kind: str) -> Iterator[Update]:
    """Hold a `folder` for one update to a result of this `kind`. Another run on the same folder waits its turn."""
    check_writable(folder, kind)
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        _undo(folder)
        try:
            yield Update(folder, kind)
        finally:
            _undo(folder)


def write_json(path: Path, value: Any) -> None:
    """Write a `value` to `path` as indented JSON in UTF-8."""
    path.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def sync(path: Path) -> None:
    """Wait until the file at `path` is on the disk."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _swap(folder: Path, leaving: list[str], arriving: list[str]) -> None:
    """Move some files out of the folder and the staged ones in, under a journal."""
    for name in leaving:
        (folder / _REPLACED / name).parent.mkdir(parents=True, exist_ok=True)
    for name in arriving:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    journal = folder / _JOURNAL
    partial = journal.with_suffix(".part")
    write_json(partial, {"leaving": leaving, "arriving": arriving})
    sync(partial)
    partial.replace(journal)
    for name in leaving:
        (folder / name).replace(folder / _REPLACED / name)
    for name in arriving:
        (folder / _STAGED / name).replace(folder / name)
    journal.unlink()
    _prune(folder, leaving)


def _undo(folder: Path) -> None:
    """Put back what an unfinished swap moved, and clear the staged files. This can itself be cut short."""
    with suppress(FileNotFoundError):
        journal = json.loads((folder / _JOURNAL).read_bytes())
        for name in reversed(journal["arriving"]):
            if not (folder / _STAGED / name).exists():
                _move_if_there(folder / name, folder / _STAGED / name)
        for name in reversed(journal["leaving"]):
            _move_if_there(folder / _REPLACED / name, folder / name)
        (folder / _JOURNAL).unlink()
        _prune(folder, journal["arriving"])
    shutil.rmtree(folder / _STAGED, ignore_errors=True)
    shutil.rmtree(folder / _REPLACED, ignore_errors=True)


def _move_if_there(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError):
        source.replace(target)


def _prune(folder: Path, names: list[str]) -> None:
    """Remove the folders that held these files, where they are now empty."""
    for name in names:
        for parent in PurePosixPath(name).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()
