"""What became of each clip or subtitle file of a folder, as JSON Lines. The last line about an id counts."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from adverb_mining.errors import InputError
from adverb_mining.io.versions import refuse_later_version

CLIPS, SUBTITLES = "clips", "subtitles"
_VERSION = 1


class Entry(NamedTuple):
    id: str
    video: str | None = None
    start: float | None = None
    end: float | None = None
    state: str = "waiting"
    detail: str = ""
    """What the site or ffmpeg said."""
    attempts: int = 0
    file: str | None = None
    size: int | None = None
    settings: str = ""
    """The hash of what a failure depends on, such as the cookies. When that changes, it is tried again."""

    @property
    def source(self) -> tuple[str | None, float | None, float | None]:
        return self.video, self.start, self.end

    def line(self) -> bytes:
        return json.dumps({"format_version": _VERSION} | self._asdict()).encode() + b"\n"


def ledger_path(folder: Path, kind: str) -> Path:
    return folder / f".{kind}-ledger.jsonl"


def read_ledger(folder: Path, kind: str) -> dict[str, Entry]:
    path, entries = ledger_path(folder, kind), {}
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                fields = json.loads(line)
                refuse_later_version(fields.pop("format_version"), path)
                entries[fields["id"]] = Entry(**fields)
            except (ValueError, KeyError, TypeError, AttributeError):
                # A kill or a full disk can cut the last line short.
                if line.endswith(b"\n") and line.strip():
                    raise InputError(f"{path}, line {number}: damaged. Delete that line.") from None
    return entries
