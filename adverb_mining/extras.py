"""Optional libraries: say how to get one that is missing, and keep out one that is not needed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from adverb_mining.errors import AdverbMiningError

_UNWANTED: set[str] = set()


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise AdverbMiningError(f'This needs {missing[0]}. Install it with: pip install "adverb-mining[{extra}]"')


def skip_torch() -> None:
    """Say that no spaCy pipeline of this process needs torch. Only for processes that we start."""
    _UNWANTED.add("torch")


@contextmanager
def without_unwanted() -> Iterator[None]:
    """spaCy imports torch wherever it is installed, which takes longer than most mining."""
    hidden = _UNWANTED - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
