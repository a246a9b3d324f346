"""Read a GIF as a video. It has no frame rate and no keyframes, only a delay for each frame."""

import io
import math
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

from adverb_mining.clips.ffmpeg import FfmpegInput, file_input
from adverb_mining.clips.states import FAILED, Failure

TICKS_A_SECOND = 100
_SHORTEST_DELAY = 2
_DEFAULT_DELAY = 10
_LONGEST_STEP = 10
"""Frames that stay longer are repeated, so that a span can start and end within one."""
_BROWSER_TIMES = (
    f"setpts='if(N,PREV_OUTPTS+if(lt(PTS-PREV_INPTS,{_SHORTEST_DELAY}),{_DEFAULT_DELAY},PTS-PREV_INPTS),0)'"
)
"""Later versions of FFmpeg show a frame for one tick if it asks for that, and so play it ten times too fast."""
_SIGNATURES = (b"GIF87a", b"GIF89a")
_EXTENSION = b"!"
_IMAGE = b","
_GRAPHIC_CONTROL = b"\xf9"


def frame_delays(file: BinaryIO) -> list[int] | None:
    """Return for how many ticks a browser shows each frame of a `file`, or None if it is no GIF.

    FFmpeg's versions disagree on the shortest delays, and none notices that a GIF is cut off.

    Raises:
        EOFError: The file ends within a frame.
    """
    if file.read(len(_SIGNATURES[0])) not in _SIGNATURES:
        return None
    _skip_colours(file, flags=_read(file, 7)[4])
    delays = []
    delay = 0
    while True:
        kind = file.read(1)
        if kind == _EXTENSION:
            label = _read(file, 1)
            block = _first_block(file)
            if label == _GRAPHIC_CONTROL:
                delay = int.from_bytes(block[1:3], "little")
        elif kind == _IMAGE:
            _skip_colours(file, flags=_read(file, 9)[8])
            _read(file, 1)  # the size of its codes
            _first_block(file)
            delays.append(delay if delay >= _SHORTEST_DELAY else _DEFAULT_DELAY)
            delay = 0
        else:  # the trailer, which some writers leave out
            return delays


def _read(file: BinaryIO, count: int) -> bytes:
    content = file.read(count)
    if len(content) < count:
        raise EOFError
    return content


def _skip_colours(file: BinaryIO, flags: int) -> None:
    if flags & 0x80:
        file.seek(3 * 2 ** ((flags & 0x07) + 1), io.SEEK_CUR)


def _first_block(file: BinaryIO) -> bytes:
    """Read a series of blocks, each after its size, up to the empty one that ends it."""
    first = _read(file, _read(file, 1)[0])
    block = first
    while block:
        block = _read(file, _read(file, 1)[0])
    return first


def video_input(path: Path) -> FfmpegInput:
    """Return the input for the file at `path`. A GIF gets a constant rate that shows each frame for its own time."""
    try:
        with path.open("rb") as file:
            delays = frame_delays(file)
    except EOFError:
        raise Failure(FAILED, f"{path.name} is cut short") from None
    if not delays:
        return file_input(path)
    ticks = math.gcd(*delays)
    step = max(Fraction(ticks, math.ceil(ticks / _LONGEST_STEP)), Fraction(_SHORTEST_DELAY))
    seconds = sum(delays) / TICKS_A_SECOND
    # The last frame is held, and cut off at its own end.
    timing = f"tpad=stop=-1:stop_mode=clone,{_BROWSER_TIMES},fps={TICKS_A_SECOND / step},trim=end={seconds},"
    # A frame is drawn over those before it, so decoding starts at the first.
    return file_input(path)._replace(lead=math.inf, timing=timing, seconds=seconds)
