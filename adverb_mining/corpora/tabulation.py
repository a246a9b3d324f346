"""Turn the clips that a corpus module or a subtitle file gives into a table of captions."""

import math
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.corpus import Clip, Unusable, is_time
from adverb_mining.corpora.reading import Reading
from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File
from adverb_mining.schema import CAPTIONS


def tabulate(records: Iterable[Clip | Unusable], file: File, reading: Reading) -> pa.Table:
    clips = []
    for record in records:
        if isinstance(record, Unusable):
            reading.leave_out(file, *record)
        elif isinstance(record.captions, list) and record.captions:
            clips.append(record)
        else:
            reading.leave_out(file, record.clip_id, "no list of captions")
    ids, videos, starts, ends, divisions, lists = zip(*clips, strict=True) if clips else [()] * len(Clip._fields)
    times = ([float(time) if is_time(time) else math.nan for time in times] for times in (starts, ends))
    try:
        per_clip = pa.table(
            [[reading.corpus] * len(ids), ids, videos, *times, divisions], CAPTIONS.remove(len(CAPTIONS) - 1)
        )
        texts = pa.array([text if isinstance(text, str) else "" for texts in lists for text in texts], pa.string())
    except UnicodeEncodeError as error:
        raise InputError(f"{file}: {error.object[:60]!a} holds half a Unicode character. Remove it.") from None
    clip_of = np.repeat(np.arange(len(ids)), [len(texts) for texts in lists])
    captions = pa.table([*per_clip.take(clip_of).columns, pc.utf8_trim_whitespace(texts)], CAPTIONS)
    return reading.usable(captions, file, lambda place: ids[clip_of[place]])
