"""QVHighlights: JSON Lines of `{qid, query, vid, relevant_windows}`."""

import re
from collections.abc import Iterator

from adverb_mining.corpora.corpus import Clip, Corpus, Unusable, division_from_name, is_time, two_times
from adverb_mining.io.tables.json_lines import decode_lines
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN

_VID = re.compile(r"(.+)_(\d+(?:\.\d+)?)_(\d+(?:\.\d+)?)")


def recognises(file: File) -> bool:
    """Whether a `file` is one of those of QVHighlights."""
    return file.suffix == ".jsonl" and all(f'"{key}"' in file.head for key in ("qid", "query", "vid"))


def read(file: File) -> Iterator[Clip | Unusable]:
    """Yield a clip for each relevant window of a `file`."""
    # The test file has no windows, so the field tests on val.
    division = division_from_name(file, {"train": TRAIN, "val": TEST, "test": TEST})
    for number, record in decode_lines(file):
        has_query = isinstance(record, dict) and "query" in record
        excerpt = _VID.fullmatch(str(record.get("vid"))) if has_query else None
        if not excerpt:
            yield Unusable(f"line {number}", "needs a query, and a vid of <youtube id>_<start>_<end>")
            continue
        video = excerpt[1]
        offset = float(excerpt[2])  # windows count from the start of the excerpt
        windows = record.get("relevant_windows")
        if not isinstance(windows, list) or not windows:
            windows = [[0, float(excerpt[3]) - offset]]
        for start, end in map(two_times, windows):
            if is_time(start) and is_time(end):
                clip_id = f"{video}_{offset + start:g}_{offset + end:g}"
                yield Clip(clip_id, video, offset + start, offset + end, division, [record["query"]])
            else:
                yield Unusable(f"line {number}", "span is not two numbers")


CORPUS = Corpus(
    "qvhighlights",
    "QVHighlights",
    "CC BY-NC-SA 4.0",
    "Lei et al., 2021",
    recognises,
    read,
    clip_ids=r".{11}_[\d.]+_[\d.]+",
    on_youtube=True,
)
