"""Read a file of subtitles or a transcript as cues: lines of text, each shown from one time to another."""

import re
import statistics
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

import pyarrow.compute as pc
import pysubs2
import webvtt

from adverb_mining.corpora.clip_columns import NO_OPTIONS
from adverb_mining.corpora.column_names import CAPTION, END, START
from adverb_mining.corpora.corpus import is_time
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import MissingColumns, plain_name
from adverb_mining.io.tables.reader import read_batches, read_whole
from adverb_mining.io.tables.values import seconds
from adverb_mining.io.user_file import File

_PYSUBS2_FORMATS = {
    ".srt": "srt",
    ".ass": "ass",
    ".ssa": "ssa",
    ".ttml": "ttml",
    ".dfxp": "ttml",
    ".smi": "sami",
    ".sami": "sami",
}
_WEBVTT_SUFFIXES = (".vtt", ".sbv")
"""pysubs2 has no SBV. In VTT it takes a line with two timed words for a cue's times, and notes for speech."""
SUFFIXES = (".json3", ".vtt", *_PYSUBS2_FORMATS, ".sbv", ".json", ".tsv", ".csv")
"""In order of preference: json3 times every word, and VTT may. The last three are those of Whisper."""
UNREAD_SUFFIXES = (".sub", ".idx", ".lrc", ".scc", ".stl", ".sup", ".srv1", ".srv2", ".srv3", ".itt", ".usf")

_ARROW = "-->"
_WHOLE_SECONDS = re.compile(r"(?m)^(\d+:\d\d:\d\d) *--> *(\d+:\d\d:\d\d)(?![.,:\d])")
_TIMING = re.compile(rf"\d *{_ARROW}")
_UNREAD_CUE = re.compile(rf"(?m)^(?:\d+ *\n)?.*\d *{_ARROW}")
_THOUSANDS = re.compile(r"(?<![\w.])\d{4}|\de\+?\d", re.IGNORECASE)
_WHISPER_COLUMNS = NO_OPTIONS.caption_columns()
_WHISPER_NAMES = {"start", "end", "text"}
_WHISPER_KEYS = {"text", "language", "word_segments", "words", "seek", "tokens", "avg_logprob", "systeminfo"}
"""What only a transcript has. The last is from whisper.cpp."""
_ID_KEY = re.compile(r"(?i)vid|clip|url|youtube|split")
_MOST_STYLES = 1000
_SECONDS_A_LINE = 4
_SHORTEST_MILLISECONDS = 500
"""A line that lasts this long is timed in milliseconds: nobody says one for eight minutes."""


class Cue(NamedTuple):
    """Lines of text, and the seconds between which they are shown."""

    start: float
    end: float
    lines: list[str]


class Cues(NamedTuple):
    """A file's cues, and the number of others whose times cannot be read."""

    cues: list[Cue]
    unread: int = 0


def is_speech(file: File) -> bool:
    """Whether a `file` holds subtitles, or a transcript as Whisper writes one."""
    if file.suffix == ".json":
        return bool(_whisper_segments(file.json))
    if file.suffix in (".tsv", ".csv"):
        return _is_whisper_table(file)
    return file.suffix in SUFFIXES


def read_cues(file: File) -> Cues:
    """Read a `file` for which `is_speech` holds, other than YouTube's json3."""
    if file.suffix == ".json":
        return _from_whisper_document(file)
    if file.suffix in (".tsv", ".csv"):
        return _from_whisper_table(file)
    text = file.text()
    try:
        return _from_webvtt(text, file.suffix) if file.suffix in _WEBVTT_SUFFIXES else _from_pysubs2(text, file.suffix)
    except (webvtt.WebVTTError, pysubs2.Pysubs2Error, ParseError, ValueError, NotImplementedError) as error:
        kind = file.suffix[1:].upper()
        raise InputError(f"{file}: not valid {kind} ({error}). Download it again, or convert it to VTT.") from None


def json3_events(document: Any) -> list[Any]:
    """Return the events of a `document` in YouTube's json3, or raise a TypeError if it is something else."""
    match document:
        case {"events": list(events)}:
            return events
        case {"wireMagic": str()} if document.get("events") is None:  # a track in which nothing is said
            return []
    raise TypeError("not json3")


