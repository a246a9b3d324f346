"""What a corpus module declares."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from adverb_mining.io.downloads import Remote
from adverb_mining.io.user_file import File


class Clip(NamedTuple):
    """A span of a video with its captions, as a file gives them and not yet checked.

    Attributes:
        clip_id: The clip's name, which its feature files will have too.
        youtube_id: Its video, on any site or disk. Splits keep videos apart.
        start_time: Seconds into the video.
        end_time: Seconds into the video.
        division: "train", "validation", "test" or None.
        captions: A list of texts.
    """

    clip_id: str
    youtube_id: str
    start_time: Any
    end_time: Any
    division: str | None
    captions: Any


class Unusable(NamedTuple):
    """A record that is left out, and why.

    Attributes:
        record: Where it is in its file, such as "clip 12".
        reason: What is wrong with it. Records are counted by this.
    """

    record: str
    reason: str


@dataclass(frozen=True)
class Corpus:
    """A corpus whose own files are recognised.

    Attributes:
        name: Its name in datasets and splits.
        title: Its name in prose.
        licence: The terms of its captions.
        citation: Whom to credit.
        recognises: Says whether a file is one of its own.
        read: Yields the clips of such a file.
        remotes: The files to download, where their checksums are known.
        clip_ids: A regular expression for its clips' ids. Rows with other ids are not credited to its authors.
        on_youtube: Whether its videos are YouTube's. Rows of other videos are then not credited either.
    """

    name: str
    title: str
    licence: str
    citation: str
    recognises: Callable[[File], bool]
    read: Callable[[File], Iterator[Clip | Unusable]]
    remotes: tuple[Remote, ...] = ()
    clip_ids: str = ".+"
    on_youtube: bool = False


def division_from_name(file: File, divisions: dict[str, str]) -> str | None:
    """Return the division that the name of a `file` gives, if just one of the words of `divisions` is in it."""
    named = {division for start, division in divisions.items() if re.search(f"(?<![a-z]){start}", file.name.lower())}
    return named.pop() if len(named) == 1 else None


def is_time(value: Any) -> bool:
    """Whether a `value` of a JSON file is a number of seconds."""
    return type(value) in (int, float) and abs(value) < 1e9


def two_times(span: Any) -> tuple[Any, Any]:
    """Return the ends of a `span` that is a list of two, or a pair that fails the check of spans."""
    return (span[0], span[1]) if isinstance(span, list) and len(span) == 2 else (None, None)
