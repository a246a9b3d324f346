"""A user's own table of captions."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.reading import Reading
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.values import choice, seconds
from adverb_mining.schema import CAPTIONS, DIVISIONS

USUAL_NAMES = {
    "caption": (
        "captions",
        "sentence",
        "sentences",
        "text",
        "description",
        "narration",
        "transcript",
        "query",
    ),
    "clip_id": ("clip", "clip_name", "clip_uid", "segment_id", "narration_id"),
    "youtube_id": ("video_id", "video", "vid", "video_name", "video_uid", "yt_id"),
    "start_time": ("start", "start_sec", "start_seconds", "start_timestamp", "time_start", "begin"),
    "end_time": (
        "end",
        "end_sec",
        "end_seconds",
        "end_timestamp",
        "time_end",
        "stop",
        "stop_time",
        "stop_timestamp",
    ),
    "split": ("subset", "division"),
}
OPTIONS = {
    "caption": "--caption-column",
    "clip_id": "--clip-column",
    "youtube_id": "--video-column",
    "start_time": "--start-column",
    "end_time": "--end-column",
    "split": "--split-column",
}


def caption_columns(chosen: Mapping[str, str] | None) -> Columns:
    if unknown := sorted(set(chosen or ()) - USUAL_NAMES.keys()):
        raise InputError(f"No field is named {unknown[0]}. Choose from {', '.join(USUAL_NAMES)}.")
    # A bare "id" often numbers the rows, so it is the last resort.
    required = [["caption"], ["clip_id", "youtube_id", "id"]]
    return Columns(USUAL_NAMES | {"id": ()}, required, chosen or {}, OPTIONS, listed="caption")


def division(rows: Rows) -> pa.Array:
    return choice(rows, "split", DIVISIONS, 'Write train, validation or test, or ignore it with --split-column ""')


def captions_of(batches: Iterator[Rows], reading: Reading, named_by_division: bool) -> Iterator[pa.Table]:
    """`named_by_division` lets a name such as train.csv stand for a column of splits."""
    for number, rows in enumerate(batches):
        named = {DIVISIONS[word] for word in re.findall("[a-z]+", rows.file.name.lower()) if word in DIVISIONS}
        if named_by_division and len(named) == 1:
            rows.cells.setdefault("split", pa.repeat(named.pop(), len(rows.numbers)))
        start, end = seconds(rows, "start_time"), seconds(rows, "end_time")
        clips = _clip_ids(rows, start, end)
        columns = [clips, rows.get("youtube_id"), start, end, division(rows), rows.get("caption")]
        captions = pa.table([pa.repeat(reading.corpus, len(start)), *columns], CAPTIONS)
        # An early fault probably shows how the whole file was saved, and stopping costs nothing yet.
        if number == 0:
            rows.refuse_faults()
        faults = {fault.number: fault.reason for fault in rows.faults}
        for record, reason in faults.items():
            reading.leave_out(rows.file, f"{rows.unit} {record}", reason)
        sound = ~np.isin(rows.numbers, list(faults))
        numbers = rows.numbers[sound]
        captions = captions.filter(sound) if faults else captions
        yield reading.usable(captions, rows.file, lambda place: f"{rows.unit} {numbers[place]}")  # noqa: B023


def _clip_ids(rows: Rows, start: pa.Array, end: pa.Array) -> pa.Array:
    """Without ids of its own, a clip is named after its video and span."""
    if "clip_id" in rows.cells:
        return rows.cells["clip_id"]
    if "youtube_id" not in rows.cells:
        return rows.cells["id"]
    ids = rows.cells["youtube_id"]
    for times in (start, end):
        ids = pc.coalesce(pc.binary_join_element_wise(ids, times.cast(pa.string()), "_"), ids)
    return ids
