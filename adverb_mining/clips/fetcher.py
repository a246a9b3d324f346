"""The interface between a download run and what it fetches."""

from pathlib import Path
from typing import Any, Protocol

from adverb_mining.clips.ledger import Entry


class Fetcher(Protocol):
    """What differs between clips from a site, clips from disk, and subtitles. Each method may raise a Failure.

    Attributes:
        kind: CLIPS or SUBTITLES, which names the ledger.
        settings: What a failure depends on, as the ledger holds it.
        costly: Whether asking is worth avoiding, for a video that failed for good.
    """

    kind: str
    settings: str
    costly: bool

    def names(self, wanted: Entry, *, marked: bool) -> list[str]:
        """Return the names that the wanted file may have. Names that are `marked` end in a hash of the id."""

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted entry that cannot succeed, without asking anyone."""

    def fits(self, wanted: Entry, path: Path) -> bool:
        """Whether the file that is already at `path` is what is wanted. A Failure means that it is damaged."""

    def renewed(self, done: Entry) -> Entry | None:
        """Return the entry of a file that is `done`, brought up to date, or None if its source has changed since."""

    def open(self, video: str | None) -> Any:
        """Ask for a video, once for all that is wanted of it."""

    def fetch(self, opened: Any, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        """Write what is wanted of the opened video to `partial`, and check it. Return its entry and its suffix."""
