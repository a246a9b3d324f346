"""Read subtitles as timed words, without tags, sounds and the repeats of rolling captions."""

import html
import re
from typing import NamedTuple

from adverb_mining.corpora.cues import Cue, json3_events, read_cues
from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File

_WORD_TIME = re.compile(r"<(?:(\d+):)?(\d\d):(\d\d\.\d{3})>")
_NOT_SPEECH = re.compile(r"<[^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|\u266a")  # tags, SRT styles, [Music]
_SECONDS_A_WORD = 0.6
"""The slowest that words with no times of their own are taken to be spoken."""
_ROLLING_GAP = 0.5


class SpokenWord(NamedTuple):
    """A word, and the second at which it is spoken."""

    text: str
    time: float


class Speech(NamedTuple):
    """The words of one video, the second at which its subtitles end, and how many cues could not be read."""

    words: list[SpokenWord]
    end: float
    unread_cues: int = 0


def read_speech(file: File) -> Speech:
    """Read a `file` of subtitles, or a transcript."""
    if file.suffix == ".json3":
        return _read_json3(file)
    cues, unread = read_cues(file)
    words = []
    for cue in _without_repeats(cues):
        words += _timed(" ".join(cue.lines), cue.start, cue.end)
    return Speech(words, max((cue.end for cue in cues), default=0), unread)


def _read_json3(file: File) -> Speech:
    """Any field of an event or a segment may be missing."""
    words: list[SpokenWord] = []
    start = 0.0
    end = 0.0
    try:
        for event in json3_events(file.json):
            if event.get("tStartMs") is not None:
                start = event["tStartMs"] / 1000
            elif words:
                start = max(start, words[-1].time)  # it keeps its place, after what was said before
            finish = start + (event.get("dDurationMs") or 0) / 1000
            end = max(end, finish)
            offset = 0
            for segment in event.get("segs") or ():
                offset = segment.get("tOffsetMs") or offset
                words += _spread(_spoken(segment.get("utf8") or ""), start + offset / 1000, finish)
    except (TypeError, AttributeError):
        raise InputError(f"{file}: not YouTube's json3, with events and their segs. Download it again.") from None
    finally:
        file.forget()
    return Speech(words, end)


def _spoken(text: str) -> list[str]:
    """The words of a line. A tag may stand inside a word, but a sound such as [Music] stands between two."""
    gap = " " if "[" in text else ""
    return html.unescape(_NOT_SPEECH.sub(gap, text)).replace(">>", " ").split()


def _spread(words: list[str], start: float, end: float) -> list[SpokenWord]:
    step = min(max(end - start, 0) / max(len(words), 1), _SECONDS_A_WORD)
    return [SpokenWord(word, start + step * place) for place, word in enumerate(words)]


def _without_repeats(cues: list[Cue]) -> list[Cue]:
    """The cues, less the lines that rolling captions show again."""
    cues = [cue._replace(lines=list(filter(_spoken, cue.lines))) for cue in cues]
    counted = list(zip(cues, _repeated_lines(cues), strict=True))
    # Unless some cue adds to the lines that it repeats, the captions do not roll, and the speaker said it twice.
    if not any(0 < repeated < len(cue.lines) for cue, repeated in counted):
        return cues
    return [cue._replace(lines=cue.lines[repeated:]) for cue, repeated in counted]


def _repeated_lines(cues: list[Cue]) -> list[int]:
    """For each cue, how many of its first lines closed the cue just before it."""
    counts = []
    shown: list[list[str]] = []
    shown_until = 0.0
    for cue in cues:
        lines = list(map(_spoken, cue.lines))
        overlap = min(len(lines), len(shown)) if cue.start - shown_until < _ROLLING_GAP else 0
        while overlap and lines[:overlap] != shown[-overlap:]:
            overlap -= 1
        counts.append(overlap)
        shown = lines or shown
        shown_until = cue.end
    return counts


def _timed(text: str, start: float, end: float) -> list[SpokenWord]:
    """Use the times that automatic captions put between their words."""
    words = []
    position = 0
    for mark in _WORD_TIME.finditer(text):
        hours, minutes, seconds = mark.groups(default="0")
        time = 3600 * int(hours) + 60 * int(minutes) + float(seconds)
        words += _spread(_spoken(text[position : mark.start()]), start, time)
        start = time
        position = mark.end()
    return words + _spread(_spoken(text[position:]), start, end)
