"""From a clip's id to its file's name, and back. Any id gives a plain, visible file inside the folder."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from adverb_mining.clips.ledger import CLIPS, read_ledger
from adverb_mining.errors import InputError

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg"),
    *(".ts", ".mts", ".m2ts", ".flv", ".wmv", ".ogv", ".3gp"),
)
"""In order of preference, where a clip is there in two formats."""
_LONGEST_STEM = 200  # file systems allow 255 bytes
_HIDDEN_OR_WINDOWS_DEVICE = re.compile(r"\.|(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_UNFINISHED = re.compile(r".+\.(temp|part|f\d+)")  # what yt-dlp leaves when it is stopped


def file_stem(name: str, *, marked: bool = False) -> str:
    """Percent-encode an id. A mark, `+` and a hash, sets it apart once it is shortened or its case is ignored."""
    stem = quote(name, safe="")
    if _HIDDEN_OR_WINDOWS_DEVICE.match(stem):
        stem = f"%{ord(stem[0]):02X}{stem[1:]}"
    if _UNFINISHED.fullmatch(stem):
        stem = stem.replace(".", "%2E")
    if marked or len(stem) > _LONGEST_STEM:
        return f"{stem[:_LONGEST_STEM]}+{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return stem


def clip_file_name(clip_id: str, *, marked: bool = False) -> str:
    return f"{file_stem(clip_id, marked=marked)}.mp4"


def clips_in(folder: Path, *, skip: Path | None = None) -> dict[str, Path]:
    """Return each finished clip of a folder and its subfolders but `skip`, by id and in order of id."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Give one that holds video files.")
    shortened = {entry.file: entry.id for entry in read_ledger(folder, CLIPS).values() if "+" in (entry.file or "")}
    found: dict[str, Path] = {}
    for path in sorted(_video_files(folder, skip and skip.resolve()), key=_preference):
        first = found.setdefault(shortened.get(path.name) or _id_of(path.stem), path)
        rivals = first.parent != path.parent and len(first.parts) == len(path.parts)
        if rivals and first.stat().st_size != path.stat().st_size:
            raise InputError(
                f"{first} and {path}: two videos have one name. Rename one, or give one of the subfolders."
            )
    return dict(sorted(found.items()))


def _video_files(folder: Path, skip: Path | None) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and Path(parent, name).resolve() != skip]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            finished = path.suffix.lower() in VIDEO_SUFFIXES and not _UNFINISHED.fullmatch(path.stem)
            if finished and path.is_file() and path.stat().st_size:
                yield path


def _id_of(stem: str) -> str:
    unmarked = unquote(stem.rpartition("+")[0])
    if unmarked and file_stem(unmarked, marked=True) == stem:
        return unmarked
    return unquote(stem)


def _preference(path: Path) -> tuple[int, int, str]:
    return len(path.parts), VIDEO_SUFFIXES.index(path.suffix.lower()), str(path)
