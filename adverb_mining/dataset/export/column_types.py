"""What Hugging Face and Croissant call each Arrow type, and what stands for a missing value of it."""

import math
from typing import NamedTuple

import pyarrow as pa

MISSING_VALUES = "A missing text is empty, a missing time is NaN, and a missing class or count is -1."


class TypeNames(NamedTuple):
    """The names of one Arrow type in the two formats."""

    huggingface: str
    croissant: str


_TYPE_NAMES = {
    pa.bool_(): TypeNames("bool", "sc:Boolean"),
    pa.int8(): TypeNames("int8", "sc:Integer"),
    pa.int16(): TypeNames("int16", "sc:Integer"),
    pa.int32(): TypeNames("int32", "sc:Integer"),
    pa.int64(): TypeNames("int64", "sc:Integer"),
    pa.uint8(): TypeNames("uint8", "sc:Integer"),
    pa.uint16(): TypeNames("uint16", "sc:Integer"),
    pa.uint32(): TypeNames("uint32", "sc:Integer"),
    pa.uint64(): TypeNames("uint64", "sc:Integer"),
    pa.float16(): TypeNames("float16", "sc:Float"),
    pa.float32(): TypeNames("float32", "sc:Float"),
    pa.float64(): TypeNames("float64", "sc:Float"),
    pa.string(): TypeNames("string", "sc:Text"),
    pa.large_string(): TypeNames("large_string", "sc:Text"),
    pa.date32(): TypeNames("date32", "sc:Date"),
}


def type_names(arrow_type: pa.DataType) -> TypeNames:
    """Return the names under which a column of this `arrow_type` is exported."""
    if arrow_type not in _TYPE_NAMES:
        raise TypeError(f"A column of type {arrow_type} cannot be exported until {__name__} lists that type.")
    return _TYPE_NAMES[arrow_type]


def missing_value(arrow_type: pa.DataType) -> str | float:
    """Return what stands for a null of this `arrow_type`: a value that no real cell has."""
    if pa.types.is_string(arrow_type):
        return ""
    if pa.types.is_floating(arrow_type):
        return math.nan
    if pa.types.is_signed_integer(arrow_type):
        return -1  # datasets' own mark of an unknown class
    raise TypeError(f"A column of type {arrow_type} has no value to spare for its nulls.")
