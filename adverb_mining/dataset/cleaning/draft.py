"""A split while it is being cleaned, with the list of the rows that it has lost."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import joined, opposites
from adverb_mining.dataset.comparison.reasons import REASONS, Reason, reasons_table
from adverb_mining.dataset.splits.leaks import KEPT_APART, shares_video
from adverb_mining.dataset.splits.split import UNSEEN_COMPOSITIONS, Split
from adverb_mining.dataset.splits.verdict import within
from adverb_mining.schema import ANNOTATIONS, PARTS, TABLE_KEY, TEST, TRAIN

DROPPED = pa.schema(
    [("split", pa.string()), ("part", pa.string()), *REASONS, *ANNOTATIONS],
    metadata=ANNOTATIONS.metadata | {TABLE_KEY: b"dropped"},
)
_PAIR = ("clustered_action", "clustered_adverb")


class Draft:
    """A split that is being cleaned.

    Attributes:
        original: The split as it was read.
        parts: The rows that each part still has. The unlabelled ones have their adverbs, where those are known.
    """

    def __init__(self, original: Split) -> None:
        self.original = original
        self.parts = dict(original.parts)
        self._dropped = {part: [DROPPED.empty_table()] for part in PARTS}

    def drop_faults(self, faults: Mapping[str, Reason]) -> None:
        """Drop from every part the rows whose ids are among the `faults`, each for its own reason."""
        for part in PARTS:
            ids = self.parts[part]["row_id"].to_pylist()
            is_faulty = pa.array([row_id in faults for row_id in ids], pa.bool_())
            reasons = [faults[row_id] for row_id in ids if row_id in faults]
            self._drop(part, is_faulty, reasons)

    def mend_shared_videos(self) -> None:
        """Where two parts share a video, drop its rows from the one that is not scored, or else from validation."""
        for scored, other in KEPT_APART:
            is_shared = shares_video(self.parts[other], self.parts[scored])
            self._drop_for(other, is_shared, f"shares a video with {scored}")

    def mend_shared_pairs(self) -> None:
        """For unseen compositions, drop the training rows that give a test pair away."""
        if self.original.task != UNSEEN_COMPOSITIONS:
            return
        # Unlabelled keeps such rows: the task is to learn the test pairs from clips whose adverbs are hidden.
        test = self.parts[TEST]
        sides = {
            "its pair is in test": test,
            "its action is in test with the antonym": opposites(test, self.original.antonyms),
        }
        for reason, tested in sides.items():
            self._drop_for(TRAIN, within(joined(self.parts[TRAIN], *_PAIR), joined(tested, *_PAIR)), reason)

    def dropped(self) -> pa.Table:
        """Return the rows that were dropped, part by part, each with its reason."""
        tables = []
        for part in PARTS:
            tables += self._dropped[part]
        return pa.concat_tables(tables)

    def _drop_for(self, part: str, mask: pa.ChunkedArray, reason: str) -> None:
        count = pc.sum(mask).as_py() or 0
        self._drop(part, mask, [Reason(reason)] * count)

    def _drop(self, part: str, mask: pa.Array | pa.ChunkedArray, reasons: list[Reason]) -> None:
        if not reasons:
            return
        rows = self.parts[part].filter(mask)
        self.parts[part] = self.parts[part].filter(pc.invert(mask))
        place = [pa.repeat(self.original.name, len(rows)), pa.repeat(part, len(rows))]
        self._dropped[part].append(pa.table([*place, *reasons_table(reasons).columns, *rows.columns], DROPPED))
