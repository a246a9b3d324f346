"""The files that ship with the package, and the readers of those that a person edits."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from adverb_mining.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic_core import ErrorDetails


class ArrowStream(Protocol):
    """A table that Arrow can read, such as one of pyarrow, polars or DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source = str | os.PathLike[str]
TableSource = Source | ArrowStream | Iterable[Any]
"""A path, or a table in memory: of pandas, Arrow or Hugging Face, a dict of columns, or a list of dicts."""
Model = TypeVar("Model", bound="BaseModel")

PACKAGE = Path(__file__).parent
SAMPLE = PACKAGE / "sample"
PARSER = PACKAGE / "mining" / "parser"
SPEECH_JUDGE = PACKAGE / "mining" / "spoken" / "weights.json"

# A wheel holds these two folders inside the package; a checkout holds them beside it.
_TABLES = PACKAGE if (PACKAGE / "clusters").is_dir() else PACKAGE.parent
CLUSTERS = _TABLES / "clusters"
SPLITS = _TABLES / "splits"


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    """One or several `sources` as a list, which must not be empty."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not listed:
        raise InputError("No source was given. Name at least one.")
    return listed


def as_paths(sources: Source | Iterable[Source]) -> list[Path]:
    """The path of each of one or several `sources`."""
    return [Path(source).expanduser() for source in as_list(sources)]


def read_toml(path: Path) -> dict[str, Any]:
    """Return the content of the TOML file at `path`, or raise an error that says how to mend it."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Copy it from {_TABLES} and edit the copy.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}. Correct it, and save it as UTF-8 TOML.") from None


def read_settings(path: Path, model: type[Model]) -> Model:
    """Read a TOML file of settings, and check it strictly against a pydantic model.

    Args:
        path: The file.
        model: The settings that it may hold. Each field's description ends the sentence "set NAME to ...".
            A check across fields is a model validator, whose ValueError says what to set.

    Raises:
        InputError: A setting is unknown, missing or unusable. The message names the file, the setting and the fix.
    """
    from pydantic import ValidationError

    settings = read_toml(path)
    for name in settings:
        if name not in model.model_fields:
            raise InputError(f"{path}: {name} is not a setting. Choose from {', '.join(model.model_fields)}.")
    try:
        return model.model_validate(settings, strict=True)
    except ValidationError as error:
        raise InputError(f"{path}: {_fix(error.errors()[0], model)}.") from None


def _fix(fault: ErrorDetails, model: type[BaseModel]) -> str:
    """Say how to mend a fault that pydantic found."""
    if not fault["loc"]:  # a model validator raised it
        return str(fault["ctx"]["error"]).rstrip(".")
    name = str(fault["loc"][0])
    return f"set {name} to {model.model_fields[name].description}"
