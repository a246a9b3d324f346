"""Read VTT, SRT and json3 subtitles as timed words, without the repeats of rolling captions."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import webvtt

from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File

SUFFIXES = (".json3", ".vtt", ".srt")
"""In order of preference: json3 times every word, and VTT may."""
_WORD_TIME = re.compile(r"<(?:(\d+):)?(\d\d):(\d\d\.\d{3})>")
_NOT_SPEECH = re.compile(r"<[^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|\u266a")  # tags, SRT styles, [Music]
_SECONDS_A_WORD = 0.6
"""The slowest that words with no times of their own are taken to be spoken."""
_ROLLING_GAP = 0.5


class SpokenWord(NamedTuple):
    text: str
    time: float


class Speech(NamedTuple):
    words: list[SpokenWord]
    end: float
    unread_cues: int = 0


def read_speech(file: File) -> Speech:
    return _read_json3(file) if file.suffix == ".json3" else _read_cues(file)


def _spoken(text: str) -> list[str]:
    return html.unescape(_NOT_SPEECH.sub(" " if "[" in text else "", text)).replace(">>", " ").split()


def _spread(words: list[str], start: float, end: float) -> list[SpokenWord]:
    step = min(max(end - start, 0) / max(len(words), 1), _SECONDS_A_WORD)
    return [SpokenWord(word, start + step * place) for place, word in enumerate(words)]


def _read_json3(file: File) -> Speech:
    words, end = [], 0.0
    try:
        for event in file.json["events"]:
            start = event["tStartMs"] / 1000
            finish = start + event.get("dDurationMs", 0) / 1000
            end = max(end, finish)
            for segment in event.get("segs", ()):
                words += _spread(_spoken(segment["utf8"]), start + segment.get("tOffsetMs", 0) / 1000, finish)
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{file}: not YouTube's json3, with events and their segs. Download it again.") from None
    finally:
        file.forget()
    return Speech(words, end)


def _read_cues(file: File) -> Speech:
    try:
        cues = webvtt.from_string(file.text(), format=file.suffix[1:])
    except webvtt.WebVTTError as error:
        raise InputError(f"{file}: not valid {file.suffix[1:].upper()} ({error}). Download it again.") from None
    lines = [[line for line in cue.lines if _spoken(line)] for cue in cues]
    spans = [(cue.start_in_milliseconds / 1000, cue.end_in_milliseconds / 1000) for cue in cues]
    repeats = list(_repeated_lines(lines, spans))
    # Unless some cue adds to the lines that it repeats, the captions do not roll, and the speaker said it twice.
    rolls = any(0 < repeated < len(own) for repeated, own in zip(repeats, lines, strict=True))
    words = [
        word
        for own, repeated, span in zip(lines, repeats, spans, strict=True)
        for word in _timed(" ".join(own[repeated * rolls :]), *span)
    ]
    return Speech(words, max((end for _, end in spans), default=0), len(cues.parse_issues))


def _repeated_lines(lines: list[list[str]], spans: list[tuple[float, float]]) -> Iterator[int]:
    """For each cue, how many of its first lines closed the cue just before it."""
    shown: list[list[str]] = []
    shown_until = 0.0
    for own, (start, end) in zip(lines, spans, strict=True):
        texts = [_spoken(line) for line in own]
        overlaps = range(min(len(texts), len(shown)), 0, -1) if start - shown_until < _ROLLING_GAP else ()
        yield next((count for count in overlaps if texts[:count] == shown[-count:]), 0)
        shown, shown_until = texts or shown, end


def _timed(text: str, start: float, end: float) -> list[SpokenWord]:
    """Use the times that automatic captions put between their words."""
    pieces = _WORD_TIME.split(text)
    marks = zip(pieces[1::4], pieces[2::4], pieces[3::4], strict=True)
    times = [start, *(3600 * int(hours or 0) + 60 * int(minutes) + float(rest) for hours, minutes, rest in marks), end]
    return [
        word for place, piece in enumerate(pieces[::4]) for word in _spread(_spoken(piece), *times[place : place + 2])
    ]
