"""Read the streams and views that a user asks for."""

from collections.abc import Iterable, Sequence

from adverb_mining.defaults import STREAMS
from adverb_mining.errors import InputError
from adverb_mining.video.store_files import VIEWS


def choose_streams(streams: str | Iterable[str]) -> tuple[str, ...]:
    """Return the streams of a list, or of text with commas, in their standard order."""
    names = _names(streams)
    if not names:
        raise InputError(f"`streams` is empty. Give any of {', '.join(STREAMS)}, or all.")
    return _in_standard_order("streams", names, STREAMS)


def choose_views(views: str | Iterable[str]) -> tuple[str, ...]:
    """Return the plain view and the views of a list, or of text with commas, in their standard order."""
    return _in_standard_order("views", _names(views) | {"plain"}, VIEWS)


def _names(given: str | Iterable[str]) -> set[str]:
    if isinstance(given, str):
        given = given.split(",")
    return {name.strip().lower() for name in given if name.strip()}


def _in_standard_order(keyword: str, names: set[str], known: Sequence[str]) -> tuple[str, ...]:
    unknown = names - {*known, "all"}
    if unknown:
        raise InputError(f"`{keyword}` has no {min(unknown)!r}. Give any of {', '.join(known)}, or all.")
    if "all" in names:
        return tuple(known)
    return tuple(name for name in known if name in names)
