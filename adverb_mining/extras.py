"""Optional libraries: say how to get one that is missing."""

from importlib.util import find_spec

from adverb_mining.errors import AdverbMiningError


def require_extra(extra: str, *modules: str) -> None:
    """Raise an error that says how to install `extra`, if any of its `modules` is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise AdverbMiningError(f'This needs {module}. Install it with: pip install "adverb-mining[{extra}]"')
