"""Read the weights of one component of a spaCy pipeline."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Layer = dict[str, Any]


def read_layers(component: Path) -> dict[str, list[Layer]]:
    """Return the layers in the folder `component`, by their kind. Each holds its weights and settings by name."""
    model = srsly.read_msgpack(component / "model")
    layers = defaultdict(list)
    for node, weights, settings in zip(model["nodes"], model["params"], model["attrs"], strict=True):
        if weights:
            decoded = {name: srsly.msgpack_loads(value) for name, value in settings.items()}
            layers[node["name"]].append(weights | decoded)
    return layers
