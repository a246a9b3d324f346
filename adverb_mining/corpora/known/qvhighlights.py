"""QVHighlights: JSON Lines of `{qid, query, vid, relevant_windows}`."""

import re
from collections.abc import Iterator

from adverb_mining.corpora.corpus import Clip, Corpus, Unusable, division_from_name, is_time, two_times
from adverb_mining.io.tables.json_records import decode_lines
from adverb_mining.io.tables.rows import Lines
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN

_VID = re.compile(r"(.+)_(\d+(?:\.\d+)?)_(\d+(?:\.\d+)?)")


def recognises(file: File) -> bool:
    return file.suffix == ".jsonl" and all(f'"{key}"' in file.head for key in ("qid", "query", "vid"))


def read(file: File) -> Iterator[Clip | Unusable]:
    # The test file has no windows, so the field tests on val.
    division = division_from_name(file, {"train": TRAIN, "val": TEST, "test": TEST})
    for number, record in decode_lines(Lines(file)):
        match record:
            case {"vid": str(vid), "query": query} if parts := _VID.fullmatch(vid):
                video, offset = parts[1], float(parts[2])
                windows = record.get("relevant_windows")
                # Windows count from the start of the excerpt that `vid` names.
                for window in windows if isinstance(windows, list) and windows else [[0, float(parts[3]) - offset]]:
                    if all(map(is_time, times := two_times(window))):
                        start, end = (offset + time for time in times)
                        yield Clip(f"{video}_{start:g}_{end:g}", video, start, end, division, [query])
                    else:
                        yield Unusable(f"line {number}", "span is not two numbers")
            case _:
                yield Unusable(f"line {number}", "needs a query, and a vid of <youtube id>_<start>_<end>")


CORPUS = Corpus("qvhighlights", "QVHighlights", "CC BY-NC-SA 4.0", "Lei et al., 2021", recognises, read)
