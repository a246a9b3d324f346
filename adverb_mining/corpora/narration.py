"""Cut narration into windows that can be parsed like captions."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from adverb_mining.corpora.cues import SUFFIXES
from adverb_mining.corpora.file_names import Label, labels_of
from adverb_mining.corpora.reading import Reading
from adverb_mining.corpora.speech import Speech, SpokenWord, read_speech
from adverb_mining.errors import InputError
from adverb_mining.io.tables.rows import BATCH_ROWS
from adverb_mining.io.user_file import File
from adverb_mining.schema import NARRATION

LONGEST_WINDOW = 28
SHORTEST_WINDOW = 8
"""In words. A sentence that ends by itself may be shorter."""
_SILENCE = 3.0
_SENTENCE_END = re.compile(r"(?<!\bmr)(?<!\bmrs)(?<!\bdr)[.!?][\"')\u201d]*$", re.IGNORECASE)
_OPENS_CLAUSE = {"and", "so", "then", "now", "okay", "but", "because", "next", "once", "when", "if", "i", "we"}
_PRECEDES_ADVERB = ("up", "down", "back", "in", "not")

Track = tuple[File, Label]


def best_tracks(files: Sequence[File], source: Path) -> list[Track]:
    """The best of the `files` of a `source` for each video: in English, and with the finest times."""
    tracks = sorted(zip(files, labels_of(files, source), strict=True), key=_preference)
    best: dict[str, Track] = {}
    for file, label in tracks:
        best.setdefault(label.video, (file, label))
    return list(best.values())


def _preference(track: Track) -> tuple[str, bool, int, str]:
    file, label = track
    return label.video, label.is_foreign, SUFFIXES.index(file.suffix), label.name


def narration_of(tracks: Sequence[Track], reading: Reading) -> Iterator[pa.Table]:
    """Yield the windows of the `tracks`. A broken file is counted in `reading`, and the others go on."""
    rows: list[dict[str, Any]] = []
    for file, label in tracks:
        try:
            speech = read_speech(file)
        except InputError as error:
            if len(tracks) == 1:
                raise
            reading.leave_out(file, str(error).removeprefix(str(file)).strip(":, "), "unreadable subtitles")
            continue
        for _ in range(speech.unread_cues):
            reading.leave_out(file, "a cue", "a cue's times cannot be read")
        rows += [_row(window, speech, label, reading.corpus) for window in windows(speech.words)]
        if len(rows) >= BATCH_ROWS:
            yield _usable(rows, file, reading)
            rows = []
    yield _usable(rows, tracks[-1][0], reading)


def _row(window: list[SpokenWord], speech: Speech, label: Label, corpus: str) -> dict[str, Any]:
    """A window as a caption of the whole video. Mining narrows each mention to its own moment."""
    caption = " ".join(word.text for word in window)
    return {
        "corpus": corpus,
        "clip_id": label.video,
        "youtube_id": label.video,
        "division": label.division,
        "end_time": max(speech.end, window[-1].time + 1),
        "caption": caption.encode(errors="replace").decode(),
        "word_times": [word.time for word in window],
    }


def _usable(rows: list[dict[str, Any]], file: File, reading: Reading) -> pa.Table:
    return reading.usable(pa.Table.from_pylist(rows, NARRATION), file, lambda place: rows[place]["clip_id"])


def windows(words: list[SpokenWord]) -> Iterator[list[SpokenWord]]:
    """Cut `words` at the end of a sentence or a silence, and unpunctuated speech where a clause likely starts."""
    window: list[SpokenWord] = []
    for word in words:
        if window and _is_break(window[-1], word):
            yield window
            window = []
        window.append(word)
        if len(window) > LONGEST_WINDOW:
            cut = _likeliest_break(window)
            yield window[:cut]
            window = window[cut:]
    if window:
        yield window


def _is_break(before: SpokenWord, after: SpokenWord) -> bool:
    return after.time - before.time > _SILENCE or bool(_SENTENCE_END.search(before.text[-12:]))


def _likeliest_break(window: list[SpokenWord]) -> int:
    return max(range(SHORTEST_WINDOW, len(window)), key=lambda place: _break_strength(window[place - 1], window[place]))


def _break_strength(before: SpokenWord, after: SpokenWord) -> float:
    """The pause between two words in seconds, with a second more or less for each sign of a clause."""
    strength = after.time - before.time
    if after.text.lower().partition("'")[0] in _OPENS_CLAUSE and before.text.lower() not in _OPENS_CLAUSE:
        strength += 1
    if before.text.endswith((",", ";")):
        strength += 1
    if before.text.endswith("ly") or before.text in _PRECEDES_ADVERB:
        strength -= 2
    return strength