def _from_webvtt(text: str, suffix: str) -> Cues:
    captions = webvtt.from_string(text, format=suffix[1:])
    cues = [Cue(cue.start_in_milliseconds / 1000, cue.end_in_milliseconds / 1000, cue.lines) for cue in captions]
    return Cues(cues, len(captions.parse_issues))


def _from_pysubs2(text: str, suffix: str) -> Cues:
    text = _WHOLE_SECONDS.sub(r"\1,000 --> \2,000", "\n".join(text.splitlines()))
    cues = []
    # Tags are removed later, and for less than the library takes to translate them.
    for event in pysubs2.SSAFile.from_string(text, _PYSUBS2_FORMATS[suffix], keep_html_tags=True):
        if event.text.count("{") > _MOST_STYLES:  # the library takes quadratic time over unclosed ones
            continue
        if event.is_comment or ("{" in event.text and event.is_drawing):
            continue
        shown = event.plaintext
        if _ARROW in shown:  # the library takes a cue whose times it cannot read for more text of the cue before
            shown = _UNREAD_CUE.split(shown)[0]
        cues.append(Cue(event.start / 1000, event.end / 1000, shown.splitlines()))
    timings = [number for number, line in enumerate(text.splitlines(), 1) if _ARROW in line and _TIMING.search(line)]
    if not cues and timings:
        raise ValueError(f"line {timings[0]} lacks times such as 00:01:02,500 --> 00:01:04,000")
    if not cues:
        raise ValueError("it has no cue")
    unread = max(len(timings) - len(cues), 0) if suffix == ".srt" else 0
    return Cues(sorted(cues, key=lambda cue: cue.start), unread)


def _whisper_segments(document: Any) -> list[Any]:
    """The segments of a transcript. A document that names its own video is a table of captions, and has none."""
    match document:
        case (
            {"segments": [dict(first), *_] as segments}
            | {"chunks": [dict(first), *_] as segments}
            | {"transcription": [dict(first), *_] as segments}
        ):
            keys = document.keys() | first.keys() - {"text"}
        case [dict(first), *_] as segments:
            keys = first.keys() - {"text", "language", "words", "tokens"}
        case _:
            return []
    is_transcript = keys & _WHISPER_KEYS and _cue_of(first) and not any(map(_ID_KEY.search, keys))
    return segments if is_transcript else []


def _cue_of(segment: Any) -> Cue | None:
    """A segment of Whisper, of whisper.cpp or of Transformers, whose last one may have no end."""
    match segment:
        case {"offsets": {"from": int(first), "to": int(last)}, "text": str(text)}:
            return Cue(first / 1000, last / 1000, [text])
        case {"timestamp": [start, None], "text": str(text)} if is_time(start):
            return Cue(start, start + _SECONDS_A_LINE, [text])
        case {"start": start, "end": end, "text": str(text)} | {"timestamp": [start, end], "text": str(text)}:
            if is_time(start) and is_time(end) and start <= end:
                return Cue(start, end, [text])
    return None


def _from_whisper_document(file: File) -> Cues:
    segments = _whisper_segments(file.json)
    file.forget()
    cues = list(filter(None, map(_cue_of, segments)))
    return Cues(cues, len(segments) - len(cues))


def _is_whisper_table(file: File) -> bool:
    """HowTo100M's tables have the same header, but their times are seconds."""
    head = file.head.lower()
    if not all(name in head[:2000] for name in _WHISPER_NAMES) or not _THOUSANDS.search(head):
        return False
    try:
        rows = next(read_batches(file, _WHISPER_COLUMNS))
    except MissingColumns:
        return False
    if {plain_name(column.name) for column in rows.columns.values()} != _WHISPER_NAMES:
        return False
    lengths = pc.subtract(seconds(rows, END), seconds(rows, START)).drop_null().to_pylist()
    return bool(lengths) and statistics.median(lengths) >= _SHORTEST_MILLISECONDS


def _from_whisper_table(file: File) -> Cues:
    rows = read_whole(file, _WHISPER_COLUMNS)
    cues = []
    columns = [seconds(rows, START), seconds(rows, END), rows.get(CAPTION).fill_null("")]
    for start, end, text in zip(*[column.to_pylist() for column in columns], strict=True):
        if is_time(start) and is_time(end):
            cues.append(Cue(start / 1000, end / 1000, [text]))
    return Cues(cues, len(rows) - len(cues))
