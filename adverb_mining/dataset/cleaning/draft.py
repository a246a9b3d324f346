"""A split while rows are dropped from it, with the list of the rows that it has lost."""

from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import actions_only, counted, joined, opposites
from adverb_mining.dataset.comparison.reasons import REASONS, Reason, reasons_table
from adverb_mining.dataset.splits.leaks import KEPT_APART, shares_video
from adverb_mining.dataset.splits.split import UNSEEN_COMPOSITIONS, LeftOutAdverb, Split
from adverb_mining.dataset.splits.verdict import within
from adverb_mining.schema import ANNOTATIONS, PARTS, TABLE_KEY, TEST, TRAIN, UNLABELLED

DROPPED = pa.schema(
    [("split", pa.string()), ("part", pa.string()), *REASONS, *ANNOTATIONS],
    metadata=ANNOTATIONS.metadata | {TABLE_KEY: b"dropped"},
)
PAIR = ("clustered_action", "clustered_adverb")


class Draft:
    """A split that is being cleaned, or corrected by an audit.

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
            self.drop(other, is_shared, f"shares a video with {scored}")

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
            self.drop(TRAIN, within(joined(self.parts[TRAIN], *PAIR), joined(tested, *PAIR)), reason)

    def dropped(self) -> pa.Table:
        """Return the rows that were dropped, part by part, each with its reason."""
        tables = []
        for part in PARTS:
            tables += self._dropped[part]
        return pa.concat_tables(tables)

    def what_is_lacking(self) -> str | None:
        """Why this is no split any more, if it is not."""
        for part in (TEST, TRAIN):
            if len(self.parts[part]):
                continue
            reasons = counted(pa.concat_tables(self._dropped[part])["reason"])
            if not reasons:
                return f"its {part} part has no rows"
            counts = ", ".join(f"{reason} {count:,}" for reason, count in reasons.most_common())
            return f"no row of its {part} part is left ({counts})"
        return None

    def as_split(self, why_lost: str) -> Split:
        """Return the split of the rows that are left. An adverb that has none is left out, with `why_lost`."""
        unlabelled = self.parts[UNLABELLED]
        before = counted(pa.concat_tables(self.original.parts.values())["clustered_adverb"].drop_null())
        after = counted(pa.concat_tables(self.parts.values())["clustered_adverb"].drop_null())
        left_out = dict(self.original.adverbs_left_out)
        for adverb in sorted(before.keys() - after.keys()):
            left_out[adverb] = LeftOutAdverb.of(adverb, before, self.original.antonyms, why_lost)
        return replace(
            self.original,
            parts=self.parts | {UNLABELLED: actions_only(unlabelled)},
            hidden=unlabelled.filter(unlabelled["clustered_adverb"].is_valid()),
            adverbs_left_out=left_out,
            unread_files=[],
        )

    def drop(self, part: str, mask: pa.Array | pa.ChunkedArray, reason: str) -> None:
        """Drop the rows of a `part` that `mask` marks, all for one `reason`."""
        count = pc.sum(mask).as_py() or 0
        self._drop(part, mask, [Reason(reason)] * count)

    def _drop(self, part: str, mask: pa.Array | pa.ChunkedArray, reasons: list[Reason]) -> None:
        if not reasons:
            return
        rows = self.parts[part].filter(mask)
        self.parts[part] = self.parts[part].filter(pc.invert(mask))
        place = [pa.repeat(self.original.name, len(rows)), pa.repeat(part, len(rows))]
        self._dropped[part].append(pa.table([*place, *reasons_table(reasons).columns, *rows.columns], DROPPED))
