"""Turn the clips that a corpus's module gives into a table of captions."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.corpus import Clip, Unusable, is_time
from adverb_mining.corpora.reading import Reading
from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File
from adverb_mining.schema import CAPTIONS

_CLIPS = CAPTIONS.remove(CAPTIONS.get_field_index("caption"))


def tabulate(records: Iterable[Clip | Unusable], file: File, reading: Reading) -> pa.Table:
    """Return a row for each caption of the `records` of a `file`, and count the unusable ones in `reading`."""
    clips = []
    texts = []
    for record in records:
        if isinstance(record, Unusable):
            reading.leave_out(file, record.record, record.reason)
        elif isinstance(record.captions, list) and record.captions:
            clips.append(record)
            texts += record.captions
        else:
            reading.leave_out(file, record.clip_id, "no list of captions")
    try:
        clip_rows = _table_of(clips, reading.corpus)
        captions = pa.array([text if isinstance(text, str) else "" for text in texts], pa.string())
    except UnicodeEncodeError as error:
        raise InputError(f"{file}: {error.object[:60]!a} holds half a Unicode character. Remove it.") from None
    clip_of = np.repeat(np.arange(len(clips)), [len(clip.captions) for clip in clips])
    rows = pa.table([*clip_rows.take(clip_of).columns, pc.utf8_trim_whitespace(captions)], CAPTIONS)
    return reading.usable(rows, file, lambda place: clips[clip_of[place]].clip_id)


def _table_of(clips: list[Clip], corpus: str) -> pa.Table:
    columns = {
        "corpus": [corpus] * len(clips),
        "clip_id": [clip.clip_id for clip in clips],
        "youtube_id": [clip.youtube_id for clip in clips],
        "start_time": [_seconds(clip.start_time) for clip in clips],
        "end_time": [_seconds(clip.end_time) for clip in clips],
        "division": [clip.division for clip in clips],
    }
    return pa.table(columns, _CLIPS)


def _seconds(time: Any) -> float:
    return float(time) if is_time(time) else math.nan
