"""Test videos that training sees too. The published splits have some, and must still be trained on as they are."""

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import joined
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB
from adverb_mining.dataset.splits.leaks import shares_video
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.verdict import within
from adverb_mining.errors import InputError
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION

# The worst splits of the three papers reach 42% and 2.1% of their test rows.
_MAX_SHARE_OF_SEEN_VIDEOS = 0.5
_MAX_SHARE_OF_SEEN_ROWS = 0.05
_ROW = ["clip_id", ACTION, ADVERB]


def refuse_serious_leak(split: Split) -> None:
    """Raise an error if a split has a leak that no published one has."""
    leak = serious_leak(split)
    if leak:
        raise InputError(
            f"{leak}. Divide it by video with 'adverb-mining split', or accept the leak with `allow_seen_videos=True`."
        )


def serious_leak(split: Split) -> str | None:
    """Describe a leak that no published split has, or return None. A split that we drew may have none at all."""
    test = split.parts[TEST]
    labelled = pa.concat_tables([split.parts[TRAIN], split.parts[VALIDATION]])
    of_seen_videos = test.filter(shares_video(test, labelled))
    seen_rows = pc.sum(within(joined(of_seen_videos, *_ROW), joined(labelled, *_ROW)), min_count=0).as_py()
    if seen_rows > _MAX_SHARE_OF_SEEN_ROWS * len(test):
        return f"{split.name}: {seen_rows:,} of its {len(test):,} test rows are also training or validation rows"
    tolerated = _MAX_SHARE_OF_SEEN_VIDEOS * len(test) if split.eligible is None else 0
    if len(of_seen_videos) > tolerated:
        return (
            f"{split.name}: {len(of_seen_videos):,} of its {len(test):,} test rows are of videos in its training or "
            "validation part"
        )
    return None


def leak_notices(split: Split) -> list[str]:
    """Return a line for each part of a split that has videos of its test part."""
    test = split.parts[TEST]
    lines = []
    for part in (TRAIN, VALIDATION, UNLABELLED):
        seen = pc.sum(shares_video(test, split.parts[part])).as_py()
        if seen:
            lines.append(
                f"{seen:,} of the {len(test):,} test rows are of videos in the {part} part, which flatters the figures."
            )
    return lines
