"""Find where sentences end in the bytes of many captions.

The bytes are cut at every mark that might end a sentence. Patterns then judge the pieces on either side of each cut.
"""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Offsets = NDArray[np.int64]
Mask = NDArray[np.bool_]

LONGEST_SENTENCE = 400
"""In bytes, about 75 words. A longer one is taken for a run-on, and is cut where a clause seems to start."""

# Each stand-in is as long as its character in UTF-8, so that an offset holds for both.
_STAND_INS = {
    "\u2026": b"...",
    "\u3002": b"  .",
    "\u201c": b'"""',
    "\u201d": b'"""',
    "\u00a0": b"  ",
    "\u2028": b"\n  ",
    "\u2029": b"\n\n ",
    "\u2022": b"\n- ",
    "\u25aa": b"\n- ",
    "\u25cf": b"\n- ",
    "\u25e6": b"\n- ",
}
_STOPS = b".!?)"
_CLOSERS = b"\"']*;"

_TITLE = r"mr|mrs|ms|dr|prof|st|mt|sgt|lt|capt|vs|approx|incl|cf|e\.g|i\.e|www"
_SHORTENED = "etc|jr|sr|inc|ltd|co|fig|degs?|secs?|mins?|hrs?|ft|yds?|cm|mm|km|mph|oz|lbs?|kg|ml|tsps?|tbsps?|tbs|pkg"
_PERSON = "man|woman|person|human|boy|girl|lady|guy|child|kid|baby|men|women|people|boys|girls|kids|children|group"
_SUBJECT = rf"(?:he|she|they|someone|there (?:is|are)|(?:an?|the|another|two|three|some) (?:[a-z]+ )?(?:{_PERSON}))\b"
_OPENER = (
    "(?:An?|The|He|She|It|They|We|You|His|Her|Their|This|These|There|Then|Next|Now|Finally|After|Afterwards?"
    r"|Meanwhile|Suddenly|As|While|When|In|On|At|One|Two|Some|Someone|Another|Several|People|[A-Z][a-z]{3,}ly)\b"
)
_LINKING_WORD = (
    "an?|the|his|her|their|its|and|or|but|of|to|with|by|for|from|at|in|on|into|onto|as|while|when|where|that|is|are"
    "|not|towards?|behind|near|past|before|after|until|if"
)

_STOP = r"[.!?][\"')\]*;]*$|^\s*\(?\d\d?\)$"
_NO_END = [
    # What stands before and after a stop that ends no sentence.
    (rf"(?i)\b(?:{_TITLE})\.$", ""),
    (rf"(?i)\b(?:{_SHORTENED})\.$", r"^ *[^\sA-Z]"),
    (r"(?i)\bno\.$", r"^ ?\d"),
    (r"[\d\s]\.$", r"^\d"),
    (r"(?:\.\.|[!?][\"')\]]+)$", r"^ *[a-z]"),
    (r"'$", r"^s\b"),
    ("", r"^(?:com|org|net|edu|gov|mp4|jpg|png|gif)\b|^\s*,"),
]
_INITIAL = r"(?i)(?:^|[\s.(])[a-z]\.$"
_AFTER_LAST_INITIAL = rf"^ *(?:{_OPENER} |{_SUBJECT})"
_UNFINISHED_LINE = rf"(?:,|\b(?:{_LINKING_WORD}))\s*$"
_NEW_LINE = rf"^\s*(?:[\"(\[]*[A-Z][^A-Z]|{_SUBJECT})"
_NEW_BLOCK = r"^\s*(?:[-*+#>\x{2013}\x{2014}]+\s|\(?\d\d?[.):](?:\s|$)|\[?\d\d?:\d\d)|^\s*$"

_SURE_CLAUSE_START = re.compile(rf" (?:(?<=; )|(?={_OPENER} [a-z]))".encode())
# A subject is followed by its verb, and so "pushes a man forwards" is not cut.
_SUBJECT_START = re.compile(
    rf"\s(?=(?:s?he|they) [a-z]|{_SUBJECT} (?!\w+wards|his|across)(?:are|were|\w+s)\b)".encode()
)
_GOVERNS_NOUN = re.compile(rf"\b(?:{_LINKING_WORD}|then|down|up|inside|outside)$".encode())
_MARK = re.compile(rb"[^a-zA-Z0-9\x80-\xbf]")
"""The first byte of a character that may be a word by itself."""
_WEAK_BREAKS = (b"\n", b" and then ", b" then ", b", and ", b" while ", b", ", b" and ", b" a ", b" the ", b" ")


