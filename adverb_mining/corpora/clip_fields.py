"""Give each row of a user's table its clip, video, span and division."""

import logging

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
from adverb_mining.corpora.containers import Layout, layout_of_keys
from adverb_mining.corpora.file_names import Label, division_in
from adverb_mining.corpora.times import Spans, read_spans
from adverb_mining.corpora.video_column import CLIP_STEM, RivalCheck
from adverb_mining.corpora.video_ids import stored_videos
from adverb_mining.corpora.video_places import VideoPlaces
from adverb_mining.io.tables.columns import KEY, Columns, MissingColumns
from adverb_mining.io.tables.lists import SPAN
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import choice, flag_destroyed
from adverb_mining.schema import DIVISIONS, LATER_COLUMNS, TEST

_TIME_FIELDS = (START, SPAN, MOMENT)
_FIELD_WORDS = {VIDEO: "video", CLIP: "clip", START: "start", END: "end", DIVISION: "division", MOMENT: "moment"}
_UNREPORTED = (CLIP, BARE_ID, VIDEO, KEY, START_FRAME, END_FRAME, "row_id", "corpus", "caption_count", *LATER_COLUMNS)
"""Ids are reported by the role that they get, and our own columns need no report."""
_log = logging.getLogger(__name__)


class ClipReader:
    """Reads the clips of one source's batches."""

    def __init__(
        self, wanted: Columns, layout: Layout, *, id_names_clip: bool = False, needs_clips: bool = True
    ) -> None:
        """Set up a reading.

        Args:
            wanted: The columns that the batches were read with.
            layout: What the source's files mean.
            id_names_clip: Whether a bare `id` is the clip even beside a video, as in the authors' annotations.
            needs_clips: Whether a table in memory must name its clips or videos, as a file must.
        """
        self._wanted = wanted
        self._layout = layout
        self._id_names_clip = id_names_clip
        self._needs_clips = needs_clips
        self._rivals = RivalCheck()
        self._places = VideoPlaces()
        self._key_layouts: dict[str, Layout] = {}
        self.taken: dict[str, str] = {}
        """For each field, where it was first taken from."""

    def read(self, rows: Rows, label: Label) -> dict[str, pa.Array]:
        """Return the five columns of the clips of `rows`, whose file has this `label`. Faults go into `rows`."""
        for field in rows.cells.keys() & {CLIP, BARE_ID, VIDEO, CLIP_STEM}:
            rows.cells[field] = unguarded(rows.cells[field])
        self._rivals.add(rows)
        self._places.add(rows)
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
        if not id_field and not video_field and _keys_are_clips(rows):
            id_field = KEY
            layout = Layout()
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
        elif video_field and KEY in rows.cells and not has_times and not rows.columns[KEY].sample[0].isdecimal():
            clips = self._ids(rows, KEY, CLIP)
        elif has_video:
            self.taken.setdefault(CLIP, "the video and the span" if has_times else "the video")
            # With no span, only an address's moment may tell two clips apart.
            stems = stored_videos(videos) if has_times else videos
            stems = self._places.clip_stems(rows, stems)
            clips = _named_by_span(pc.coalesce(rows.get(CLIP_STEM), stems), rows, spans)
        elif isinstance(rows.file, MemoryTable) and not self._needs_clips:
            self.taken.setdefault(CLIP, "the rows' index or position")
            clips = rows.file.row_labels(rows.numbers)
        else:
            fix = f', or name one with `columns["{CLIP}"]`' if self._wanted.choosable else ""
            raise MissingColumns(f"{rows.file}: no column is named {CLIP}, and none names the video. Add one{fix}.")
        if self._wanted.chosen.get(VIDEO) == "":
            self.taken[VIDEO] = "no column, as asked"
            videos = pa.nulls(len(rows), pa.string())
        return clips, self._places.placed(rows, videos)

    def _containers(self, rows: Rows, label: Label) -> tuple[Layout, pa.Array, str]:
        """What the rows' containers mean, their names, and how to describe them."""
        if KEY in rows.cells:
            if label.name not in self._key_layouts:
                self._key_layouts[label.name] = layout_of_keys(rows)
            if self._key_layouts[label.name].are_videos:
                return self._key_layouts[label.name], rows.get(KEY), "the keys"
        name = label.video
        if label.is_collection and not self._layout.are_videos:
            name = label.name.rpartition(".")[0] or label.name
        if rows.sheet and not division_in(rows.sheet):
            name = f"{name}/{rows.sheet}"
        layout = self._layout
        if not rows.has_header and not rows.cells.keys() & {CLIP, VIDEO}:
            layout = Layout(are_videos=True)
        return layout, pa.repeat(pa.scalar(name, pa.string()), len(rows)), "the file's name"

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


def _keys_are_clips(rows: Rows) -> bool:
    """Whether each key of a JSON object has only its own captions, with one span at most."""
    if KEY not in rows.cells or _encloses_spans(rows, KEY):
        return False
    return all(column.level == rows.columns[KEY].level for column in rows.columns.values())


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
    separator = pa.scalar("_", pa.string())
    for times in ends:
        stems = pc.coalesce(pc.binary_join_element_wise(stems, times.cast(pa.string()), separator), stems)
    return stems
