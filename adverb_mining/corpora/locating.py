"""Find the files of what a user names: a corpus to download, the sample, a folder, a file or a table in memory."""

import os
from itertools import chain
from pathlib import Path

from adverb_mining import resources
from adverb_mining.corpora.file_names import is_division_folder
from adverb_mining.corpora.known import CORPORA, STANDARD, in_order
from adverb_mining.errors import InputError
from adverb_mining.io.downloads import cache_folder, fetch
from adverb_mining.io.tables.inputs import Input, each_source, on_disk
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import TableSource

SAMPLE = "sample"
DOWNLOADABLE = sorted((name for name, corpus in CORPORA.items() if corpus.remotes), key=in_order)

Located = dict[Input, list[Path]]
"""The files of each source. A table in memory has none."""


def download(corpus: str, *, progress: Progress = silent) -> list[Path]:
    """Bring a corpus's caption files into the user's cache.

    Args:
        corpus: "vatex", "msr-vtt" or "activitynet".
        progress: Called with a task's name, the amount done and the total.

    Returns:
        The paths of the files.

    Raises:
        DownloadError: If no mirror gives a file with the right checksum.
    """
    if corpus not in DOWNLOADABLE:
        raise InputError(f"{corpus!r} cannot be downloaded. Choose from {', '.join(DOWNLOADABLE)}.")
    return fetch(CORPORA[corpus].remotes, cache_folder() / corpus, progress)


def locate(sources: TableSource | MemoryTable, progress: Progress = silent) -> Located:
    """Return the files of `sources`. A bare corpus name is downloaded, with `progress`; `./name` is a folder."""
    located: Located = {}
    # Paths first, so that a mistyped one is reported before any download starts.
    for source in sorted(each_source(sources, "captions"), key=is_download):
        if isinstance(source, MemoryTable):
            located[source] = []
            continue
        path = Path(source).expanduser()
        if source == SAMPLE:
            for name in STANDARD:
                located[resources.SAMPLE / name] = files_in(resources.SAMPLE / name)
        elif is_download(source):
            name = str(source).lower()
            located[cache_folder() / name] = download(name, progress=progress)
        elif not os.path.exists(path):  # noqa: PTH110  # pathlib raises an error for a name that is too long
            names = ", ".join([*DOWNLOADABLE, SAMPLE])
            raise InputError(f"{source}: no such file or folder. Give a path, or one of {names}.")
        elif not any(map(path.samefile, on_disk(located))):
            located[path] = files_in(path) if path.is_dir() else [path]
    return located


def all_files(located: Located) -> list[Path]:
    """The files of every source that is `located`."""
    return list(chain.from_iterable(located.values()))


def total_bytes(located: Located) -> int:
    """The size of all that is `located`."""
    held = sum(source.size for source in located if isinstance(source, MemoryTable))
    return held + sum(path.stat().st_size for path in all_files(located))


def files_in(folder: Path) -> list[Path]:
    """The files of a `folder`, and of those subfolders that are its divisions or are all that it holds."""
    entries = _entries(folder)
    files = [entry for entry in entries if entry.is_file()]
    contents = [entry for entry in entries if not entry.name.upper().startswith(("README", "LICENSE"))]
    for entry in contents:
        if entry.is_dir() and (is_division_folder(entry.name) or (len(contents) == 1 and not entry.is_symlink())):
            files += files_in(entry)
    return files


def unread_folders(source: Path, files: list[Path]) -> list[str]:
    """The subfolders of a `source` that none of its `files` lie in."""
    read = {source}
    for folder in {file.parent for file in files}:
        read.update(parent for parent in (folder, *folder.parents) if parent.is_relative_to(source))
    unread = []
    for folder in sorted(filter(Path.is_dir, read)):
        unread += [entry for entry in _entries(folder) if entry.is_dir() and entry not in read]
    return [f"{folder.relative_to(source).as_posix()}/" for folder in unread]


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))


def is_download(source: object) -> bool:
    """Whether a `source` is the bare name of a corpus to download."""
    return isinstance(source, str) and source.lower() in DOWNLOADABLE
