"""What Hugging Face and Croissant call each Arrow type."""

from typing import NamedTuple

import pyarrow as pa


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
