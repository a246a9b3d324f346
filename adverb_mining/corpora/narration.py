"""Cut narration into windows that can be parsed like captions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from adverb_mining.corpora.reading import Reading
from adverb_mining.corpora.subtitles import SUFFIXES, SpokenWord, read_speech
from adverb_mining.errors import InputError
from adverb_mining.io.tables.rows import BATCH_ROWS
from adverb_mining.io.user_file import File
from adverb_mining.schema import NARRATION

LONGEST_WINDOW, SHORTEST_WINDOW = 28, 8
"""In words. A sentence that ends by itself may be shorter."""
_SILENCE = 3.0
_SENTENCE_END = re.compile(r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)[.!?][\"')\u201d]*$", re.IGNORECASE)
_OPENS_CLAUSE = {"and", "so", "then", "now", "okay", "but", "because", "next", "once", "when", "if", "i", "we"}
_NAME = re.compile(r"(?:.*\[(?P<tagged>[\w-]{11})\]|(?P<plain>.*?))(?:\.(?P<language>[a-z]{2})(?:-\w+)*)?")


def narration_of(files: list[File], reading: Reading) -> Iterator[pa.Table]:
    """Yield the windows of each video's best file. A broken file is counted, and the others go on."""
    rows: list[dict[str, object]] = []
    file = files[0]
    for video, file in _best_of_each_video(files, reading).items():
        try:
            words, end, unread_cues = read_speech(file)
        except InputError as error:
            if len(files) == 1:
                raise
            reading.leave_out(file, str(error).removeprefix(f"{file}").strip(":, "), "unreadable subtitles")
            continue
        for _ in range(unread_cues):
            reading.leave_out(file, "a cue", "a cue's times cannot be read")
        rows += [
            {
                "corpus": reading.corpus,
                "clip_id": video,
                "youtube_id": video,
                "end_time": max(end, window[-1].time + 1),
                "caption": " ".join(word.text for word in window).encode(errors="replace").decode(),
                "word_times": [word.time for word in window],
            }
            for window in windows(words)
        ]
        if len(rows) >= BATCH_ROWS:
            yield _usable(rows, file, reading)
            rows = []
    yield _usable(rows, file, reading)


def _usable(rows: list[dict[str, object]], file: File, reading: Reading) -> pa.Table:
    return reading.usable(pa.Table.from_pylist(rows, NARRATION), file, lambda place: str(rows[place]["clip_id"]))


def _best_of_each_video(files: list[File], reading: Reading) -> dict[str, File]:
    """The video is the file's name, less the language, or the id that yt-dlp puts in square brackets."""
    choices = defaultdict(list)
    for file in files:
        parts = _NAME.fullmatch(Path(file.name).stem.replace("\n", " "))
        assert parts  # every name matches
        foreign = parts["language"] not in (None, "en")
        choices[parts["tagged"] or parts["plain"]].append((foreign, SUFFIXES.index(file.suffix), file.name, file))
    best = {}
    for video, ranked in sorted(choices.items()):
        best[video], *others = (choice[-1] for choice in sorted(ranked, key=lambda choice: choice[:-1]))
        reading.skipped_files += [file.name for file in others]
    return best


def windows(words: list[SpokenWord]) -> Iterator[list[SpokenWord]]:
    """Cut at the end of a sentence or a silence, and unpunctuated speech where a clause is likeliest to start."""
    window: list[SpokenWord] = []
    for word in words:
        if window and (word.time - window[-1].time > _SILENCE or _SENTENCE_END.search(window[-1].text[-12:])):
            yield window
            window = []
        window.append(word)
        if len(window) > LONGEST_WINDOW:
            cut = max(
                range(SHORTEST_WINDOW, len(window)), key=lambda place: _break_strength(*window[place - 1 : place + 1])
            )
            yield window[:cut]
            window = window[cut:]
    if window:
        yield window


def _break_strength(before: SpokenWord, after: SpokenWord) -> float:
    opens = after.text.lower().partition("'")[0] in _OPENS_CLAUSE and before.text.lower() not in _OPENS_CLAUSE
    joins_adverbs = before.text.endswith("ly") or before.text in ("up", "down", "back", "in", "not")
    return after.time - before.time + opens + before.text.endswith((",", ";")) - 2 * joins_adverbs
