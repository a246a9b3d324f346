"""Cut the rows into a split's parts, once every video has its role."""

import numpy as np
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import actions_only
from adverb_mining.dataset.codes import Mask, occurring
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.split import SEEN, Split, TooSmall
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION

SHARED_VIDEO = "shares a video with test or validation"
LOST_ADVERB = "its adverb or the antonym cannot be in both train and validation"
UNTRAINED_PAIR = "its pair is not in train"


def cut_split(coded: CodedRows, parts: dict[str, Mask], task: str, min_survival: float) -> Split:
    """Return the split that some parts give, without the rows that would break a promise. It has no name yet.

    Args:
        coded: The rows.
        parts: Which of them are in each part.
        task: The task whose promises the split must keep.
        min_survival: The share of the rows that the split promises to keep.

    Raises:
        TooSmall: No row is left for train, validation or test.
    """
    kept = np.ones(len(coded), bool)
    dropped = {}
    for reason, unusable in unusable_rows(coded, parts, task).items():
        count = int((kept & unusable).sum())  # a row counts under its first reason only
        if count:
            dropped[reason] = count
        kept &= ~unusable

    tables = {part: coded.rows.filter(rows & kept) for part, rows in parts.items()}
    for part in (TRAIN, VALIDATION, TEST):
        if not tables[part].num_rows:
            raise TooSmall(f"its {len(coded):,} rows from {coded.video_count:,} videos leave none for {part}")

    hidden = tables[UNLABELLED]
    tables[UNLABELLED] = actions_only(hidden)
    adverbs = sorted(pc.unique(tables[TRAIN]["clustered_adverb"]).to_pylist())
    antonyms = {adverb: coded.antonyms[adverb] for adverb in adverbs}
    for adverb in adverbs:  # an antonym with no rows is still a label, or the split could not be scored
        antonyms.setdefault(antonyms[adverb], adverb)
    return Split(
        name="",
        task=task,
        parts=tables,
        antonyms=antonyms,
        hidden=hidden,
        eligible=len(coded),
        dropped=dropped,
        min_survival=min_survival,
    )


def unusable_rows(coded: CodedRows, parts: dict[str, Mask], task: str) -> dict[str, Mask]:
    """Which of the `coded` rows must be dropped from these `parts` to keep the promises of a `task`, by reason."""
    in_a_part = parts[TRAIN] | parts[VALIDATION] | parts[UNLABELLED] | parts[TEST]
    is_trained = occurring(coded.adverb[parts[TRAIN]], coded.adverb_count)
    is_validated = occurring(coded.adverb[parts[VALIDATION]], coded.adverb_count)
    is_covered = (is_trained & is_validated)[coded.adverb]
    is_lost_axis = occurring(coded.axis[~is_covered], coded.adverb_count)
    unusable = {SHARED_VIDEO: ~in_a_part, LOST_ADVERB: is_lost_axis[coded.axis]}
    if task == SEEN:
        is_trained_pair = occurring(coded.pair[parts[TRAIN]], coded.pair_count)
        unusable[UNTRAINED_PAIR] = parts[TEST] & ~is_trained_pair[coded.pair]
    return unusable
