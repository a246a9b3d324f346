"""Find the files of a split's parts in a folder, or its tables in memory."""

import re
from pathlib import Path
from typing import NamedTuple

from adverb_mining.errors import InputError
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.reader import READERS
from adverb_mining.io.user_file import File
from adverb_mining.schema import PART_NAMES, PARTS, TEST, TRAIN

ANTONYMS = "antonyms.csv"
_PART_FILE = re.compile(r"([a-z]+)([^a-z].*)?")
_SUFFIXES = list(READERS)
_DEEPEST_SPLIT = 4
"""The authors' repository holds its splits four folders down."""


class PartFiles(NamedTuple):
    """The files that begin with one part's name, or that lie in a folder of that name."""

    used: list[Path]
    """The file of exactly that name, or else all of them, as with `train-00000.parquet`."""
    others: list[Path]


def part_files(folder: Path) -> dict[str, PartFiles]:
    """The files of each part in a `folder`. Any case and format counts, as a part passed over would hide its leaks."""
    exact: dict[str, list[Path]] = {part: [] for part in PARTS}
    longer: dict[str, list[Path]] = {part: [] for part in PARTS}
    for path in tables_in(folder):
        name = _PART_FILE.fullmatch(File(path).stem.lower())
        if name and name[1] in PART_NAMES:
            paths = longer if name[2] else exact
            paths[PART_NAMES[name[1]]].append(path)
    in_folders = {}
    for inner in sorted(filter(Path.is_dir, folder.glob("[!.]*"))):
        if inner.name.lower() in PART_NAMES:
            in_folders[PART_NAMES[inner.name.lower()]] = tables_in(inner)
    files = {}
    for part in PARTS:
        used = exact[part][:1] or longer[part] or in_folders.get(part, [])
        files[part] = PartFiles(used, [path for path in exact[part] + longer[part] if path not in used])
    return files


def held_parts(source: Input) -> dict[str, MemoryTable]:
    """The tables of a `source` in memory whose names are those of a split's parts, by part."""
    parts: dict[str, MemoryTable] = {}
    for table in source.parts if isinstance(source, MemoryTable) else ():
        part = PART_NAMES.get(table.name.lower())
        if part in parts:
            raise InputError(f"{source}: both {parts[part].name} and {table.name} are its {part} part. Give one.")
        if part:
            parts[part] = table
    return parts


def tables_in(folder: Path) -> list[Path]:
    """The visible tables of a `folder`, those in the best format first."""
    ranks = {}
    for path in sorted(folder.glob("[!.]*")):
        suffix = Path(File(path).name).suffix.lower()
        if suffix in _SUFFIXES and path.is_file():
            ranks[path] = _SUFFIXES.index(suffix)
    return sorted(ranks, key=ranks.__getitem__)


def holds_split(folder: Path) -> bool:
    """Whether a `folder` has the files of a train part and a test part. A .txt alone is more often a list of ids."""
    files = part_files(folder)
    return _has_table(files[TRAIN].used) and _has_table(files[TEST].used)


def withholds_test(folder: Path) -> bool:
    """Whether a `folder` has a split's train part and antonyms, but no test part."""
    files = part_files(folder)
    return _has_table(files[TRAIN].used) and not files[TEST].used and (folder / ANTONYMS).is_file()


def _has_table(paths: list[Path]) -> bool:
    return any(path.suffix.lower() != ".txt" for path in paths)


def split_folders(folder: Path) -> list[Path]:
    """Return the `folder` if it holds a split, and else the splits' folders inside it."""
    splits = []
    level = [folder]
    for _ in range(_DEEPEST_SPLIT + 1):
        inner: list[Path] = []
        for candidate in level:
            if holds_split(candidate):
                splits.append(candidate)
            else:
                inner += filter(Path.is_dir, candidate.glob("[!.]*"))
        level = inner
    return sorted(splits)
