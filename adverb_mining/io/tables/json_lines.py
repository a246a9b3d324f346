"""JSON Lines. Arrow parses each block, and Python's json module any block whose lines differ too much for it."""

import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import json as arrow_json

from adverb_mining.io.tables import blocks
from adverb_mining.io.tables.blocks import LONG_LINE, Blocks, long_line_fault
from adverb_mining.io.tables.columns import SAMPLE_ROWS, Columns
from adverb_mining.io.tables.nested import RecordReader
from adverb_mining.io.tables.rows import Fault, Rows
from adverb_mining.io.user_file import File

_MOST_NESTED_TYPES = 50

NumberedValues = list[tuple[int, Any]]


def read_json_lines(file: File, wanted: Columns) -> Iterator[Rows]:
    """Yield the `wanted` fields of a JSON Lines `file`, in batches."""
    reader = RecordReader(file, wanted)
    schema = None
    for first, block in _numbered_blocks(file):
        batch = _parsed_by_arrow(block, schema) if schema else None
        if batch is not None:
            yield reader.from_arrow(Rows(file, "line", first + np.arange(len(batch))), batch)
            continue
        values = _decoded(block, first)
        yield rows_of_values(reader, file, "line", values)
        schema = _flat_schema(values)
    if not reader.picked:
        reader.look_at([])


def decode_lines(file: File) -> Iterator[tuple[int, Any]]:
    """Yield the number of each line of a `file` with its value, or with a Fault."""
    for first, block in _numbered_blocks(file):
        yield from _decoded(block, first)


def rows_of_values(reader: RecordReader, file: File, unit: str, values: NumberedValues) -> Rows:
    """The rows that a `reader` makes of numbered `values` of a `file`, where `unit` says what the numbers count."""
    rows = Rows(file, unit, np.zeros(0, np.int64))
    numbers = []
    records = []
    for number, value in values:
        if isinstance(value, dict):
            numbers.append(number)
            records.append(value)
        elif isinstance(value, Fault):
            rows.faults.append(value)
        else:
            rows.faults.append(Fault(number, "not an object", 'Write {"name": value, ...}'))
    if not records and not reader.picked:
        rows.refuse_faults()
    rows.numbers = np.array(numbers, np.int64)
    reader.look_at(records)
    return reader.from_records(rows, records)


def _numbered_blocks(file: File) -> Iterator[tuple[int, str]]:
    """Yield each block with the number of its first line."""
    number = 1
    with file.open_text() as text:
        source = Blocks(file, text)
        for block in iter(lambda: source.read(blocks.BLOCK_CHARACTERS), ""):
            yield number, block
            number += block.count("\n")


def _decoded(block: str, first: int) -> NumberedValues:
    values: NumberedValues = []
    for number, line in enumerate(io.StringIO(block, newline=""), first):
        try:
            values.append((number, json.loads(line)))
        except (ValueError, RecursionError):
            if line == LONG_LINE:
                values.append((number, long_line_fault(number)))
            elif line.strip():
                values.append((number, Fault(number, "not valid JSON", "Write one object on each line", line.strip())))
    return values


def _flat_schema(values: NumberedValues) -> pa.Schema | None:
    """The types of a block's first records, if Arrow can hold them. Its own guess turns some ids into dates."""
    try:
        records = pa.array([value for _, value in values[:SAMPLE_ROWS]])
    except (pa.ArrowException, OverflowError, ValueError, TypeError):
        return None
    is_shallow = str(records.type).count("<") <= _MOST_NESTED_TYPES
    return pa.schema(records.type) if pa.types.is_struct(records.type) and is_shallow else None


def _parsed_by_arrow(block: str, schema: pa.Schema) -> pa.RecordBatch | None:
    """A block whose every line is a record of this schema, or else None."""
    content = block.encode()
    try:
        table = arrow_json.read_json(
            pa.BufferReader(content),
            arrow_json.ReadOptions(use_threads=False, block_size=len(content) + 1),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
    except pa.ArrowException:
        return None
    lines = block.rstrip().count("\n") + 1
    return table.combine_chunks().to_batches()[0] if len(table) == lines else None
