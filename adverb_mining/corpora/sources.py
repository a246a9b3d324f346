"""Start one reading for each corpus in what a user names."""

import hashlib
import re
from collections.abc import Container, Sequence
from pathlib import Path

from adverb_mining.corpora import cues
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.corpus import Corpus
from adverb_mining.corpora.file_names import relative_name
from adverb_mining.corpora.known import CORPORA, in_order
from adverb_mining.corpora.locating import Located, unread_folders
from adverb_mining.corpora.narration import best_tracks, narration_of
from adverb_mining.corpora.reading import Reading
from adverb_mining.corpora.tabulation import tabulate
from adverb_mining.corpora.transcripts import noting_speech
from adverb_mining.corpora.user_table import UserTables
from adverb_mining.errors import InputError
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.memory import MemoryTable, content_digest
from adverb_mining.io.tables.reader import READERS
from adverb_mining.io.user_file import File, sha256, unpack

_LONGEST_NAME = 80


def read_corpora(located: Located, options: TableOptions) -> list[Reading]:
    """Start a reading of each corpus in the `located` files, with these `options` for the user's own.

    The files of a known corpus join, wherever they lie, and each other source is a corpus.
    """
    known = _KnownCorpora()
    own = {}
    held = []
    for source, paths in located.items():
        if isinstance(source, MemoryTable):
            held.append(source)
            continue
        files = []
        for path in paths:
            files += unpack(path, options.encoding)
        if not known.read(source, files):
            own[source] = files
    readings = known.readings
    for source, files in own.items():
        reading = Reading(_free_name(source, readings), source=source)
        used = _read_own(reading, source, files, options)
        reading.inputs = {sha256(path): path.name for path in sorted({file.path for file in used})}
        reading.pass_over(_unread(source, files, used))
        readings[reading.corpus] = reading
    for table in held:
        reading = Reading(_free_name(table, readings), source=table, may_be_empty=not options.needs_captions)
        _read_held(reading, table, options)
        readings[reading.corpus] = reading
    return [readings[name] for name in sorted(readings, key=in_order)]


def slug(text: str) -> str:
    """A corpus's name for a file or folder whose name is `text`."""
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")[:_LONGEST_NAME]


class _KnownCorpora:
    """The readings of the corpora whose own files are recognised."""

    def __init__(self) -> None:
        self.readings: dict[str, Reading] = {}
        self._contents: set[bytes] = set()

    def read(self, source: Path, files: Sequence[File]) -> bool:
        """Read those of a source's files that are of a known corpus, and say whether there were any."""
        used = []
        for file in files:
            corpus = next((corpus for corpus in CORPORA.values() if _recognises(corpus, file)), None)
            if corpus:
                reading = self._add(corpus, file, source)
                used.append(file)
            if corpus or len(files) > 1:  # a lone table is read next, and need not be decoded twice
                file.forget()
        if used:
            reading.pass_over(_unread(source, files, used))
        return bool(used)

    def _add(self, corpus: Corpus, file: File, source: Path) -> Reading:
        reading = self.readings.setdefault(corpus.name, Reading(corpus.name, source=source, is_known=True))
        reading.inputs[sha256(file.path)] = file.path.name
        content = hashlib.sha256(file.read()).digest()
        if content not in self._contents:  # a zip and its unpacked copy count once
            self._contents.add(content)
            reading.parts.append(iter([tabulate(corpus.read(file), file, reading)]))
        return reading


def _recognises(corpus: Corpus, file: File) -> bool:
    return file.suffix != ".json3" and corpus.recognises(file)


def _read_own(reading: Reading, source: Path, files: Sequence[File], options: TableOptions) -> list[File]:
    """Give a reading the narration or the tables of a source, and return the files that it uses."""
    spoken = []
    for file in files:
        # With options for its columns, even Whisper's file is a table.
        if not (options.columns and file.suffix in READERS) and cues.is_speech(file):
            spoken.append(file)
        if len(files) > 1:
            file.forget()
    if spoken:
        tracks = best_tracks(spoken, source)
        reading.is_spoken = options.speech is not False
        reading.parts.append(narration_of(tracks, reading))
        return [file for file, _ in tracks]
    _refuse_if_unreadable(source, files)
    return _read_tables(reading, source, files, options)


def _read_held(reading: Reading, source: MemoryTable, options: TableOptions) -> None:
    """Give a reading the captions of a table in memory."""
    files = _read_tables(reading, source.path, source.tables, options)
    used = [table for table in source.tables if table in files]
    reading.inputs = {content_digest(used, options.caption_columns()): str(source)}
    reading.pass_over([table.name for table in source.tables if table not in used])


def _read_tables(reading: Reading, source: Path, files: Sequence[File], options: TableOptions) -> list[File]:
    """Give a reading the captions of a source's tables, and return those that have any."""
    tables = UserTables(source, files, options)
    if options.speech is None:
        reading.parts.append(noting_speech(tables.captions(reading), reading))
    else:
        reading.is_spoken = options.speech
        reading.parts.append(tables.captions(reading))
    return tables.files


def _refuse_if_unreadable(source: Path, files: Sequence[File]) -> None:
    """Say why a source with no table at all gives nothing."""
    if any(file.suffix in READERS for file in files):
        return
    for file in files:
        if file.suffix in cues.UNREAD_SUFFIXES:
            raise InputError(f"{file}: subtitles of this format cannot be read. Convert them to SRT or VTT.")
    folders = unread_folders(source, [file.path for file in files])
    if folders:
        raise InputError(
            f"{source}: no captions here, and subfolders are not read ({', '.join(folders[:10])}). "
            "Give those as the sources, or give a zip of the whole folder."
        )


def _unread(source: Path, files: Sequence[File], used: Sequence[File]) -> list[str]:
    """The names of a source's other files, and of its subfolders."""
    taken = set(map(id, used))
    names = [relative_name(file, source) for file in files if id(file) not in taken]
    return names + unread_folders(source, [file.path for file in files])


def _free_name(source: Input, taken: Container[str]) -> str:
    """Name a corpus after its source, and after where that lies too if the name is taken."""
    if isinstance(source, MemoryTable):
        texts = (source.name, f"{source.name}-in-memory")
    else:
        path = source.resolve()
        stem = path.name if path.is_dir() else File(path).stem
        texts = (stem, f"{path.parent.name}-{stem}")
    for text in texts:
        name = slug(text) or "captions"
        if name not in taken:
            return name
    raise InputError(f"{source}: another source already gives the corpus name {name}. Rename one of them.")
