"""Named tuples of arrays as a model's weights, and back."""

from typing import Any, NamedTuple, TypeVar, get_type_hints

import numpy as np

from adverb_mining.baseline.model import Weights

Record = TypeVar("Record", bound=NamedTuple)


def flattened(prefix: str, record: Any) -> Weights:
    """Return the arrays of a named tuple, and of those within it, with names that start with the `prefix`."""
    if isinstance(record, np.ndarray):
        return {prefix: np.ascontiguousarray(record)}
    weights: Weights = {}
    for name, field in record._asdict().items():
        weights |= flattened(f"{prefix}.{name}", field)
    return weights


def restored(prefix: str, kind: type[Record], weights: Weights) -> Record:
    """Return the named tuple of this `kind` that was flattened into the `weights` under the `prefix`."""
    fields = []
    for name, field_kind in get_type_hints(kind).items():
        key = f"{prefix}.{name}"
        fields.append(weights[key] if key in weights else restored(key, field_kind, weights))
    return kind._make(fields)
