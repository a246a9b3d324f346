"""The corpora whose own files are recognised. Each module here declares one, as `CORPUS`."""

import importlib
import pkgutil

from adverb_mining.corpora.corpus import Corpus

STANDARD = ("vatex", "msr-vtt", "activitynet")
"""The paper's three, in its order."""

_modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
CORPORA: dict[str, Corpus] = {module.CORPUS.name: module.CORPUS for module in _modules}


def in_order(name: str) -> tuple[int, str]:
    """The key that sorts corpus names: the paper's three first."""
    rank = STANDARD.index(name) if name in STANDARD else len(STANDARD)
    return rank, name
