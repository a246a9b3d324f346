"""Read a GIF as a video. It has no frame rate and no keyframes, only a delay for each frame."""

import math
from fractions import Fraction
from pathlib import Path

import av

from adverb_mining.clips.ffmpeg import FfmpegInput, file_input
from adverb_mining.clips.states import FAILED, Failure

_TICKS_A_SECOND = 100
_SHORTEST_DELAY = 2
_DEFAULT_DELAY = 10
_LONGEST_STEP = 10
"""Frames that stay longer are repeated, so that a span can start and end within one."""


def shown_ticks(delay: int | None) -> int:
    """Return for how many hundredths of a second a browser shows a frame of this `delay`."""
    return delay if delay and delay >= _SHORTEST_DELAY else _DEFAULT_DELAY


def gif_input(path: Path) -> FfmpegInput:
    """Return the input for the GIF at `path`, at a constant rate that shows each frame for its own time."""
    try:
        with path.open("rb") as file, av.open(file, format="gif") as container:
            delays = {shown_ticks(packet.duration) for packet in container.demux() if packet.size}
    except (av.FFmpegError, OSError):
        raise Failure(FAILED, f"{path.name} is not a whole GIF") from None
    ticks = math.gcd(*delays) or _DEFAULT_DELAY
    step = max(Fraction(ticks, math.ceil(ticks / _LONGEST_STEP)), Fraction(_SHORTEST_DELAY))
    # A frame is drawn over those before it, so decoding starts at the first.
    return file_input(path)._replace(lead=math.inf, rate=Fraction(_TICKS_A_SECOND) / step)
