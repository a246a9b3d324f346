"""Optional libraries: say how to get one that is missing, and keep out one that is not needed."""

import sys
from importlib import import_module
from importlib.util import find_spec

from adverb_mining.errors import AdverbMiningError


def require_extra(extra: str, *modules: str) -> None:
    """Raise an error that says how to install `extra`, if any of its `modules` is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise AdverbMiningError(f'This needs {module}. Install it with: pip install "adverb-mining[{extra}]"')


def hide_torch_from_spacy() -> None:
    """Keep spaCy from importing torch, which takes longer than most mining.

    spaCy's library thinc looks for torch once, as it is first imported. No pipeline of this process can use torch
    afterwards, so this is only for processes that we start, and never for a user's own.
    """
    if "torch" in sys.modules:
        return
    sys.modules["torch"] = None  # type: ignore[assignment]  # this makes `import torch` fail
    try:
        import_module("thinc.compat")
    finally:
        del sys.modules["torch"]
