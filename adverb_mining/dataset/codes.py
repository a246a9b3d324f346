"""Columns as integer codes, for work in numpy."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]


def encode(cells: pa.Array | pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    """Return the code of each of the `cells`, and the value of each code, in order of first appearance."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    encoded = cells.dictionary_encode(null_encoding="encode")
    return np.asarray(encoded.indices, np.int64), encoded.dictionary


def renumber(keys: NDArray[np.number]) -> Codes:
    """Replace the `keys` by 0, 1, 2 and so on, in their sorted order."""
    _, codes = np.unique(keys, return_inverse=True)
    return codes


def grouped(keys: Codes, values: Codes) -> dict[int, Codes]:
    """Return the distinct `values` that go with each of the `keys`, both in ascending order."""
    if not len(keys):
        return {}
    # One number for each key and value, so that a single sort both groups them and removes repeats.
    width = values.max() + 1
    ordered = np.sort(keys * width + values)
    distinct = ordered[np.diff(ordered, prepend=-1) != 0]  # np.unique hashes, which takes ten times as long
    keys, values = np.divmod(distinct, width)
    starts = np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))
    groups = np.split(values, starts[1:])
    return dict(zip(keys[starts].tolist(), groups, strict=True))


def occurring(codes: Codes, count: int) -> Mask:
    """Return which of the numbers below `count` are among the `codes`."""
    return np.bincount(codes, minlength=count) > 0


def places_in_groups(sizes: Codes) -> Codes:
    """Number the members of consecutive groups of these `sizes`, each from 0: [2, 3] gives [0, 1, 0, 1, 2]."""
    starts = np.cumsum(sizes) - sizes
    return np.arange(sizes.sum()) - np.repeat(starts, sizes)