def strings_between(text: bytes, offsets: Offsets) -> pa.Array:
    """Return the pieces of `text` between each of the `offsets` and the next, without copying them."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def sentence_offsets(text: bytes, caption_offsets: Offsets) -> Offsets:
    """Return the `caption_offsets` of a `text` in UTF-8, with the offset of each further sentence among them."""
    if not text.isascii():
        for character, stand_in in _STAND_INS.items():
            text = text.replace(character.encode(), stand_in)
    is_edge = np.zeros(len(text) + 1, bool)
    is_edge[caption_offsets] = True
    offsets = np.flatnonzero(is_edge | _possible_ends(text, is_edge))
    pieces = strings_between(text, offsets)
    inner = np.flatnonzero(~is_edge[offsets])
    is_edge[offsets[inner]] = _is_end(pieces.take(inner - 1), pieces.take(inner))

    for find_breaks in (_sure_breaks, _subject_breaks, _weak_breaks):
        offsets = np.flatnonzero(is_edge)
        for run_on in np.flatnonzero(np.diff(offsets) > LONGEST_SENTENCE):
            start, end = offsets[run_on : run_on + 2].tolist()
            is_edge[list(find_breaks(text, start, end))] = True
    return np.flatnonzero(is_edge)


def _possible_ends(text: bytes, is_edge: Mask) -> Mask:
    """Mark each offset that follows a stop and its closing marks, and each line break."""
    characters = np.frombuffer(text + b" ", np.uint8)
    possible = characters == ord("\n")
    ends = np.flatnonzero(_is_any_of(characters, _STOPS)) + 1
    ends = ends[is_edge[ends] | ~_is_any_of(characters[ends], _STOPS)]
    while len(ends):
        goes_on = _is_any_of(characters[ends], _CLOSERS) & ~is_edge[ends]
        possible[ends[~goes_on]] = True
        ends = ends[goes_on] + 1
    return possible


def _is_any_of(characters: NDArray[np.uint8], choices: bytes) -> Mask:
    found = np.zeros(len(characters), bool)
    for choice in choices:
        found |= characters == choice
    return found


def _is_end(before: pa.Array, after: pa.Array) -> Mask:
    """Whether a sentence ends between each piece `before` and the piece `after` it."""
    everywhere = np.ones(len(before), bool)
    at_stop = _matches(before, _STOP, everywhere)
    for ending, beginning in _NO_END:
        at_stop &= ~_matches(after, beginning, _matches(before, ending, at_stop))
    at_initial = _matches(before, _INITIAL, at_stop)
    at_stop &= ~at_initial | _matches(after, _AFTER_LAST_INITIAL, at_initial)

    at_break = _matches(after, r"^\n", ~at_stop)
    at_new_line = _matches(after, _NEW_LINE, at_break & ~_matches(before, _UNFINISHED_LINE, at_break))
    return at_stop | at_new_line | _matches(after, _NEW_BLOCK, at_break)


def _matches(pieces: pa.Array, pattern: str, among: Mask) -> Mask:
    """Whether each of the `pieces` is `among` those that are asked about, and matches the `pattern`."""
    matches = among.copy()
    if pattern and among.any():
        matches[among] = pc.match_substring_regex(pieces.filter(among), pattern).to_numpy(zero_copy_only=False)
    return matches


def _sure_breaks(text: bytes, start: int, end: int) -> Iterator[int]:
    """Yield the offset after each semicolon of a run-on, and before each capital that opens a sentence."""
    for match in _SURE_CLAUSE_START.finditer(text, start + 1, end):
        yield match.start()


def _subject_breaks(text: bytes, start: int, end: int) -> Iterator[int]:
    """Yield the offset before each new subject of a run-on."""
    for match in _SUBJECT_START.finditer(text, start + 1, end):
        space = match.start()
        if not _GOVERNS_NOUN.search(text, max(start, space - 10), space):
            yield space


def _weak_breaks(text: bytes, start: int, end: int) -> Iterator[int]:
    """Yield as few offsets as will make the pieces of a run-on short enough."""
    while end - start > LONGEST_SENTENCE:
        start = _weak_break(text, start, end)
        yield start


def _weak_break(text: bytes, start: int, end: int) -> int:
    limit = start + LONGEST_SENTENCE
    for sign in _WEAK_BREAKS:
        place = text.rfind(sign, start + LONGEST_SENTENCE // 4, limit)
        if place >= 0:
            return place + sign.count(b",")  # a comma stays with the words before it
    mark = _MARK.search(text, limit, end)
    return mark.start() if mark else end
