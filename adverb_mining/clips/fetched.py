"""The result of a download."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adverb_mining.clips import states
from adverb_mining.clips.ledger import Entry
from adverb_mining.io.reprs import FolderResult, Records, data_frame

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Fetched(FolderResult):
    """What became of each clip or subtitle file that a download was asked for.

    Attributes:
        folder: Where the files are.
        ledger: The file that holds every state and reason.
        entries: One for each clip or video of the input, in its order, with its `id`, `state` and `detail`.
        new: How many files this run wrote.
        stopped: Why the run ended before it had asked for everything, if it did.
    """

    folder: Path
    ledger: Path
    entries: list[Entry]
    new: int
    stopped: str | None

    @property
    def files(self) -> dict[str, Path]:
        """The path of each file that is on disk and checked, by its entry's id."""
        files = {}
        for entry in self.entries:
            if entry.state in states.ON_DISK and entry.file:
                files[entry.id] = self.folder / entry.file
        return files

    @property
    def counts(self) -> dict[str, int]:
        """The number of entries in each state that occurs."""
        counts = Counter(entry.state for entry in self.entries)
        return {state: counts[state] for state in states.MEANINGS if counts[state]}

    def to_pandas(self) -> "pd.DataFrame":
        """Return the `entries` as a DataFrame."""
        return data_frame(self.entries, Entry._fields)

    def _facts(self) -> dict[str, Any]:
        return {"folder": self.folder, "counts": self.counts, "new": self.new, "stopped": self.stopped}

    def _tables(self) -> dict[str, Records]:
        entries = [{"id": entry.id, "state": entry.state, "detail": entry.detail} for entry in self.entries]
        return {"counts": [self.counts], "entries": entries}
