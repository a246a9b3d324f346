"""Choose a table's reader by its suffix."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns, MissingColumns
from adverb_mining.io.tables.delimited import read_delimited
from adverb_mining.io.tables.json_records import read_json, read_json_lines
from adverb_mining.io.tables.parquet import read_parquet
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.user_file import File

READERS = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".parquet": read_parquet,
}


def read_batches(file: File, columns: Columns) -> Iterator[Rows]:
    if file.suffix not in READERS:
        raise MissingColumns(f"{file}: not a known kind of table. Save it as one of {', '.join(READERS)}.")
    return READERS[file.suffix](file, columns)


def read_whole(source: File | Path, columns: Columns) -> Rows:
    """Read a table in which every row counts, so that any fault is an error."""
    file = source if isinstance(source, File) else File(source)
    if not file.path.is_file():
        raise InputError(f"{file}: no such file. Check the path.")
    batches = []
    for rows in read_batches(file, columns):
        rows.refuse_faults()
        batches.append(rows)
    if not batches:
        return Rows(file, "row", np.zeros(0, int))
    names = {name for rows in batches for name in rows.cells}
    cells = {name: pa.concat_arrays([rows.get(name) for rows in batches]) for name in names}
    numbers = np.concatenate([rows.numbers for rows in batches])
    return Rows(file, batches[0].unit, numbers, cells, decimal_comma=batches[0].decimal_comma)
