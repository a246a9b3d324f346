"""What a step is given to read: one or several paths and tables in memory."""

import os
from collections.abc import Iterable, Iterator
from io import IOBase
from pathlib import Path
from typing import Any

import pyarrow as pa

from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.memory_cells import is_from
from adverb_mining.io.tables.opening import holds_tables, in_memory, is_table, names_parts
from adverb_mining.resources import Source, TableSource, as_list

Input = Path | MemoryTable
"""A file, a folder, or a table in memory."""


def as_input(source: TableSource | MemoryTable, name: str) -> Input:
    """Return one `source` as a path, or as a table in memory of this `name`."""
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else in_memory(source, name)


def as_inputs(sources: TableSource, name: str) -> list[Input]:
    """Return each of one or several `sources` as a path, or as a table in memory, which has this `name` by default."""
    return [as_input(source, name) for source in each_source(sources, name)]


def each_source(sources: TableSource | MemoryTable, name: str) -> list[Source | MemoryTable]:
    """As `as_inputs`, but each of the `sources` that is text stays text. A dict of tables gives each its `name`."""
    listed: Any = sources
    if isinstance(listed, pa.Array | pa.ChunkedArray):
        listed = listed.to_pylist()
    elif isinstance(listed, Iterator) and not isinstance(listed, IOBase) and not is_table(listed):
        listed = list(listed)
    if is_table(listed) or isinstance(listed, str | bytes | IOBase) or not isinstance(listed, Iterable):
        listed = [listed]
    each: list[Source | MemoryTable] = []
    unnamed = 0
    for source in as_list(listed):
        if isinstance(source, str | os.PathLike | MemoryTable):
            each.append(source)
        elif _names_tables(source):
            each += [in_memory(table, str(key)) for key, table in source.items()]
        else:
            unnamed += 1
            each.append(in_memory(source, name if unnamed == 1 else f"{name}-{unnamed}"))
    return each


def is_given(source: TableSource | None) -> bool:
    """Whether an optional `source` is there. A table has no truth value."""
    return bool(source) if source is None or isinstance(source, str | list | tuple) else True


def on_disk(inputs: Iterable[object]) -> list[Path]:
    """Those of the `inputs` that are files or folders."""
    return [source for source in inputs if isinstance(source, Path)]


def is_folder(source: Input) -> bool:
    """Whether a `source` is a folder on disk."""
    return isinstance(source, Path) and source.is_dir()


def _names_tables(source: Any) -> bool:
    """Whether it is a dict whose keys name corpora, and not the divisions of one."""
    if not holds_tables(source) or is_from(source, "datasets", "DatasetDict", "IterableDatasetDict"):
        return False
    return not names_parts(source)
