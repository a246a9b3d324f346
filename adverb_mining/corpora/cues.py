"""Read a file of subtitles or a transcript as cues: lines of text, each shown from one time to another."""

import re
import statistics
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

import pysubs2
import webvtt

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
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
_WHISPER_HEADER = re.compile(r"start([\t,])end\1text\s*\n")
_WHISPER_ROW = re.compile(r"(?m)^(\d+)[\t,](\d+)[\t,]")
_WHISPER_COLUMNS = Columns({"start": (), "end": (), "text": ()}, [["start"], ["end"], ["text"]])
_WHISPER_KEYS = {"text", "language", "segments", "word_segments", "duration", "task", "words", "usage"}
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
        return _is_whisper_document(file.json)
    if file.suffix in (".tsv", ".csv"):
        return _is_whisper_table(file.head)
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


def _from_webvtt(text: str, suffix: str) -> Cues:
    captions = webvtt.from_string(text, format=suffix[1:])
    cues = [Cue(cue.start_in_milliseconds / 1000, cue.end_in_milliseconds / 1000, cue.lines) for cue in captions]
    return Cues(cues, len(captions.parse_issues))


def _from_pysubs2(text: str, suffix: str) -> Cues:
    text = _WHOLE_SECONDS.sub(r"\1,000 --> \2,000", "\n".join(text.splitlines()))
    cues = []
    for event in pysubs2.SSAFile.from_string(text, _PYSUBS2_FORMATS[suffix]).get_text_events():
        # The library takes a cue whose times it cannot read for more text of the cue before.
        shown = re.split(rf"(?m)^(?:\d+\s*\n)?.*\d *{_ARROW}", event.plaintext)[0]
        cues.append(Cue(event.start / 1000, event.end / 1000, shown.splitlines()))
    timings = [number for number, line in enumerate(text.splitlines(), 1) if re.search(rf"\d *{_ARROW}", line)]
    if not cues and timings:
        raise ValueError(f"line {timings[0]} lacks times such as 00:01:02,500 --> 00:01:04,000")
    if not cues:
        raise ValueError("it has no cue")
    unread = max(len(timings) - len(cues), 0) if suffix == ".srt" else 0
    return Cues(sorted(cues, key=lambda cue: cue.start), unread)


def _is_whisper_document(document: object) -> bool:
    if not isinstance(document, dict) or not document.keys() <= _WHISPER_KEYS or len(document) < 2:
        return False
    segments = document.get("segments")
    if not isinstance(segments, list):
        return False
    return all(isinstance(segment, dict) and {"start", "end", "text"} <= segment.keys() for segment in segments[:1])


def _from_whisper_document(file: File) -> Cues:
    cues = []
    segments = file.json["segments"]
    file.forget()
    for segment in segments:
        match segment:
            case {"start": int(start) | float(start), "end": int(end) | float(end), "text": str(text)} if start <= end:
                cues.append(Cue(start, end, [text]))
    return Cues(cues, len(segments) - len(cues))


def _is_whisper_table(head: str) -> bool:
    """HowTo100M's tables have the same header, but their times are seconds."""
    lengths = [int(end) - int(start) for start, end in _WHISPER_ROW.findall(head)]
    return bool(_WHISPER_HEADER.match(head) and lengths and statistics.median(lengths) >= _SHORTEST_MILLISECONDS)


def _from_whisper_table(file: File) -> Cues:
    rows = read_whole(file, _WHISPER_COLUMNS)
    cues = []
    columns = [rows.get(name).fill_null("").to_pylist() for name in ("start", "end", "text")]
    for start, end, text in zip(*columns, strict=True):
        if start.isdecimal() and end.isdecimal():
            cues.append(Cue(int(start) / 1000, int(end) / 1000, [text]))
    return Cues(cues, len(rows) - len(cues))
