"""Give each row of a user's table its clip, video, span and division."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.column_names import (
    BARE_ID,
    CLIP,
    DIVISION,
    END,
    END_FRAME,
    MOMENT,
    START,
    START_FRAME,
    VIDEO,
)
from adverb_mining.corpora.file_names import Label, division_in
from adverb_mining.corpora.times import Spans, read_spans
from adverb_mining.corpora.video_column import CLIP_STEM, RivalCheck
from adverb_mining.corpora.video_ids import stored_videos
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import KEY, Columns, MissingColumns
from adverb_mining.io.tables.lists import SPAN
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import choice, flag_destroyed
from adverb_mining.schema import DIVISIONS, TEST

_TIME_FIELDS = (START, SPAN, MOMENT)
_FIELD_WORDS = {VIDEO: "video", CLIP: "clip", START: "start", END: "end", DIVISION: "division", MOMENT: "moment"}
_UNREPORTED = (CLIP, BARE_ID, VIDEO, KEY, START_FRAME, END_FRAME, "row_id", "corpus", "caption_count")
"""Ids are reported by the role that they get, and our own columns need no report."""
_WHOLE_NUMBER = r"^\d{1,9}$"
_MANY_CONTAINERS = 10
"""So many files or keys are hardly categories, and splitting by them costs little if they are."""
_IN_ORDER = 0.9
_log = logging.getLogger(__name__)


class Glimpse(NamedTuple):
    """What the first rows of a container show. A container is a file, a sheet, or a key of a JSON object."""

    is_collection: bool
    has_ids: bool
    has_times: bool
    is_timeline: bool
    """Whether the rows follow one another in time, as those of one video do."""
    first_number: int | None
    """The first id, if the ids only count the rows."""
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
    ids = rows.get(CLIP if CLIP in rows.cells else BARE_ID)[places].drop_null()
    starts = np.asarray(read_spans(rows.sliced(places)).start.drop_null())
    steps = np.diff(starts)
    is_timeline = len(starts) == 1 or bool(steps.any() and (steps >= 0).mean() >= _IN_ORDER)
    ids_hold_name = len(ids) > 0 and len(name) > 2 and pc.all(pc.match_substring(ids, name)).as_py()
    return Glimpse(
        is_collection=is_collection,
        has_ids=len(ids) > 0,
        has_times=len(starts) > 0,
        is_timeline=is_timeline,
        first_number=_first_number(ids),
        ids_hold_name=ids_hold_name,
        has_header=rows.has_header,
    )


def _first_number(ids: pa.Array) -> int | None:
    if not len(ids) or not pc.all(pc.match_substring_regex(ids, _WHOLE_NUMBER)).as_py():
        return None
    numbers = np.asarray(ids.cast(pa.int64()))
    return int(numbers[0]) if (np.diff(numbers) >= 0).all() else None


def layout_of(glimpses: Sequence[Glimpse], has_clip_column: bool) -> Layout:
    """Judge a source by the `glimpses` of its containers, and by whether it `has_clip_column` and no bare id."""
    firsts = Counter(seen.first_number for seen in glimpses if seen.first_number is not None)
    ids_restart = any(count > 1 for count in firsts.values())
    if len(glimpses) == 1:
        seen = glimpses[0]
        only_counts = seen.first_number is not None and not has_clip_column
        return Layout(are_videos=seen.has_times and (not seen.has_ids or (only_counts and seen.is_timeline)))
    if all(seen.is_collection for seen in glimpses):
        return Layout(ids_restart=ids_restart)
    one_video_each = all(seen.is_timeline or seen.ids_hold_name for seen in glimpses)
    lacks_ids = not any(seen.has_ids for seen in glimpses)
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


class ClipReader:
    """Reads the clips of one source's batches."""

    def __init__(self, wanted: Columns, layout: Layout, *, id_names_clip: bool = False) -> None:
        """Set up a reading.

        Args:
            wanted: The columns that the batches were read with.
            layout: What the source's files mean.
            id_names_clip: Whether a bare `id` is the clip even beside a video, as in the authors' annotations.
        """
        self._wanted = wanted
        self._layout = layout
        self._id_names_clip = id_names_clip
        self._rivals = RivalCheck()
        self._key_layouts: dict[str, Layout] = {}
        self.taken: dict[str, str] = {}
        """For each field, where it was first taken from."""

    def read(self, rows: Rows, label: Label) -> dict[str, pa.Array]:
        """Return the five columns of the clips of `rows`, whose file has this `label`. Faults go into `rows`."""
        for field in rows.cells.keys() & {CLIP, BARE_ID, VIDEO, CLIP_STEM}:
            rows.cells[field] = unguarded(rows.cells[field])
        self._rivals.add(rows)
        spans = read_spans(rows)
        if not rows.has_header:  # HumanML3D marks a whole clip in this way
            is_whole = pc.and_(pc.equal(spans.start, 0), pc.equal(spans.end, 0))
            spans = Spans(pc.if_else(is_whole, None, spans.start), pc.if_else(is_whole, None, spans.end))
        clips, videos = self._clips_and_videos(rows, label, spans)
        divisions = self._divisions(rows, label)
        for field, column in rows.columns.items():
            if field not in _UNREPORTED and " " not in field:
                self.taken.setdefault(field, repr(column.name))
        return {
            "clip_id": clips,
            "youtube_id": stored_videos(videos),
            "start_time": spans.start,
            "end_time": spans.end,
            "division": divisions,
        }

    def report(self, source: str) -> None:
        """Say which column was taken for what in this `source`."""
        taken = [f"{_FIELD_WORDS.get(field, field)} from {origin}" for field, origin in self.taken.items()]
        _log.info("%s: %s", source, "; ".join(taken))

    def _clips_and_videos(self, rows: Rows, label: Label, spans: Spans) -> tuple[pa.Array, pa.Array]:
        layout, containers, container_origin = self._containers(rows, label)
        id_field = next((field for field in (CLIP, BARE_ID) if field in rows.cells), None)
        video_field = VIDEO if VIDEO in rows.cells else None
        if id_field and _encloses_spans(rows, id_field):  # one id for several spans names their video
            video_field = video_field or id_field
            id_field = None
        if video_field:
            videos = self._ids(rows, video_field, VIDEO)
        elif layout.are_videos:
            videos = containers
            self.taken.setdefault(VIDEO, container_origin)
        else:
            videos = pa.nulls(len(rows), pa.string())
            self.taken.setdefault(VIDEO, "no column, so each clip counts as a video")
        has_video = bool(video_field) or layout.are_videos
        has_times = not rows.cells.keys().isdisjoint(_TIME_FIELDS)
        id_is_clip = id_field == CLIP or self._id_names_clip or not has_video or not (video_field or has_times)
        if id_field and id_is_clip:
            clips = self._ids(rows, id_field, CLIP)
            if layout.ids_restart and not video_field:
                clips = pc.binary_join_element_wise(containers, clips, "_")
        elif video_field and KEY in rows.cells and not has_times:
            clips = self._ids(rows, KEY, CLIP)
        elif has_video:
            self.taken.setdefault(CLIP, "the video and the span" if has_times else "the video")
            clips = _named_by_span(rows.cells.get(CLIP_STEM, videos), rows, spans)
        else:
            fix = f', or name one with `columns["{CLIP}"]`' if self._wanted.choosable else ""
            raise MissingColumns(f"{rows.file}: no column is named {CLIP}, and none names the video. Add one{fix}.")
        if self._wanted.chosen.get(VIDEO) == "":
            self.taken[VIDEO] = "no column, as asked"
            videos = pa.nulls(len(rows), pa.string())
        return clips, videos

    def _containers(self, rows: Rows, label: Label) -> tuple[Layout, pa.Array, str]:
        """What the rows' containers mean, their names, and how to describe them."""
        if KEY in rows.cells:
            if label.name not in self._key_layouts:
                self._key_layouts[label.name] = layout_of_keys(rows)
            if self._key_layouts[label.name].are_videos:
                return self._key_layouts[label.name], rows.get(KEY), "the keys"
        name = label.name.rpartition(".")[0] if label.is_collection and not self._layout.are_videos else label.video
        if rows.sheet and not division_in(rows.sheet):
            name = f"{name}/{rows.sheet}"
        layout = self._layout
        if not rows.has_header and not rows.cells.keys() & {CLIP, VIDEO}:
            layout = Layout(are_videos=True)
        return layout, pa.repeat(name, len(rows)), "the file's name"

    def _ids(self, rows: Rows, field: str, role: str) -> pa.Array:
        self.taken.setdefault(role, "the keys" if field == KEY else repr(rows.columns[field].name))
        flag_destroyed(rows, role, rows.get(field))
        return rows.get(field)

    def _divisions(self, rows: Rows, label: Label) -> pa.Array:
        if DIVISION in rows.cells:  # ActivityNet's val_1 and val_2 are its test division
            fix = "Write train, validation or test, or delete the column"
            if self._wanted.choosable:
                fix = f'Write train, validation or test, or ignore it with `columns["{DIVISION}"]=""`'
            return choice(rows, DIVISION, DIVISIONS | dict.fromkeys(("val_1", "val_2", "val1", "val2"), TEST), fix)
        division = division_in(rows.sheet) or label.division
        if division is None or DIVISION in self._wanted.chosen:
            return pa.nulls(len(rows), pa.string())
        self.taken.setdefault(DIVISION, "the names of files, folders or sheets")
        return pa.repeat(division, len(rows))


