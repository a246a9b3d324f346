"""The hashes by which spaCy finds a word's rows in its tables of embeddings."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.integer[Any]]
"""Unsigned, of 64 bits, so that sums and products wrap around."""

_CACHED_STRINGS = 1 << 16
_64_BITS = (1 << 64) - 1
_MULTIPLIER = 0xC6A4A7935BD1E995

# spaCy numbers the names of dependency relations, and hashes any other string. These names are words or endings too.
_RESERVED = {
    "agent": 401,
    "aux": 405,
    "cc": 407,
    "cop": 411,
    "dep": 414,
    "det": 415,
    "mark": 423,
    "meta": 424,
    "neg": 425,
    "num": 431,
    "number": 432,
    "possessive": 441,
    "prep": 443,
    "root": 449,
    "acl": 451,
}
# The marks that spaCy reads as plainer ones.
_NORM_OF = {
    **dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"'),
    **dict.fromkeys("\u2013\u2014", "-"),
    **dict.fromkeys("\u3002\u0964", "."),
    **dict.fromkeys("\u20ac\u00a3\u00a5\u0e3f\u20ba\u20b9\u09f3\u20a9\u20a3", "$"),
    **dict(zip("\uff0c\uff1a\uff1b\uff01\uff1f", ",:;!?", strict=True)),
    "\u2026": "...",
}


def feature_ids(words: list[str]) -> Hashes:
    """Return a row for each of the lower-case `words`: the ids of its norm, its first letter and its ending."""
    ids = [(_string_id(_NORM_OF.get(word, word)), _string_id(word[0]), _string_id(word[-3:])) for word in words]
    return np.array(ids, np.uint64).reshape(-1, 3)


@lru_cache(_CACHED_STRINGS)
def _string_id(string: str) -> int:
    return _RESERVED.get(string) or _murmur_64a(string.encode())


def _murmur_64a(key: bytes) -> int:
    """Return MurmurHash64A of the `key`, with the seed 1."""
    state = 1 ^ (len(key) * _MULTIPLIER & _64_BITS)
    for start in range(0, len(key), 8):
        block = int.from_bytes(key[start : start + 8], "little")
        if start + 8 <= len(key):
            block = block * _MULTIPLIER & _64_BITS
            block = (block ^ block >> 47) * _MULTIPLIER & _64_BITS
        state = (state ^ block) * _MULTIPLIER & _64_BITS
    state = (state ^ state >> 47) * _MULTIPLIER & _64_BITS
    return state ^ state >> 47


def table_keys(ids: Hashes, seed: int) -> list[Hashes]:
    """Return four keys of 32 bits for each of the `ids`: its 128-bit MurmurHash3 with this `seed`."""
    block = ids * 0x87C37B91114253D5
    block = (block << 31 | block >> 33) * 0x4CF5AD432745937F
    start = seed ^ 8
    first = (block ^ start) + start
    second = _avalanche(first + start)
    first = _avalanche(first) + second
    second += first
    return [first & 0xFFFFFFFF, first >> 32, second & 0xFFFFFFFF, second >> 32]


def _avalanche(state: Hashes) -> Hashes:
    state = (state ^ state >> 33) * 0xFF51AFD7ED558CCD
    state = (state ^ state >> 33) * 0xC4CEB9FE1A85EC53
    return state ^ state >> 33
