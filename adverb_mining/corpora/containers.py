"""Judge whether the files, sheets or keys that contain a source's rows are its videos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.column_names import BARE_ID, CLIP, VIDEO
from adverb_mining.corpora.times import Spans, read_spans
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import KEY, SAMPLE_ROWS
from adverb_mining.io.tables.rows import Rows

_COUNTER = r"^(?P<word>[A-Za-z_ -]{0,12})(?P<number>\d{1,9})$"
_MANY_CONTAINERS = 10
"""So many files or keys are hardly categories, and splitting by them costs little if they are."""
_IN_ORDER = 0.9


class Glimpse(NamedTuple):
    """What the first rows of a container show."""

    is_collection: bool
    starts: dict[str, float | None]
    """The first ids, each with its start."""
    has_times: bool
    is_timeline: bool
    """Whether the rows follow one another in time, as those of one video do."""
    first_id: str | None
    """The lowest id, if the ids only count the rows."""
    ids_hold_name: bool
    has_header: bool


@dataclass(frozen=True)
class Layout:
    """What containers mean in one source, where no column names the video."""

    are_videos: bool = False
    ids_restart: bool = False
    """Whether each numbers its rows afresh, so that an id is no name for a clip."""


def glimpse(rows: Rows, name: str, is_collection: bool, places: slice = slice(None)) -> Glimpse:
    """Look at the `rows` in these `places`, which are of the container `name`, that `is_collection` or not."""
    rows = rows.sliced(places)
    cells = rows.get(CLIP if CLIP in rows.cells else BARE_ID)
    ids = cells.drop_null()
    spans = read_spans(rows)
    starts = dict(zip(cells[:SAMPLE_ROWS].to_pylist(), spans.start[:SAMPLE_ROWS].to_pylist(), strict=True))
    starts.pop(None, None)
    return Glimpse(
        is_collection=is_collection,
        starts=starts,
        has_times=spans.start.null_count < len(rows),
        is_timeline=_is_timeline(spans),
        first_id=_first_id(ids, is_bare=CLIP not in rows.cells),
        ids_hold_name=len(ids) > 0 and len(name) > 2 and pc.all(pc.match_substring(ids, name)).as_py(),
        has_header=rows.has_header,
    )


def _is_timeline(spans: Spans) -> bool:
    """Whether the spans are in order, or are shuffled but hardly overlap."""
    starts = spans.start.to_numpy(zero_copy_only=False)
    ends = spans.end.to_numpy(zero_copy_only=False)[~np.isnan(starts)]
    starts = starts[~np.isnan(starts)]
    steps = np.diff(starts)
    if not steps.any():
        return len(starts) == 1
    order = np.argsort(starts)
    are_apart = starts[order][1:] >= ends[order][:-1]
    return bool(max((steps >= 0).mean(), are_apart.mean()) >= _IN_ORDER)


def _first_id(ids: pa.Array, *, is_bare: bool) -> str | None:
    """Any column may count with numbers in order. A bare `id` may be shuffled too, or count as `seg_1` does."""
    counters = pc.extract_regex(ids, _COUNTER)
    if not len(ids) or counters.null_count:
        return None
    numbers = np.asarray(counters.field("number").cast(pa.int64()))
    words = pc.unique(counters.field("word")).to_pylist()
    in_order = (np.diff(numbers) >= 0).all()
    counts_from_one = numbers.min() <= 1 and len(np.unique(numbers)) == len(numbers)
    has_one_word = len(words) == 1 and "vid" not in words[0].lower()
    if (words == [""] and in_order) or (is_bare and counts_from_one and has_one_word):
        return f"{words[0]}{numbers.min()}"
    return None


def layout_of(glimpses: Sequence[Glimpse], has_clip_column: bool) -> Layout:
    """Judge a source by the `glimpses` of its containers, and by whether it `has_clip_column` and no bare id."""
    lacks_ids = not any(seen.starts for seen in glimpses)
    has_times = any(seen.has_times for seen in glimpses)
    if len(glimpses) == 1:
        only_counts = glimpses[0].first_id is not None and not has_clip_column
        return Layout(are_videos=has_times and (lacks_ids or (only_counts and glimpses[0].is_timeline)))
    containers: Counter[str] = Counter()
    spans: set[tuple[str, float | None]] = set()
    for seen in glimpses:
        containers.update(seen.starts.keys())
        spans.update(seen.starts.items())
    firsts = Counter(seen.first_id for seen in glimpses if seen.first_id is not None)
    ids_restart = len(firsts) < firsts.total() or len(containers) < len(spans)
    if len(containers) < containers.total() and not ids_restart:  # one clip is in several, as with a file a writer
        return Layout()
    one_video_each = all(seen.is_timeline or seen.ids_hold_name for seen in glimpses)
    if all(seen.is_collection for seen in glimpses):
        return Layout(has_times and (lacks_ids or (ids_restart and one_video_each)), ids_restart)
    return Layout(lacks_ids or ids_restart or one_video_each or len(glimpses) >= _MANY_CONTAINERS, ids_restart)


def layout_of_keys(rows: Rows) -> Layout:
    """What the keys of a JSON object mean, by the first `rows` under them."""
    if not rows.cells.keys() & {CLIP, BARE_ID}:
        return Layout(are_videos=True)
    runs = pc.run_end_encode(rows.get(KEY).fill_null(""))
    glimpses = []
    start = 0
    for key, end in zip(runs.values[:_MANY_CONTAINERS].to_pylist(), runs.run_ends.to_pylist(), strict=False):
        glimpses.append(glimpse(rows, key, False, slice(start, end)))
        start = end
    return layout_of(glimpses, CLIP in rows.cells)


def refuse_restarting_clip_ids(layout: Layout, glimpses: Sequence[Glimpse], source: object) -> None:
    """Stop at a `source` whose `layout` and `glimpses` leave open whether its files share their clips."""
    if layout.ids_restart and layout.are_videos and not any(seen.has_times for seen in glimpses):
        raise InputError(
            f"{source}: its files have the same numbers for their clips. If they are the same clips, say "
            f'`columns["{VIDEO}"]=""`. If each file is a video, add a column video_id, or rename the clips\' to id.'
        )
