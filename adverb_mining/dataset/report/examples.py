"""The rows that the report lists and searches, each as a list that report.js reads by position."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.youtube import ids_on_youtube
from adverb_mining.dataset.codes import encode
from adverb_mining.dataset.verdict_column import is_corrected
from adverb_mining.mining.marking import pair_spans
from adverb_mining.mining.sentences import sentences_with_pairs

LONGEST_CAPTION = 300
LONGEST_NAME = 80
MOST_CAPTIONS = 10
"""The limit for one row."""
_NAME_COLUMNS = ["clustered_action", "clustered_adverb", "action", "adverb", "clip_id", "youtube_id"]


def example_lists(rows: pa.Table, other_captions: pa.Table | None) -> list[list[Any]]:
    """Return one list for each row.

    It holds the `_NAME_COLUMNS`, the captions, how many more there are, the second at which the clip starts on YouTube
    (None if it is not there), and whether an audit corrected the row.

    Args:
        rows: The annotations to list.
        other_captions: The row_id and caption of their further captions, if the dataset has them.
    """
    videos = rows["youtube_id"].to_pylist()
    youtube_ids = ids_on_youtube(videos)
    names = {name: rows[name].fill_null("").to_pylist() for name in _NAME_COLUMNS}
    names["youtube_id"] = [youtube_ids.get(video, video or "") for video in videos]
    columns: list[list[Any]] = [list(map(shortened, cells)) for cells in names.values()]

    captions = _captions_of_each(rows, other_captions)
    _cut_to_pairs(captions, names["action"], names["adverb"])
    counts = rows["caption_count"].fill_null(0).to_pylist()
    starts = []
    for video, start in zip(videos, rows["start_time"].to_pylist(), strict=True):
        starts.append(_whole_seconds(start) if video in youtube_ids else None)
    columns.append(captions)
    columns.append([max(count - len(held), 0) for count, held in zip(counts, captions, strict=True)])
    columns.append(starts)
    columns.append(is_corrected(rows).cast(pa.int8()).to_pylist())
    return [list(row) for row in zip(*columns, strict=True)]


def shortened(name: str) -> str:
    """A label or an id as the page shows it."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def _captions_of_each(rows: pa.Table, other_captions: pa.Table | None) -> list[list[str]]:
    others = defaultdict(list)
    if other_captions:
        for other in other_captions.filter(pc.is_in(other_captions["row_id"], rows["row_id"])).to_pylist():
            others[other["row_id"]].append(other["caption"])
    # The many rows of a long caption share one string.
    codes, distinct = encode(rows["caption"])
    texts = distinct.fill_null("").to_pylist()
    captions = []
    for row_id, code in zip(rows["row_id"].to_pylist(), codes.tolist(), strict=True):
        captions.append([texts[code], *others.get(row_id, ())][:MOST_CAPTIONS])
    return captions


def _cut_to_pairs(captions: list[list[str]], verbs: Sequence[str], adverbs: Sequence[str]) -> None:
    """Replace each long caption by the sentence that holds its row's pair, or by the part of it that does."""
    places = []
    for row, held in enumerate(captions):
        places += [(row, place) for place, caption in enumerate(held) if len(caption) > LONGEST_CAPTION]
    sentences = sentences_with_pairs(
        [captions[row][place] for row, place in places],
        [verbs[row] for row, _ in places],
        [adverbs[row] for row, _ in places],
    )
    for (row, place), sentence in zip(places, sentences, strict=True):
        caption = captions[row][place].strip()
        part = _around_pair(sentence or "", verbs[row], adverbs[row]).strip()
        before = "" if caption.startswith(part) else "… "
        after = "" if caption.endswith(part) else " …"
        captions[row][place] = before + part + after


def _around_pair(sentence: str, verb: str, adverb: str) -> str:
    """As much of a sentence as fits, around its pair."""
    if len(sentence) <= LONGEST_CAPTION:
        return sentence
    starts = {role: start for (start, _), role in pair_spans(sentence, verb, adverb).items()}
    centre = starts.get("adverb", starts.get("action", 0))
    start = max(min(centre - LONGEST_CAPTION // 2, len(sentence) - LONGEST_CAPTION), 0)
    return sentence[start : start + LONGEST_CAPTION]


def _whole_seconds(time: float | None) -> int:
    if time is None or not math.isfinite(time):
        return 0
    return max(int(time), 0)
