"""The one way in to a user's table: choose its reader by its suffix."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns, MissingColumns
from adverb_mining.io.tables.delimited import read_delimited
from adverb_mining.io.tables.json_document import read_json
from adverb_mining.io.tables.json_lines import read_json_lines
from adverb_mining.io.tables.memory import MemoryTable, read_memory
from adverb_mining.io.tables.parquet import read_parquet
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.workbook import read_workbook
from adverb_mining.io.user_file import File

READERS: dict[str, Callable[[File, Columns], Iterator[Rows]]] = {
    ".parquet": read_parquet,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json,
    ".xlsx": read_workbook,
    ".txt": read_delimited,
}
"""In order of preference, where one table is there in two formats."""


def read_batches(file: File, wanted: Columns) -> Iterator[Rows]:
    """Yield the `wanted` fields of a `file` in batches, each with the faults of its rows."""
    if isinstance(file, MemoryTable):
        return read_memory(file, wanted)
    if not file.path.is_file():
        raise InputError(f"{file}: no such file. Check the path.")
    if file.suffix not in READERS:
        raise MissingColumns(f"{file}: not a known kind of table. Save it as one of {', '.join(READERS)}.")
    return READERS[file.suffix](file, wanted)


def read_whole(source: File | Path, wanted: Columns) -> Rows:
    """Read the `wanted` fields of a `source` in which every row counts, so that any fault is an error."""
    file = source if isinstance(source, File) else File(source)
    batches = []
    for rows in read_batches(file, wanted):
        rows.refuse_faults()
        batches.append(rows)
    if not batches:
        return Rows(file, "row", np.zeros(0, np.int64))
    whole = replace(batches[0], numbers=np.concatenate([rows.numbers for rows in batches]), cells={}, sheet="")
    for rows in batches:
        whole.columns = rows.columns | whole.columns
    for name in whole.columns:
        whole.cells[name] = pa.concat_arrays([rows.get(name) for rows in batches])
    return whole
