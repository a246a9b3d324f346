"""Give each clip one video and one span."""

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.errors import InputError

ROUNDING = 1.0
"""ActivityNet's ids cut times to whole seconds, so spans that differ by less are one clip's."""


def clip_spans(rows: pa.Table, place: object, advice: str = "") -> pa.Table:
    """Return one row for each clip, in the order of their first rows. Its span covers those of all its rows.

    Args:
        rows: A table of `clip_id` and the columns that describe a clip, such as its video and times. An empty cell
            takes the value of the clip's other rows.
        place: Where the rows come from, for the error if a clip's rows disagree.
        advice: Another way out, for that error.
    """
    columns = [name for name in rows.column_names if name != "clip_id"]
    clips = rows.group_by("clip_id", use_threads=False).aggregate([(name, "min_max") for name in columns])
    agreed = {"clip_id": clips["clip_id"]}
    for name in columns:
        least = pc.struct_field(clips[f"{name}_min_max"], "min")
        most = pc.struct_field(clips[f"{name}_min_max"], "max")
        if pa.types.is_floating(least.type):
            differs = pc.greater_equal(pc.subtract(most, least), ROUNDING)
        else:
            differs = pc.not_equal(least, most)
        clip = pc.index(differs, True).as_py()
        if clip >= 0:
            raise InputError(
                f"{place}: clip {clips['clip_id'][clip].as_py()[:80]!r} has more than one {name} "
                f"({least[clip]} and {most[clip]}). Give each clip its own clip_id{advice}."
            )
        agreed[name] = most if name == "end_time" else least
    spans = pa.table(agreed)
    return spans.take(pc.index_in(pc.unique(rows["clip_id"]), spans["clip_id"].combine_chunks()))
