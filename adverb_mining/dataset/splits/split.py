"""A split, as it is written and as it is checked."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, UPPER_BOUND = TASKS = (
    "seen-compositions",
    "unseen-compositions",
    "unseen-domains",
    "upper-bound",
)


class TooSmall(Exception):
    """The corpus cannot give this split. The message says why."""


@dataclass
class Split:
    name: str
    task: str
    parts: dict[str, pa.Table]
    """All four. The unlabelled part has the columns that its file has."""
    antonyms: dict[str, str]
    corpora: list[str] = field(default_factory=list)
    hidden: pa.Table | None = None
    """The unlabelled rows with their adverbs, where those are known."""
    eligible: int | None = None
    dropped: dict[str, int] = field(default_factory=dict)
    min_survival: float = 0.85
    own_test: bool = False
    """Whether the test part is the corpus's own test division."""

    def record(self) -> dict[str, Any]:
        """What split.json and the manifest say of it."""
        return {
            "task": self.task,
            "corpora": self.corpora,
            "rows": {name: part.num_rows for name, part in self.parts.items()},
            "eligible": self.eligible,
            "dropped": self.dropped,
            "min_survival": self.min_survival,
            "own_test": self.own_test,
            "antonyms": self.antonyms,
        }
