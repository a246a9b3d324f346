"""Give each mention in narration a clip around the moment at which its verb was spoken."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

import pyarrow as pa

from adverb_mining.corpora.times import REACH
from adverb_mining.mining.words import split_words


def around_the_moment(mentions: pa.Table) -> pa.Table:
    """Return the `mentions`, each with the id and the times of a clip around its verb."""
    clip_ids = []
    starts = []
    ends = []
    for row in mentions.select(["youtube_id", "end_time", "caption", "word_times", "position"]).to_pylist():
        moment = round(_time_of_verb(row))
        end_of_subtitles = int(row["end_time"])
        start = max(moment - REACH, 0)
        end = min(moment + REACH, end_of_subtitles)
        end = max(end, start + 1)
        clip_ids.append(f"{row['youtube_id']}_{start}_{end}")
        starts.append(start)
        ends.append(end)
    mentions = _with_column(mentions, "clip_id", clip_ids)
    mentions = _with_column(mentions, "start_time", starts)
    return _with_column(mentions, "end_time", ends)


def _time_of_verb(mention: dict[str, Any]) -> float:
    # There is a time for each run between spaces, while the verb's position counts "don't" as two words.
    words_in_run = [len(split_words(run)) for run in mention["caption"].split()]
    run_ends = list(accumulate(words_in_run))
    run_of_verb = bisect_right(run_ends, mention["position"])
    return mention["word_times"][run_of_verb]


def _with_column(table: pa.Table, name: str, values: list[Any]) -> pa.Table:
    field = table.schema.field(name)
    return table.set_column(table.schema.get_field_index(name), field, pa.array(values, field.type))
