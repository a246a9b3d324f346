"""Read one clip's vectors from a .npy or .npz file that may be damaged, or hold anything."""

import math
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, Protocol
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from adverb_mining.video.broken_clip import BrokenClip

_MOST_BYTES = 2**30
_UNNAMED_ARRAY = "arr_0.npy"
_VERSIONS = ((1, 0), (2, 0), (3, 0))
_NUMERIC_KINDS = "fiu"  # floats, and signed and unsigned integers
_ERRORS_OF_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, SyntaxError, TokenError)


class HeldArray(Protocol):
    """A clip's array within a file of many."""

    def array(self) -> NDArray[Any]:
        """Return the array, or raise `BrokenClip`."""


def read_vectors(source: Path | HeldArray, extra_axis: str) -> NDArray[np.float32]:
    """Return a clip's array as [seconds, width].

    Args:
        source: The clip's own file, or its place in another.
        extra_axis: What to do with axes between time and the values: take their "mean", or their "first" entry.

    Raises:
        BrokenClip: The file cannot be used. The message starts with its path.
    """
    try:
        array = _read_array(source) if isinstance(source, Path) else source.array()
        return _seconds_by_width(array, extra_axis)
    except BrokenClip as error:
        raise BrokenClip(f"{source}: {error}") from None


def check_size(size: int) -> None:
    """Raise `BrokenClip` if an array of this `size` in bytes is too large to be one clip's."""
    if size > _MOST_BYTES:
        raise BrokenClip("is larger than the limit of 1 GiB for a clip")


def _read_array(path: Path) -> NDArray[Any]:
    try:
        with path.open("rb") as file:
            if file.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX:
                return _read_npy(file)
            with ZipFile(file) as archive, archive.open(_array_name(archive)) as member:
                return _read_npy(member)
    except OSError as error:
        raise BrokenClip(f"cannot be read ({error.strerror})") from None
    except _ERRORS_OF_DAMAGE:
        raise BrokenClip("is not a whole NumPy file") from None


def _array_name(archive: ZipFile) -> str:
    names = archive.namelist()
    if len(names) == 1:
        return names[0]
    if _UNNAMED_ARRAY not in names:
        raise BrokenClip(f"has {len(names)} arrays, and none is named arr_0")
    return _UNNAMED_ARRAY


def _read_npy(file: IO[bytes]) -> NDArray[Any]:
    # The header is checked first, since it says how much memory the rest would take.
    file.seek(0)
    version = npy.read_magic(file)
    read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
    shape, is_fortran, dtype = read_header(file)
    if dtype.hasobject:
        raise BrokenClip("holds pickled objects, which are never loaded")
    if dtype.kind not in _NUMERIC_KINDS:
        raise BrokenClip("does not hold numbers")
    size = math.prod(shape) * dtype.itemsize
    check_size(size)
    if min(shape, default=0) < 0 or version not in _VERSIONS:
        raise ValueError("the header is damaged")
    # NumPy's own reader would parse the header again, which takes longer than to read a clip's values.
    return np.frombuffer(file.read(size), dtype).reshape(shape, order="F" if is_fortran else "C")


def _seconds_by_width(array: NDArray[Any], extra_axis: str) -> NDArray[np.float32]:
    if not array.size or not array.ndim:
        raise BrokenClip(f"holds no vector (its shape is {array.shape})")
    while array.ndim > 2 and array.shape[-1] == 1:  # pooling layers leave such axes
        array = array[..., 0]
    with np.errstate(over="ignore", invalid="ignore"):
        array = np.atleast_2d(array).astype(np.float32, copy=False)
        with_extra_axis = array.reshape(len(array), -1, array.shape[-1])
        if extra_axis == "first" or with_extra_axis.shape[1] == 1:
            vectors = with_extra_axis[:, 0]
        else:
            vectors = with_extra_axis.mean(axis=1)
    if not np.isfinite(vectors).all():
        raise BrokenClip("has values that are not finite")
    return vectors
