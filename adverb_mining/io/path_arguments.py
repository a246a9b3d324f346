"""Refuse a table, or anything else, that is given where only a file or a folder makes sense."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from adverb_mining.errors import InputError
from adverb_mining.io.tables.opening import is_table
from adverb_mining.resources import Source

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_SEVERAL = (Source | Iterable[Source], Source | Sequence[Source])


def checks_paths(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a `function` raise an InputError for anything but a path in the arguments that it annotates as Source."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        """Check the arguments, and call the function."""
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            for path in _meant_as_paths(value, signature.parameters[name].annotation):
                if not isinstance(path, str | os.PathLike):
                    raise InputError(f"`{name}` takes the path of a file or folder, not a {type(path).__name__}.")
        return function(*args, **kwargs)

    return checked


def _meant_as_paths(value: Any, annotation: Any) -> Iterable[Any]:
    if annotation == Source or (annotation == Source | None and value is not None):
        return [value]
    if annotation not in _SEVERAL or isinstance(value, Iterator):  # looking would use it up
        return []
    return value if isinstance(value, Iterable) and not isinstance(value, str) and not is_table(value) else [value]
