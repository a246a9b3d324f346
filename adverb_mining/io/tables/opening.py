"""Open what a caller gives for a table: a path, or a table of pandas, Arrow, Hugging Face or plain Python."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import KEY
from adverb_mining.io.tables.memory import HeldColumn, MemoryTable
from adverb_mining.io.tables.memory_cells import as_column, is_column, is_from, without_media
from adverb_mining.io.tables.parquet import class_names_in, with_class_names
from adverb_mining.io.user_file import File
from adverb_mining.resources import TableSource
from adverb_mining.schema import PART_NAMES

_STREAMED_ROWS = 100
"""Few, since each row of a stream may bring a video with it."""
_TAKEN = "Give a path, a pandas or Arrow table, a Hugging Face dataset, a dict of columns or a list of dicts"


def open_table(source: TableSource | MemoryTable, name: str = "table", encoding: str | None = None) -> File:
    """Return one table as `read_whole` and `read_batches` take it.

    Args:
        source: A path, or a table in memory, which is never changed.
        name: What messages call a table in memory. It is usually the argument's name.
        encoding: The user's choice for a file, or None for a command that offers none.

    Raises:
        InputError: The source is neither a path nor a table.
    """
    if isinstance(source, str | os.PathLike):
        return File(Path(source).expanduser(), encoding=encoding)
    return in_memory(source, name)


def in_memory(table: Any, name: str) -> MemoryTable:
    """Return a caller's `table` under this `name`, or raise an error that says what is taken."""
    kind = type(table).__name__
    if isinstance(table, MemoryTable):
        return table
    if is_from(table, "pandas", "DataFrame", "Series"):
        frame = table.to_frame() if table.ndim == 1 else table
        return MemoryTable(name, kind, _frame_columns(frame), index=frame.index, is_series=table.ndim == 1)
    if holds_tables(table):
        return MemoryTable(name, kind, parts=[in_memory(part, str(key)) for key, part in table.items()])
    if is_from(table, "datasets", "Dataset", "IterableDataset") or hasattr(table, "__arrow_c_stream__"):
        return _of_arrow(table, name, kind)
    if isinstance(table, Mapping) and _holds_objects(table):
        raise InputError(f"{name} ({kind}): only some of its values are tables in memory. Give the others in a list.")
    if isinstance(table, Mapping):
        return MemoryTable(name, kind, document=table)
    if getattr(getattr(table, "dtype", None), "names", None):  # numpy's records
        return MemoryTable(name, kind, [HeldColumn(field, table[field]) for field in table.dtype.names])
    records = list(table) if isinstance(table, list | tuple | Iterator) else []
    if not is_records(records):
        raise InputError(f"{name} ({kind}): not a table. {_TAKEN}.")
    return MemoryTable(name, kind, _record_columns(records))


def is_table(value: Any) -> bool:
    """Whether a `value` is one table in memory, and not a path, a single column or a list of either."""
    if is_from(value, "pandas", "Series") or is_from(value, "polars", "Series") or isinstance(value, pa.ChunkedArray):
        return False
    if isinstance(value, list | tuple):
        return is_records(value)
    return (
        isinstance(value, Mapping | MemoryTable)
        or hasattr(value, "__arrow_c_stream__")
        or is_from(value, "datasets", "Dataset", "IterableDataset")
        or bool(getattr(getattr(value, "dtype", None), "names", None))
    )


def is_records(values: Sequence[Any]) -> bool:
    """Whether some `values` are the rows of one table, each as a dict."""
    if not values or not isinstance(values[0], Mapping) or _holds_objects(values[0]):
        return False
    return all(issubclass(kind, Mapping) for kind in set(map(type, values)))


def holds_tables(value: Any) -> bool:
    """Whether a `value` is a dict of tables, as Hugging Face's DatasetDict is."""
    if not isinstance(value, Mapping) or not value or not all(map(_may_be_part, value.values())):
        return False
    # Several keys over plain lists and dicts are the ids of videos, as they are in a JSON file.
    return _holds_objects(value) or len(value) == 1 or names_parts(value)


def names_parts(tables: Mapping[Any, Any]) -> bool:
    """Whether the keys of some `tables` are such as train and test."""
    return all(str(key).lower() in PART_NAMES for key in tables)


def _holds_objects(value: Mapping[Any, Any]) -> bool:
    """Whether a dict holds a table of some library's."""
    return any(is_table(entry) for entry in value.values() if type(entry) not in (list, tuple, dict))


def _may_be_part(value: Any) -> bool:
    if isinstance(value, Mapping):
        return holds_tables(value) or (bool(value) and all(map(is_column, value.values())))
    return is_table(value)


def _frame_columns(frame: Any) -> list[HeldColumn]:
    """The columns, and then the index where it says something: by its names, or by labels that are text."""
    columns = [HeldColumn(label, as_column(values)) for label, values in frame.items()]
    for level, name in enumerate(frame.index.names):
        if name is None and frame.index.inferred_type == "string":
            columns.append(HeldColumn(KEY, as_column(frame.index)))
        elif name is not None and name not in frame.columns:
            columns.append(HeldColumn(name, as_column(frame.index.get_level_values(level))))
    return columns


def _record_columns(records: Sequence[Mapping[Any, Any]]) -> list[HeldColumn]:
    labels: dict[Any, Any] = {}
    for record in records:
        labels.update(record)
    columns = []
    for label in labels:
        columns.append(HeldColumn(label, [record.get(label) for record in records]))
    return columns


def _of_arrow(source: Any, name: str, kind: str) -> MemoryTable:
    try:
        table = _arrow_table(source)
        metadata = table.schema.metadata
        table = with_class_names(table, class_names_in(table.schema))
    except pa.ArrowException as error:
        raise InputError(f"{name} ({kind}): not readable as a table ({error}). {_TAKEN}.") from None
    return MemoryTable(name, kind, list(map(HeldColumn, table.column_names, table.columns)), metadata=metadata)


def _arrow_table(source: Any) -> pa.Table:
    """The rows as they are stored, so that no video is decoded and no tensor made. A stream is read once, here."""
    if is_from(source, "datasets", "Dataset"):
        table = without_media(source.data.table)
        # After select, shuffle or filter. Hugging Face's own way takes the rows one by one, and far more slowly.
        if source._indices is not None:
            table = table.take(source._indices.column(0))
    elif is_from(source, "datasets", "IterableDataset"):
        tables = list(map(without_media, source.with_format("arrow").iter(_STREAMED_ROWS)))
        table = pa.concat_tables(tables, promote_options="permissive") if tables else pa.table({})
    else:
        return without_media(pa.RecordBatchReader.from_stream(source).read_all())
    return table.replace_schema_metadata(source.features.arrow_schema.metadata if source.features else None)
