"""The training methods. Each module here is one, is named after it, and declares its model as `MODEL`.

A module is imported only when its method is used, so help stays instant and not every method needs PyTorch.
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from adverb_mining.extras import require_extra

if TYPE_CHECKING:
    from adverb_mining.baseline.model import Model

METHODS = tuple(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))
DEFAULT_METHOD = "blend"
ACTION_MODIFIERS = "action-modifiers"
PSEUDO_ADVERBS = "pseudo-adverbs"


def model_class(method: str) -> type["Model"]:
    """Return the model of one of the methods."""
    try:
        return importlib.import_module(f"{__name__}.{method.replace('-', '_')}").MODEL
    except ModuleNotFoundError:
        require_extra("train", "torch")
        raise
