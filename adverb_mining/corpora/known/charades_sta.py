"""Charades-STA: lines of `<video> <start> <end>##<sentence>`."""

import re
from collections.abc import Iterator

from adverb_mining.corpora.corpus import Clip, Corpus, Unusable, division_from_name
from adverb_mining.io.user_file import File
from adverb_mining.schema import TEST, TRAIN

_LINE = re.compile(r"\s*(\w+)\s+(\d+(?:\.\d+)?)\s+(\d+(?:\.\d+)?)\s*##(.*)")


def recognises(file: File) -> bool:
    """Whether a `file` is one of those of Charades-STA."""
    return file.suffix == ".txt" and any(map(_LINE.match, file.head.splitlines()[:20]))


def read(file: File) -> Iterator[Clip | Unusable]:
    """Yield each clip of a `file` with its captions."""
    division = division_from_name(file, {"train": TRAIN, "test": TEST})
    for number, line in enumerate(file.text().splitlines(), 1):
        parts = _LINE.match(line)
        if parts:
            video = parts[1]
            start = float(parts[2])
            end = float(parts[3])
            yield Clip(f"{video}_{start:g}_{end:g}", video, start, end, division, [parts[4]])
        elif line.strip():
            yield Unusable(f"line {number}", "not <video> <start> <end>##<sentence>")


CORPUS = Corpus(
    "charades-sta",
    "Charades-STA",
    "none stated in its file",
    "Gao et al., 2017",
    recognises,
    read,
    clip_ids=r"[A-Z0-9]{5}_[\d.]+_[\d.]+",
)
