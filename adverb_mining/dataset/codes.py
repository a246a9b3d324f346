"""Columns as integer codes, for work in numpy."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]


def encode(cells: pa.Array | pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    names = pc.unique(cells)
    return np.asarray(pc.index_in(cells, names), np.int64), names


def renumber(keys: Codes) -> Codes:
    return np.unique(keys, return_inverse=True)[1]


def grouped(keys: Codes, values: Codes) -> dict[int, Codes]:
    """The distinct values of each key."""
    if not len(keys):
        return {}
    width = values.max() + 1
    keys, values = np.divmod(np.unique(keys * width + values), width)
    starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    return dict(zip(keys[starts].tolist(), np.split(values, starts[1:]), strict=True))
