"""Decide whether a file is the clip that was asked for, by decoding all of it."""

from pathlib import Path
from typing import NamedTuple

import av

from adverb_mining.clips.ledger import Entry
from adverb_mining.clips.states import BAD_SPAN, DONE, FAILED, SHORTENED, Failure

_LEAST_TOLERANCE = 0.15
_SOUND_AFTER_PICTURE = 1.0
"""A video's stated length is that of its longest stream."""
_SHORTEST_REMAINDER = 1.0


class Length(NamedTuple):
    seconds: float
    tolerance: float

    def matches(self, seconds: float) -> bool:
        return abs(self.seconds - seconds) <= self.tolerance


def decoded_length(path: Path) -> Length:
    try:
        with path.open("rb") as file, av.open(file, format="mp4") as container:
            picture = container.streams.video[0]
            picture.codec_context.options = {"skip_loop_filter": "all"}  # only smooths pixels, which no one sees here
            frames = container.decode(picture, *container.streams.audio[:1])
            times = [frame.time for frame in frames if isinstance(frame, av.VideoFrame)]
            step = 1 / float(picture.average_rate or 25)
            return Length(times[-1] - times[0] + step, max(2 * step, _LEAST_TOLERANCE))
    except (av.FFmpegError, IndexError, OSError):
        raise Failure(FAILED, "the clip does not decode") from None


def check_starts_inside(start: float, video_seconds: float | None, margin: float) -> None:
    if video_seconds and start + margin >= video_seconds:
        raise Failure(BAD_SPAN, f"starts at {start:g} s, and the video ends at {video_seconds:g} s")


def judge(clip: Entry, path: Path, video_seconds: float | None) -> Entry:
    """Give a fresh cut its state. A short one is right only where the video really ends there."""
    start = clip.start or 0.0
    overruns = video_seconds and clip.end and clip.end - video_seconds > _LEAST_TOLERANCE
    check_starts_inside(start, video_seconds, margin=_SHORTEST_REMAINDER if overruns else 0)
    length, end = decoded_length(path), clip.end or video_seconds
    if end is None or length.matches(end - start):
        return clip._replace(state=DONE)
    reached = start + length.seconds
    if reached < end and video_seconds and abs(video_seconds - reached) <= _SOUND_AFTER_PICTURE:
        return clip._replace(state=SHORTENED if clip.end else DONE, detail=f"the video ends at {reached:.2f} s")
    raise Failure(FAILED, f"the clip lasts {length.seconds:.2f} s, not {end - start:.2f} s")
