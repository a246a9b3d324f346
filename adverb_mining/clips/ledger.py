"""What became of each clip or subtitle file of a folder, as JSON Lines. The last line about an id counts."""

from pathlib import Path
from typing import Any, NamedTuple

from adverb_mining.clips.states import NO_SUBTITLES, REVISION, WAITING
from adverb_mining.corpora.youtube import youtube_id
from adverb_mining.io.line_log import LineLog

CLIPS = "clips"
SUBTITLES = "subtitles"
UNKNOWN_ORIGIN = "unknown"
_VERSION = 2
"""Version 1 had no `sha256` and no `origin`."""


class Entry(NamedTuple):
    """One clip or subtitle file that was asked for, and what became of it.

    Attributes:
        id: The clip's id, or `<video>.<language>`.
        video: The id or address of the video.
        start: The second at which the clip starts.
        end: The second at which it ends, or None for the end of the video.
        state: The outcome, such as "done", "waiting" or "gone".
        detail: What the site or ffmpeg said.
        attempts: How many tries have counted so far. A file that was found in the folder, and not written, has none.
        file: The name of the file that was written.
        size: Its size in bytes.
        settings: The hash of what a failure depends on, such as the cookies. When that changes, it is tried again.
        sha256: The file's checksum.
        origin: For a clip that was cut from a file, the fingerprint of that file. It is "unknown" for any file
            that an earlier release wrote.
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
    sha256: str | None = None
    origin: str | None = None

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
    # One YouTube video has many addresses, and an id with and without ActivityNet's prefix.
    video = youtube_id(first.video or "")
    return video is not None and video == youtube_id(second.video or "")


def ledger_name(kind: str) -> str:
    """Return the name of a ledger of this kind, CLIPS or SUBTITLES."""
    return f".{kind}-ledger.jsonl"


def ledger_log(folder: Path, kind: str) -> LineLog:
    """Return a folder's ledger of this kind. The file need not exist."""
    return LineLog(folder / ledger_name(kind), "format_version", _VERSION)


def read_lines(folder: Path, kind: str) -> list[Entry]:
    """Return every entry of a folder's ledger of this kind, the oldest first."""
    return ledger_log(folder, kind).read(_entry)


def read_ledger(folder: Path, kind: str) -> dict[str, Entry]:
    """Return the latest entry for each id in a folder's ledger of this kind."""
    return {entry.id: entry for entry in read_lines(folder, kind)}


def _entry(fields: dict[str, Any]) -> Entry:
    if not isinstance(fields["id"], str):
        raise TypeError("the id is not a text")
    if fields.get("file") and fields.get("attempts"):
        fields.setdefault("origin", UNKNOWN_ORIGIN)
    entry = Entry(**fields)
    # Earlier releases recorded subtitles that YouTube withheld as missing.
    if entry.state == NO_SUBTITLES and not entry.settings.startswith(REVISION):
        return entry._replace(state=WAITING, detail="", settings="")
    return entry
