"""What a corpus module declares."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from adverb_mining.io.downloads import Remote
from adverb_mining.io.user_file import File


class Clip(NamedTuple):
    """A span of a video with its captions, as a file gives them and not yet checked."""

    clip_id: str
    youtube_id: str
    start_time: Any
    end_time: Any
    division: str | None
    captions: Any


class Unusable(NamedTuple):
    """A record that is left out, and why."""

    record: str
    reason: str


@dataclass(frozen=True)
class Corpus:
    name: str
    title: str
    licence: str
    citation: str
    recognises: Callable[[File], bool]
    read: Callable[[File], Iterator[Clip | Unusable]]
    remotes: tuple[Remote, ...] = ()
    """The files to download, where their checksums are known."""


def division_from_name(file: File, divisions: dict[str, str]) -> str | None:
    """Return the division that a file's name gives, if it gives just one."""
    named = {division for start, division in divisions.items() if re.search(f"(?<![a-z]){start}", file.name.lower())}
    return named.pop() if len(named) == 1 else None


def is_time(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9


def two_times(span: Any) -> tuple[Any, Any]:
    """Return the ends of a `[start, end]` list, or a pair that fails the check of spans."""
    return (span[0], span[1]) if isinstance(span, list) and len(span) == 2 else (None, None)
