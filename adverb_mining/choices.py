"""Read an option that names several of a few choices."""

from collections.abc import Iterable, Sequence

from adverb_mining.errors import InputError


def chosen_names(
    keyword: str, given: str | Iterable[str], known: Sequence[str], always: Sequence[str] = ()
) -> tuple[str, ...]:
    """Return the names that an option gives, in their standard order.

    Args:
        keyword: The option, for messages.
        given: A list of names, or text with commas between them. "all" stands for every one.
        known: The choices.
        always: Those that count as given in any case.
    """
    if isinstance(given, str):
        given = given.split(",")
    names = {name.strip().lower() for name in given if name.strip()}.union(always)
    unknown = names - {*known, "all"}
    if unknown or not names:
        fault = f"has no {min(unknown)!r}" if unknown else "is empty"
        raise InputError(f"`{keyword}` {fault}. Give any of {', '.join(known)}, or all.")
    return tuple(name for name in known if name in names or "all" in names)
