"""From the files of a folder to the ids of their clips."""

import filecmp
import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from adverb_mining.clips.folder_listing import GIF, VIDEO_FORMATS, ListedFile, Listing
from adverb_mining.errors import InputError, first_few
from adverb_mining.io.file_stems import file_stem

_log = logging.getLogger(__name__)


def list_videos(folder: Path, skip: Path | None = None) -> Listing:
    """List the finished video files of a `folder` and its subfolders but `skip`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Give one that holds video files.")
    return Listing(folder, VIDEO_FORMATS, skip)


def clips_in(folder: Path) -> dict[str, Path]:
    """Return each finished video file of a `folder` and its subfolders, by id and in order of id."""
    return {clip_id: file.path for clip_id, file in files_by_id(list_videos(folder).files).items()}


def name_of(file: ListedFile) -> str:
    """Return the id that the name of a `file` stands for."""
    if file.entry:  # only the ledger holds the whole id of a file whose name was shortened
        return file.entry.id
    if "+" in file.stem:
        unmarked = unquote(file.stem.rpartition("+")[0])
        if unmarked and file_stem(unmarked, marked=True) == file.stem:
            return unmarked
    return unquote(file.stem)


def qualified_name(file: ListedFile) -> str:
    """Return the id of a `file` that has namesakes: its name after its subfolders."""
    return file.subfolder + name_of(file)


def is_named_by_id(file: ListedFile) -> bool:
    """Whether a `file` is named as we name clips: by an exact id, in which a slash or a capital is no accident."""
    return file.entry is not None or "%2F" in file.stem


def files_by_id(files: Iterable[ListedFile]) -> dict[str, ListedFile]:
    """Give each of the `files` an id, and return them in that order.

    A file's name is its id. If other files have that name too, its subfolders go before it. Copies count once.

    Raises:
        InputError: Two different files of one name are in one subfolder.
    """
    by_name = defaultdict(list)
    for file in files:
        by_name[name_of(file)].append(file)
    by_id = defaultdict(list)
    qualified = []
    for name, namesakes in by_name.items():
        only = one_of_copies(namesakes)
        if only:
            by_id[name].append(only)
        elif len({file.subfolder for file in namesakes}) == 1:
            by_id[name] += namesakes
        else:
            for file in namesakes:
                by_id[qualified_name(file)].append(file)
                qualified.append(qualified_name(file))
    chosen = {clip_id: _only_file(by_id[clip_id]) for clip_id in sorted(by_id)}
    report_qualified(qualified)
    return chosen


def report_qualified(clip_ids: list[str]) -> None:
    """Log the `clip_ids` that have their files' subfolders in them, if there are any."""
    if clip_ids:
        _log.warning("Different files have one name, so their paths are their clips' ids: %s.", first_few(clip_ids))


def unused(files: Iterable[ListedFile], chosen: Mapping[str, ListedFile]) -> dict[str, str]:
    """Return why those of the `files` that are not among the `chosen` were left out, by their places."""
    used = set(chosen.values())
    return {file.place: "another file is taken for its clip" for file in files if file not in used}


def one_of_copies(files: Sequence[ListedFile]) -> ListedFile | None:
    """Return the one of some `files` that is nearest the top if all have the same bytes, or else None."""
    if len(files) == 1:
        return files[0]
    first = min(files, key=lambda file: file.subfolder.count("/"))
    try:
        return first if all(_is_copy(first.path, file.path) for file in files) else None
    except OSError:
        return None


def _is_copy(first: Path, second: Path) -> bool:
    return first.samefile(second) or filecmp.cmp(first, second, shallow=False)


def _only_file(files: list[ListedFile]) -> ListedFile:
    if len(files) == 1:
        return files[0]
    # A GIF beside a video of its name is a preview, or what the video was converted from.
    rivals = [file for file in files if file.suffix != GIF] or files
    only = one_of_copies(rivals)
    if only is None:
        paths = " and ".join(str(file.path) for file in rivals)
        raise InputError(f"{paths}: two different files are for one clip. Rename or remove one.")
    return only
