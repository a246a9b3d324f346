"""The words in the name of a class, however it is written."""

import re
from functools import lru_cache

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SEPARATORS = re.compile(r"[\s_-]+")


@lru_cache(maxsize=1 << 12)
def spaced(name: str) -> str:
    """Return a `name` as lower-case words. HorseRiding, horse_riding and horse-riding give the same two."""
    words = _SEPARATORS.sub(" ", _CAMEL_HUMP.sub(" ", name))
    return words.strip().lower()
