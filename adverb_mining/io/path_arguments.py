"""Refuse a table, or anything else, that is given where only a file or a folder makes sense."""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args, get_origin

from adverb_mining.errors import InputError
from adverb_mining.io.tables.opening import is_table
from adverb_mining.resources import ArrowStream, Source

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def checks_paths(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a `function` raise an InputError for anything but a path in the arguments that it annotates as Source."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        """Check the arguments, and call the function."""
        for name, value in signature.bind_partial(*args, **kwargs).arguments.items():
            misfits = _misfits(value, signature.parameters[name].annotation)
            if misfits:
                raise InputError(f"`{name}` takes the path of a file or folder, not a {type(misfits[0]).__name__}.")
        return function(*args, **kwargs)

    return checked


def _misfits(value: Any, annotation: Any) -> list[Any]:
    """The value, or its entries, where the annotation asks for a path and they are nothing else that it allows."""
    allowed = get_args(annotation)
    if os.PathLike[str] not in allowed or ArrowStream in allowed:
        return []
    if Iterable[Source] not in allowed and Sequence[Source] not in allowed:
        classes = tuple(get_origin(kind) or kind for kind in allowed)
        return [] if isinstance(value, classes) else [value]
    if isinstance(value, str | os.PathLike | Iterator):  # looking at an iterator would use it up
        return []
    entries = value if isinstance(value, Iterable) and not is_table(value) else [value]
    return [entry for entry in entries if not isinstance(entry, str | os.PathLike)]
