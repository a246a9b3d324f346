"""Turn whatever a column in memory holds into the cells that a file could hold."""

import datetime
import math
import sys
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from typing import Any

import numpy as np
import pyarrow as pa

from adverb_mining.io.tables.nested import MAX_DEPTH
from adverb_mining.io.tables.rows import Cells

_LARGEST_CELL = 100_000
"""An array of more numbers than this, or a cell of more bytes, is a picture, a sound or a video."""
_READ_AS_THEY_ARE = (
    *(pa.types.is_string, pa.types.is_large_string, pa.types.is_integer, pa.types.is_float32, pa.types.is_float64),
    *(pa.types.is_boolean, pa.types.is_duration, pa.types.is_null, pa.types.is_list, pa.types.is_struct),
)
_GAP_TYPES = ("NAType", "NaTType", "MaskedConstant")


def is_from(value: Any, library: str, *classes: str) -> bool:
    """Whether a `value` is of one of these `classes` of a `library`, which is never imported to find out."""
    module = sys.modules.get(library)
    return any(isinstance(value, getattr(module, name, ())) for name in classes)


def is_column(value: Any) -> bool:
    """Whether a `value` is a list, an array or a Series."""
    is_other = isinstance(value, str | bytes | set | Mapping) or getattr(value, "ndim", 1) == 0
    return hasattr(value, "__len__") and not is_other and not hasattr(value, "columns")


def as_column(values: Any) -> Any:
    """The `values` of a column as something that is sliced by position."""
    if is_from(values, "pandas", "Series", "Index"):
        return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    return values if isinstance(values, pa.Array | pa.ChunkedArray | np.ndarray) else list(values)


def cells_of(values: Any, start: int, stop: int) -> Cells:
    """The cells of a column's `values` from `start` to `stop`: Arrow's where they are of one type, or else Python's."""
    part = values[start:stop]
    if not isinstance(part, pa.Array | pa.ChunkedArray):
        # Arrow's guess at Python's objects would round the long numbers among floats.
        is_typed = getattr(part, "dtype", object) != object  # noqa: E721
        try:
            part = pa.array(part, None if is_typed else pa.string(), from_pandas=True)
        except (pa.ArrowException, TypeError, ValueError):
            return list(map(as_json, part))
    if isinstance(part, pa.ChunkedArray):
        part = part.combine_chunks()
    if pa.types.is_dictionary(part.type):
        part = _without_views(part.dictionary).take(part.indices)
    part = _without_views(part)
    if any(is_of_type(part.type) for is_of_type in _READ_AS_THEY_ARE):
        return part
    return list(map(as_json, part.to_pylist()))


def is_gap(cell: Any) -> bool:
    """Whether a `cell` is None, NaN, or another library's mark for a missing value."""
    return cell is None or (isinstance(cell, float) and math.isnan(cell)) or type(cell).__name__ in _GAP_TYPES


def without_media(table: pa.Table) -> pa.Table:
    """A `table` without the bytes and pixels of whole videos. Of Hugging Face's Video and Image, the path is left."""
    for place in reversed(range(table.num_columns)):
        column = table.column(place)
        if pa.types.is_struct(column.type) and any(_is_binary(field.type) for field in column.type):
            chunks = pa.chunked_array(map(_without_bytes, column.chunks), column.type)
            table = table.set_column(place, table.field(place), chunks)
        elif _holds_no_text(column.type) and column.nbytes > _LARGEST_CELL * len(column) > 0:
            table = table.remove_column(place)
    return table


def _without_bytes(records: pa.StructArray) -> pa.StructArray:
    children = []
    for child in records.flatten():
        children.append(pa.nulls(len(child), child.type) if _is_binary(child.type) else child)
    return pa.StructArray.from_arrays(children, fields=list(records.type))


def _holds_no_text(kind: pa.DataType) -> bool:
    return "string" not in str(kind)


def _is_binary(kind: pa.DataType) -> bool:
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_binary_view(kind)


def _without_views(cells: pa.Array) -> pa.Array:
    """Polars keeps its text as views, which few of Arrow's functions take."""
    return cells.cast(pa.large_string()) if pa.types.is_string_view(cells.type) else cells


def as_json(cell: Any, depth: int = 0) -> Any:
    """A `cell` at this `depth`, as JSON would have it. What JSON cannot hold is an empty object, and so a fault."""
    if cell is None or type(cell) in (str, int, float):
        return cell
    if is_gap(cell):
        return None
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return float(np.timedelta64(cell) / np.timedelta64(1, "s"))
    if isinstance(cell, np.floating):
        return float(str(cell))  # a float32's 0.1 stays 0.1
    if isinstance(cell, Enum):
        return as_json(cell.value)
    if isinstance(cell, bytes | bytearray):
        return _decoded(cell)
    if depth > MAX_DEPTH or math.prod(getattr(cell, "shape", ())) > _LARGEST_CELL:
        return {}
    if isinstance(cell, Mapping):
        return {str(key): as_json(value, depth + 1) for key, value in cell.items()}
    if isinstance(cell, list | tuple) or (isinstance(cell, np.ndarray) and cell.ndim):
        return [as_json(entry, depth + 1) for entry in cell]
    if isinstance(cell, set | frozenset):
        return sorted(map(str, cell))
    if hasattr(cell, "tolist"):  # a scalar of numpy's, or a tensor
        return as_json(cell.tolist(), depth + 1)
    has_own_text = isinstance(cell, int) or type(cell).__str__ is not object.__str__
    return str(cell) if has_own_text else {}


def _decoded(cell: bytes | bytearray) -> Any:
    if len(cell) <= _LARGEST_CELL:
        with suppress(UnicodeDecodeError):
            return cell.decode()
    return {}
