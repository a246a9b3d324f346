"""The one check of a stored file's format version."""

from adverb_mining.errors import InputError
from adverb_mining.schema import FORMAT_VERSION


def refuse_later_version(version: int, place: object, known: int = FORMAT_VERSION) -> None:
    """Raise an error if the file at `place` has a later format than `known`, the last that this release reads."""
    if version > known:
        raise InputError(f"{place}: written by a later version of adverb-mining. Upgrade it.")