def refuse_restarting_clip_ids(layout: Layout, glimpses: Sequence[Glimpse], source: object) -> None:
    """Stop at a `source` whose `layout` and `glimpses` leave open whether its files share their clips."""
    if layout.ids_restart and layout.are_videos and not any(seen.has_times for seen in glimpses):
        raise InputError(
            f"{source}: its files have the same numbers for their clips. If they are the same clips, say "
            f'`columns["{VIDEO}"]=""`. If each file is a video, add a column video_id, or rename the clips\' to id.'
        )


def _encloses_spans(rows: Rows, id_field: str) -> bool:
    """Whether the record of each id holds several spans, in a list or in inner records."""
    if id_field in rows.parallel:
        return False
    for field in rows.cells.keys() & set(_TIME_FIELDS):
        if field in rows.parallel or len(rows.columns[field].level) > len(rows.columns[id_field].level):
            return True
    return False


def _named_by_span(stems: pa.Array, rows: Rows, spans: Spans) -> pa.Array:
    """`<video>_<start>_<end>`, with frames in place of times that are missing."""
    ends = (spans.start, spans.end)
    if spans.start.null_count == len(rows):
        ends = (rows.get(START_FRAME), pc.coalesce(rows.get(END_FRAME), spans.end.cast(pa.string())))
    for times in ends:
        stems = pc.coalesce(pc.binary_join_element_wise(stems, times.cast(pa.string()), "_"), stems)
    return stems
