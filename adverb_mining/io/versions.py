"""The one check of a stored file's format version."""

from adverb_mining.errors import InputError
from adverb_mining.schema import FORMAT_VERSION


def refuse_later_version(version: int, place: object) -> None:
    """Raise an error if the file at `place` has a format that this release does not know yet."""
    if version > FORMAT_VERSION:
        raise InputError(f"{place}: written by a later version of adverb-mining. Upgrade it.")
