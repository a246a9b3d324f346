"""Charades: a CSV with a row for each video, its script, and descriptions joined by semicolons."""

import math
import re
from collections.abc import Iterator

from adverb_mining.corpora.corpus import Clip, Corpus, Unusable, division_from_name
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.values import seconds
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN

_TEXTS = ("id", "verified", "script", "descriptions")
_COLUMNS = Columns(dict.fromkeys((*_TEXTS, "length"), ()), [[name] for name in (*_TEXTS, "length")])


def recognises(file: File) -> bool:
    """Whether a `file` is one of those of Charades."""
    return file.suffix == ".csv" and bool(re.search(r"(?i)verified\W+script\W+objects\W+descriptions", file.head))


def read(file: File) -> Iterator[Clip | Unusable]:
    """Yield each clip of a `file` with its captions."""
    division = division_from_name(file, {"train": TRAIN, "test": TEST})
    rows = read_whole(file, _COLUMNS)
    texts = [rows.get(name).fill_null("").to_pylist() for name in _TEXTS]
    lengths = seconds(rows, "length").fill_null(math.nan).to_pylist()
    for video, verified, script, descriptions, length in zip(*texts, lengths, strict=True):
        # The script is what the actor was asked to do; "verified" says that the video shows it.
        captions = [*descriptions.split(";"), script] if verified.lower() == "yes" else descriptions.split(";")
        yield Clip(video, video, 0, length, division, [caption for caption in captions if caption.strip()])


CORPUS = Corpus(
    "charades",
    "Charades",
    "none stated in its file",
    "Sigurdsson et al., 2016",
    recognises,
    read,
    clip_ids=r"[A-Z0-9]{5}",
)
