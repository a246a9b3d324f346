"""Cut the rows into a split's parts, once every video has its role."""

import numpy as np
import pyarrow.compute as pc

from adverb_mining.dataset.codes import Mask
from adverb_mining.dataset.splits.assignment import Assignment
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.split import SEEN, Split, TooSmall
from adverb_mining.schema import ACTIONS_ONLY, TEST, TRAIN, UNLABELLED, VALIDATION, conform

SHARED_VIDEO = "shares a video with test or validation"
LOST_ADVERB = "its adverb or the antonym cannot be in both train and validation"
UNTRAINED_PAIR = "its pair is not in train"


def cut_split(assignment: Assignment, task: str, min_survival: float) -> Split:
    """Return the split that an assignment gives, without the rows that would break a promise. It has no name yet.

    Args:
        assignment: The rows, and the role of each video.
        task: The task whose promises the split must keep.
        min_survival: The share of the rows that the split promises to keep.

    Raises:
        TooSmall: No row is left for train, validation or test.
    """
    coded = assignment.coded
    parts = assignment.parts()
    kept = np.ones(len(coded), bool)
    dropped = {}
    for reason, unusable in _unusable_rows(coded, parts, task).items():
        count = int((kept & unusable).sum())  # a row counts under its first reason only
        if count:
            dropped[reason] = count
        kept &= ~unusable

    tables = {part: coded.rows.filter(rows & kept) for part, rows in parts.items()}
    for part in (TRAIN, VALIDATION, TEST):
        if not tables[part].num_rows:
            raise TooSmall(f"its {len(coded):,} rows from {assignment.video_count:,} videos leave none for {part}")

    hidden = tables[UNLABELLED]
    tables[UNLABELLED] = conform(hidden, ACTIONS_ONLY)
    adverbs = sorted(pc.unique(tables[TRAIN]["clustered_adverb"]).to_pylist())
    return Split(
        name="",
        task=task,
        parts=tables,
        antonyms={adverb: coded.antonyms[adverb] for adverb in adverbs},
        hidden=hidden,
        eligible=len(coded),
        dropped=dropped,
        min_survival=min_survival,
    )


def _unusable_rows(coded: CodedRows, parts: dict[str, Mask], task: str) -> dict[str, Mask]:
    """Which rows must be dropped, for each reason."""
    in_a_part = np.any(list(parts.values()), axis=0)
    adverbs_in_both = np.intersect1d(coded.adverb[parts[TRAIN]], coded.adverb[parts[VALIDATION]])
    lost_axes = coded.axis[~np.isin(coded.adverb, adverbs_in_both)]
    unusable = {SHARED_VIDEO: ~in_a_part, LOST_ADVERB: np.isin(coded.axis, lost_axes)}
    if task == SEEN:
        trained_pairs = coded.pair[parts[TRAIN]]
        unusable[UNTRAINED_PAIR] = parts[TEST] & ~np.isin(coded.pair, trained_pairs)
    return unusable
