"""Turn what a user names (a corpus, the sample, a folder or a file) into one reading for each corpus."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from adverb_mining import resources
from adverb_mining.corpora import subtitles
from adverb_mining.corpora.known import CORPORA, STANDARD, in_order
from adverb_mining.corpora.narration import narration_of
from adverb_mining.corpora.reading import Reading
from adverb_mining.corpora.tabulation import tabulate
from adverb_mining.corpora.user_table import caption_columns, captions_of
from adverb_mining.errors import InputError
from adverb_mining.io.downloads import cache_folder, fetch
from adverb_mining.io.tables.columns import Columns, MissingColumns
from adverb_mining.io.tables.reader import READERS, read_batches
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.user_file import File, sha256, unpack
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source

SAMPLE = "sample"
DOWNLOADABLE = sorted((name for name, corpus in CORPORA.items() if corpus.remotes), key=in_order)


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not listed:
        raise InputError("No source was given. Name at least one.")
    return listed


def download(corpus: str, *, progress: Progress = silent) -> list[Path]:
    """Bring a corpus's caption files into the user's cache, and return their paths."""
    if corpus not in DOWNLOADABLE:
        raise InputError(f"{corpus!r} cannot be downloaded. Choose from {', '.join(DOWNLOADABLE)}.")
    return fetch(CORPORA[corpus].remotes, cache_folder() / corpus, progress)


def locate(sources: Source | Iterable[Source], progress: Progress = silent) -> dict[Path, list[Path]]:
    """Return the files of each source. A bare corpus name is downloaded; `./name` is a folder."""
    files: dict[Path, list[Path]] = {}
    # Paths first, so that a mistyped one is reported before any download starts.
    for source in sorted(as_list(sources), key=lambda source: str(source).lower() in DOWNLOADABLE):
        if source == SAMPLE:
            files |= {folder: _files_in(folder) for folder in (resources.SAMPLE / name for name in STANDARD)}
        elif isinstance(source, str) and (name := source.lower()) in DOWNLOADABLE:
            files[cache_folder() / name] = download(name, progress=progress)
        elif (path := Path(source).expanduser()).exists():
            if not any(path.samefile(other) for other in files):
                files[path] = _files_in(path) if path.is_dir() else [path]
        else:
            names = ", ".join([*DOWNLOADABLE, SAMPLE])
            raise InputError(f"{source}: no such file or folder. Give a path, or one of {names}.")
    return files


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))


def read(located: dict[Path, list[Path]], columns: Mapping[str, str] | None = None) -> list[Reading]:
    """Start a reading of each corpus. Files of a known corpus join, and each other source is a corpus."""
    wanted = caption_columns(columns)
    known: dict[str, Reading] = {}
    own: dict[Path, list[File]] = {}
    seen: set[bytes] = set()
    for source, paths in located.items():
        files = [file for path in paths for file in unpack(path)]
        readings = []
        for file in files:
            readings.append(_read_known(file, known, seen))
            if readings[-1] or len(files) > 1:  # a lone table is read next, and need not be decoded twice
                file.forget()
        if reading := next(filter(None, readings), None):
            unread = (file for file, reading in zip(files, readings, strict=True) if not reading)
            reading.skipped_files += [file.name for file in unread if file.suffix in READERS and file.suffix != ".txt"]
        else:
            own[source] = files
    for source, files in own.items():
        name = _name(source, known)
        spoken = [file for file in files if file.suffix in subtitles.SUFFIXES]
        known[name] = (
            _read_narration(spoken, files, name) if spoken else _read_own(source, files, Reading(name), wanted)
        )
    return [known[name] for name in sorted(known, key=in_order)]


def _read_known(file: File, readings: dict[str, Reading], seen: set[bytes]) -> Reading | None:
    if file.suffix in subtitles.SUFFIXES:
        return None
    corpus = next((corpus for corpus in CORPORA.values() if corpus.recognises(file)), None)
    if corpus is None:
        return None
    reading = readings.setdefault(corpus.name, Reading(corpus.name))
    reading.inputs[sha256(file.path)] = file.path.name
    # A zip and its unpacked copy count once.
    if (digest := hashlib.sha256(file.read()).digest()) not in seen:
        seen.add(digest)
        reading.parts.append(iter([tabulate(corpus.read(file), file, reading)]))
    return reading


def _read_narration(files: list[File], beside: list[File], corpus: str) -> Reading:
    reading = Reading(corpus, inputs={sha256(path): path.name for path in sorted({file.path for file in files})})
    reading.skipped_files = [file.name for file in beside if file.suffix in READERS]
    reading.parts.append(narration_of(files, reading))
    return reading


def _read_own(source: Path, files: list[File], reading: Reading, columns: Columns) -> Reading:
    refusals = []
    for file in files:
        try:
            batches = _opened(file, columns, keep_open=len(files) == 1)
        except MissingColumns as refusal:
            refusals += [refusal] if file.suffix in READERS or len(files) == 1 else []
            reading.skipped_files += [file.name] if file.suffix in READERS else []
        else:
            reading.parts.append(captions_of(batches, reading, len(files) > 1 and "split" not in columns.chosen))
    if not reading.parts:
        raise (
            refusals[0]
            if refusals
            else InputError(f"{source}: no captions here. Give the folder that holds the files.")
        )
    used = {file.path for file in files if file.suffix in READERS and file.name not in reading.skipped_files}
    reading.inputs = {sha256(path): path.name for path in sorted(used)}
    return reading


def _opened(file: File, columns: Columns, keep_open: bool) -> Iterator[Rows]:
    """Read a table's start now, so that a wrong one is found before any work is done."""
    batches = _batches(file, columns)
    first = list(islice(batches, 1))
    return chain(first, batches) if keep_open else _batches(file, columns)


def _batches(file: File, columns: Columns) -> Iterator[Rows]:
    batches = read_batches(file, columns)
    file.forget()
    yield from batches


def _name(source: Path, taken: Mapping[str, Reading]) -> str:
    """Name a corpus after its file or folder, and after the folder above too if that name is taken."""
    path = source.resolve()
    stem = path.name if path.is_dir() else Path(File(path).name).stem
    for text in (stem, f"{path.parent.name}-{stem}"):
        name = re.sub(r"[\W_]+", "-", text.lower()).strip("-")[:80] or "captions"
        if name not in taken:
            return name
    raise InputError(f"{source}: another source already gives the corpus name {name}. Rename one of them.")
