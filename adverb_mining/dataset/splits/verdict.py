"""Whether a split keeps one promise, and which rows break it."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.schema import TEST

_EXAMPLES = 3


@dataclass(frozen=True)
class Verdict:
    """The result of checking one promise.

    Attributes:
        promise: The promise, in words.
        kept: Whether it holds.
        rows: How many rows of `part` the broken promise touches.
        part: The part that those rows are in.
        detail: How it is broken.
        examples: A few of those rows.
    """

    promise: str
    kept: bool
    rows: int = 0
    part: str = TEST
    detail: str = ""
    examples: list[str] = field(default_factory=list)


def verdict_on(promise: str, offending: pa.Table, part: str = TEST, detail: str = "") -> Verdict:
    """The verdict on a `promise` that holds if no row of `part` is `offending`. Otherwise `detail` says more."""
    if not offending.num_rows:
        return Verdict(promise, True, part=part)
    return broken(promise, offending, part, detail)


def broken(promise: str, touched: pa.Table, part: str = TEST, detail: str = "") -> Verdict:
    """The verdict on a broken `promise`, with its `detail` and the rows of `part` that it has `touched`."""
    examples = list(map(_example, touched.slice(0, _EXAMPLES).to_pylist()))
    return Verdict(promise, False, touched.num_rows, part, detail, examples)


def within(cells: pa.ChunkedArray, others: pa.ChunkedArray) -> pa.ChunkedArray:
    """Which `cells` are among the `others`."""
    return pc.is_in(cells, others)


def _example(row: dict[str, Any]) -> str:
    clip = row["clip_id"]
    video = row["youtube_id"]
    place = f"{clip} (video {video})" if video and video not in clip else clip
    return f"{place}: {row['clustered_action']} {row.get('clustered_adverb') or ''}".strip()
