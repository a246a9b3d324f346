"""What became of each clip or subtitle file of a folder, as JSON Lines. The last line about an id counts."""

from pathlib import Path
from typing import Any, NamedTuple

from adverb_mining.clips.states import WAITING
from adverb_mining.corpora.youtube import without_address
from adverb_mining.io.line_log import LineLog

CLIPS = "clips"
SUBTITLES = "subtitles"


class Entry(NamedTuple):
    """One clip or subtitle file that was asked for, and what became of it.

    Attributes:
        id: The clip's id, or `<video>.<language>`.
        video: The id or address of the video.
        start: The second at which the clip starts.
        end: The second at which it ends, or None for the end of the video.
        state: The outcome, such as "done", "waiting" or "gone".
        detail: What the site or ffmpeg said.
        attempts: How many tries have counted so far.
        file: The name of the file that was written.
        size: Its size in bytes.
        settings: The hash of what a failure depends on, such as the cookies. When that changes, it is tried again.
    """

    id: str
    video: str | None = None
    start: float | None = None
    end: float | None = None
    state: str = WAITING
    detail: str = ""
    attempts: int = 0
    file: str | None = None
    size: int | None = None
    settings: str = ""

    @property
    def source(self) -> tuple[str | None, float | None, float | None]:
        """What was asked for: the video, the start and the end."""
        return self.video, self.start, self.end


def same_source(first: Entry, second: Entry) -> bool:
    """Whether two entries ask for the same span of the same video."""
    if first.source == second.source:
        return True
    if first.start != second.start or first.end != second.end:
        return False
    # An older ledger can hold one of YouTube's rarer addresses in place of the id.
    return without_address(first.video or "") == without_address(second.video or "")


def ledger_log(folder: Path, kind: str) -> LineLog:
    """Return a folder's ledger of this kind, CLIPS or SUBTITLES. The file need not exist."""
    return LineLog(folder / f".{kind}-ledger.jsonl", "format_version")


def read_ledger(folder: Path, kind: str) -> dict[str, Entry]:
    """Return the latest entry for each id in a folder's ledger of this kind."""
    entries = ledger_log(folder, kind).read(_entry)
    return {entry.id: entry for entry in entries}


def _entry(fields: dict[str, Any]) -> Entry:
    if not isinstance(fields["id"], str):
        raise TypeError("the id is not a text")
    return Entry(**fields)
