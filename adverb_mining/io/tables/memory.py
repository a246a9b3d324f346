"""A table that a caller holds in memory, and its reader."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import SAMPLE_ROWS, Columns
from adverb_mining.io.tables.json_document import read_document
from adverb_mining.io.tables.memory_cells import as_column, as_json, cells_of, is_column
from adverb_mining.io.tables.nested import RecordReader, as_records
from adverb_mining.io.tables.parquet import batch_rows
from adverb_mining.io.tables.rows import Rows, python_values
from adverb_mining.io.user_file import File

_USUAL_ROW_BYTES = 100


class HeldColumn(NamedTuple):
    """A column as the caller has it. It is converted only if it is read."""

    label: Any
    """Its name, which pandas lets be a number, or a tuple with a name for each level."""
    values: Any
    """A list, or an array of Arrow, numpy or pandas."""


class MemoryTable(File):
    """A table in memory, which stands where a file would. Like Python's `<stdin>`, its path names nothing on disk.

    Args:
        name: What stands for a file's name.
        kind: The type of the caller's object, for messages.
        columns: Its columns, which are all of one length.
        index: The labels of its rows, if it comes from pandas.
        is_series: Whether its first column is a Series, whose name need not say what it holds.
        document: In place of columns, a dict. What its keys mean depends on the fields that are wanted.
        metadata: The metadata of its schema, if it comes from Arrow.
        parts: For a dataset in several divisions, which stands for a folder, their tables.
    """

    def __init__(
        self,
        name: str,
        kind: str,
        columns: Sequence[HeldColumn] = (),
        *,
        index: Any = None,
        is_series: bool = False,
        document: Mapping[Any, Any] | None = None,
        metadata: dict[bytes, bytes] | None = None,
        parts: Sequence["MemoryTable"] = (),
    ) -> None:
        super().__init__(Path(f"<{name}>"))
        self.name = name
        self.suffix = ""
        self.kind = kind
        self.columns = columns
        self.index = index
        self.is_series = is_series
        self.document = document
        self.metadata = metadata or {}
        self.parts = parts

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __str__(self) -> str:
        return f"{self.name} ({self.kind})"

    @property
    def stem(self) -> str:
        """The whole name, since it has no suffix."""
        return self.name

    @property
    def size(self) -> int:
        """Roughly the bytes that it would have as a file."""
        return _USUAL_ROW_BYTES * sum(_row_count(part.columns) for part in self.tables)

    @property
    def tables(self) -> list["MemoryTable"]:
        """Its parts, or else itself."""
        return list(self.parts) or [self]

    def row_labels(self, numbers: NDArray[np.int64]) -> pa.Array:
        """What the caller calls the rows of these `numbers`, as text: their index, or else their position."""
        labels = numbers - 1 if self.index is None else self.index[numbers - 1]
        if labels.dtype == np.int64:
            return pa.array(labels).cast(pa.string())
        return pa.array(map(str, labels), pa.string())

    def place(self, unit: str, number: int) -> str:
        """Where the row of this `number` is, as Python counts, whatever the `unit`."""
        position = int(number) - 1
        label = position if self.index is None else self.index[position : position + 1].tolist()[0]
        if isinstance(label, int) and label == position:
            return f"position {position}"
        return f"index {label!r} (position {position})"


def read_memory(table: MemoryTable, wanted: Columns) -> Iterator[Rows]:
    """Yield the `wanted` fields of a `table` in memory, in batches."""
    table = _only_part(table)
    if table.document is None:
        return _batches(table, table.columns, wanted)
    if not all(map(is_column, table.document.values())) or not any(map(wanted.is_known, map(str, table.document))):
        return read_document(as_json(table.document), table, wanted)
    if len(set(map(len, table.document.values()))) > 1:
        raise InputError(f"{table}: its columns differ in length. Give each a cell for every row.")
    return _batches(table, [HeldColumn(label, as_column(values)) for label, values in table.document.items()], wanted)


def _batches(table: MemoryTable, held: Sequence[HeldColumn], wanted: Columns) -> Iterator[Rows]:
    if table.is_series and wanted.listed and not wanted.is_known(str(held[0].label)):
        held = [held[0]._replace(label=wanted.listed), *held[1:]]
    columns = _by_name(held, wanted)
    count = _row_count(held)
    sample = {}
    if not wanted.all_scores:
        sample = {name: cells_of(values, 0, SAMPLE_ROWS) for name, values in columns.items()}
    reader = RecordReader(table, wanted)
    reader.look_at([dict.fromkeys(columns), *as_records(sample)])
    keys = reader.keys
    size = batch_rows(len(keys))
    for start in range(0, count, size):
        stop = min(start + size, count)
        rows = Rows(table, "row", np.arange(start + 1, stop + 1))
        yield reader.from_columns(rows, {key: cells_of(columns[key], start, stop) for key in keys})


def content_digest(tables: Sequence[MemoryTable], wanted: Columns) -> str:
    """The SHA-256 of the `wanted` cells of one source's `tables`, which is the same whichever library holds them."""
    digest = hashlib.sha256()
    for table in tables:
        if len(tables) > 1:
            digest.update(table.name.encode(errors="replace"))
        for rows in read_memory(table, wanted):
            for name in sorted(rows.cells):
                cells = rows.cells[name].fill_null("")
                digest.update(name.encode(errors="replace"))
                digest.update(pc.binary_length(cells).to_numpy())
                digest.update(pc.binary_join(pa.ListArray.from_arrays([0, len(cells)], cells), "")[0].as_buffer())
    return digest.hexdigest()


def _row_count(columns: Sequence[HeldColumn]) -> int:
    return len(columns[0].values) if columns else 0


def _only_part(table: MemoryTable) -> MemoryTable:
    if len(table.tables) > 1:
        names = ", ".join(part.name for part in table.parts)
        raise InputError(f"{table}: holds several tables ({names}), where one is read. Give one of them.")
    return table.tables[0]


def _by_name(columns: Sequence[HeldColumn], wanted: Columns) -> dict[str, Any]:
    """The values of each column. A copy of a column counts once, as after a join."""
    last_levels = Counter(_levels(column.label)[-1] for column in columns)
    named: dict[str, Any] = {}
    for label, values in columns:
        name = _name(_levels(label), wanted, last_levels)
        if name in named and wanted.is_known(name) and _are_equal(named[name], values):
            continue
        # Names are matched without their spaces, so namesakes are refused only where they matter, as in a CSV file.
        while name in named:
            name += " "
        named[name] = values
    return named


def _levels(label: Any) -> list[str]:
    levels = map(str, label if isinstance(label, tuple) else [label])
    return list(filter(None, levels)) or [""]


def _name(levels: list[str], wanted: Columns, last_levels: Counter[str]) -> str:
    """Any level may be the one that names a column: ("video", "id"), ("meta", "split") or ("start", "min")."""
    if len(levels) == 1:
        return levels[0]
    dotted = ".".join(levels)
    known = filter(wanted.is_known, [dotted, *reversed(levels)])
    return next(known, levels[-1] if last_levels[levels[-1]] == 1 else dotted)


def _are_equal(first: Any, second: Any) -> bool:
    return python_values(cells_of(first, 0, len(first))) == python_values(cells_of(second, 0, len(second)))
