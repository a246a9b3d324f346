"""From a clip's id to its file's name, and back. Any id gives a plain, visible file inside the folder."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from adverb_mining.clips.ledger import CLIPS, read_ledger
from adverb_mining.corpora.video_ids import VIDEO_SUFFIXES
from adverb_mining.errors import InputError

CLIP_SUFFIX = ".mp4"
_LONGEST_STEM = 200  # file systems allow 255 bytes
_HASH_DIGITS = 16
_HIDDEN_OR_WINDOWS_DEVICE = re.compile(r"\.|(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_UNFINISHED = re.compile(r".+\.(temp|part|f\d+)")  # what yt-dlp leaves when it is stopped


def file_stem(name: str, *, marked: bool = False) -> str:
    """Return an id in a form that is safe as a file's name, by percent-encoding it.

    Args:
        name: The id of a clip or a video.
        marked: Whether to add a mark, `+` and a hash, which sets the name apart where case is ignored. A name that
            has to be shortened is always marked.
    """
    stem = quote(name, safe="")
    if _HIDDEN_OR_WINDOWS_DEVICE.match(stem):
        stem = f"%{ord(stem[0]):02X}{stem[1:]}"
    if _UNFINISHED.fullmatch(stem):
        stem = stem.replace(".", "%2E")
    if marked or len(stem) > _LONGEST_STEM:
        digest = hashlib.sha256(name.encode()).hexdigest()
        return f"{stem[:_LONGEST_STEM]}+{digest[:_HASH_DIGITS]}"
    return stem


def clip_file_name(clip_id: str, *, marked: bool = False) -> str:
    """Return the name of the file for a clip's id, `marked` as in `file_stem`."""
    return file_stem(clip_id, marked=marked) + CLIP_SUFFIX


def clips_in(folder: Path, *, skip: Path | None = None) -> dict[str, Path]:
    """Return each finished video file of a folder and its subfolders but `skip`, by id and in order of id."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Give one that holds video files.")
    marked_ids = _ids_of_marked_files(folder)
    paths = _video_files(folder, skip.resolve() if skip else None)
    files: dict[str, Path] = {}
    for path in sorted(paths, key=_preference):
        clip_id = marked_ids.get(path.name) or _id_of(path.stem)
        if clip_id in files:
            _refuse_rivals(files[clip_id], path)
        else:
            files[clip_id] = path
    return dict(sorted(files.items()))


def _ids_of_marked_files(folder: Path) -> dict[str, str]:
    """Only the ledger holds the whole id of a file whose name was shortened."""
    ids = {}
    for entry in read_ledger(folder, CLIPS).values():
        if entry.file and "+" in entry.file:
            ids[entry.file] = entry.id
    return ids


def _video_files(folder: Path, skip: Path | None) -> Iterator[Path]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if _is_searched(Path(parent, name), skip)]
        for name in names:
            if name.startswith("."):
                continue
            path = Path(parent, name)
            if _is_finished_video(path):
                yield path


def _is_searched(subfolder: Path, skip: Path | None) -> bool:
    return not subfolder.name.startswith(".") and subfolder.resolve() != skip


def _is_finished_video(path: Path) -> bool:
    if path.suffix.lower() not in VIDEO_SUFFIXES or _UNFINISHED.fullmatch(path.stem):
        return False
    return path.is_file() and path.stat().st_size > 0


def _preference(path: Path) -> tuple[int, int, str]:
    """Of two files with one id, the one nearer the top of the folder comes first, and then the better format."""
    return len(path.parts), VIDEO_SUFFIXES.index(path.suffix.lower()), str(path)


def _id_of(stem: str) -> str:
    unmarked = unquote(stem.rpartition("+")[0])
    if unmarked and file_stem(unmarked, marked=True) == stem:
        return unmarked
    return unquote(stem)


def _refuse_rivals(first: Path, second: Path) -> None:
    """Nothing decides between two different videos of one id in subfolders that are equally deep."""
    if first.parent == second.parent or len(first.parts) != len(second.parts):
        return
    if first.stat().st_size != second.stat().st_size:
        raise InputError(f"{first} and {second}: two videos have one name. Rename one, or give one of the subfolders.")
