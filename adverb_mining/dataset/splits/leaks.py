"""The promise that no video of test or validation is in another part."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import joined, lacks_video, videos
from adverb_mining.dataset.splits.verdict import Verdict, broken, within
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION

KEPT_APART = ((TEST, TRAIN), (TEST, VALIDATION), (TEST, UNLABELLED), (VALIDATION, TRAIN), (VALIDATION, UNLABELLED))


def videos_apart(parts: Mapping[str, pa.Table]) -> list[Verdict]:
    """A verdict for each two `parts` that must share no video. Without video ids, only clips can be vouched for."""
    keys = {name: videos(rows) for name, rows in parts.items()}
    unknown = rows_without_video(parts)
    verdicts = []
    for part, other in KEPT_APART:
        if not parts[part].num_rows or not parts[other].num_rows:
            continue
        is_shared = within(keys[part], keys[other])
        if parts[part]["youtube_id"].null_count or parts[other]["youtube_id"].null_count:
            is_shared = pc.or_(is_shared, _same_clip(parts[part], parts[other]))
        shared = parts[part].filter(is_shared)
        if shared.num_rows:
            verdicts.append(broken(f"no video of {part} is in {other}", shared, part, _how(shared, parts, other)))
        else:
            unit = "clip" if unknown[part] or unknown[other] else "video"
            verdicts.append(Verdict(f"no {unit} of {part} is in {other}", True, part=part))
    return verdicts


def rows_without_video(parts: Mapping[str, pa.Table]) -> dict[str, int]:
    """How many rows of each of the `parts` do not say which video they are of."""
    return {name: pc.sum(lacks_video(rows)).as_py() or 0 for name, rows in parts.items()}


def shares_video(rows: pa.Table, others: pa.Table) -> pa.ChunkedArray:
    """Which `rows` are of a video or a clip that the `others` have too."""
    return pc.or_(within(videos(rows), videos(others)), _same_clip(rows, others))


def _same_clip(rows: pa.Table, others: pa.Table) -> pa.ChunkedArray:
    """A clip can name its video in one part and not in the other."""
    return within(joined(rows, "corpus", "clip_id"), joined(others, "corpus", "clip_id"))


def _how(shared: pa.Table, parts: Mapping[str, pa.Table], other: str) -> str:
    clips = _count_within(shared, parts[other], "clip_id")
    if not clips:
        return f"{other} has other clips of their videos"
    detail = f"{clips:,} are a clip of {other}"
    if other != UNLABELLED:
        detail += f", {_count_within(shared, parts[other], 'clip_id', 'clustered_adverb'):,} with the same adverb there"
    return detail


def _count_within(rows: pa.Table, others: pa.Table, *columns: str) -> int:
    return pc.sum(within(joined(rows, *columns), joined(others, *columns))).as_py()
