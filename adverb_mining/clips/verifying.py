"""Decide whether a file is the clip that was asked for, by decoding all of it. All times are in seconds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import av

from adverb_mining.clips.ledger import Entry
from adverb_mining.clips.states import BAD_SPAN, DONE, FAILED, SHORTENED, Failure

_TOLERANCE_IN_FRAMES = 2
_LEAST_TOLERANCE = 0.15
_ASSUMED_FRAME_RATE = 25
_SOUND_AFTER_PICTURE = 1.0
"""How much sooner than its stated length a video's picture may end. That length is its longest stream's."""
_SHORTEST_REMAINDER = 1.0
"""How much must be left of a span that runs past the end of its video."""


class DecodedLength(NamedTuple):
    """How long a file's picture lasts, and how far from the span's length that may be."""

    seconds: float
    tolerance: float

    def matches(self, seconds: float) -> bool:
        """Whether the file lasts this many seconds, within the tolerance."""
        return abs(self.seconds - seconds) <= self.tolerance


def decoded_length(path: Path) -> DecodedLength:
    """Decode the picture and the sound of the file at `path`. Return its length, or raise a Failure."""
    try:
        with path.open("rb") as file, av.open(file, format="mp4") as container:
            picture = container.streams.video[0]
            picture.codec_context.options = {"skip_loop_filter": "all"}  # only smooths pixels, which no one sees here
            frames = container.decode(picture, *container.streams.audio[:1])
            times = [frame.time for frame in frames if isinstance(frame, av.VideoFrame)]
            frame_seconds = 1 / float(picture.average_rate or _ASSUMED_FRAME_RATE)
            seconds = times[-1] - times[0] + frame_seconds
    except (av.FFmpegError, IndexError, OSError):
        raise Failure(FAILED, "the clip does not decode") from None
    return DecodedLength(seconds, max(_TOLERANCE_IN_FRAMES * frame_seconds, _LEAST_TOLERANCE))


def picture_outlasted(path: Path, expected_seconds: float | None) -> float | None:
    """Return how long a fresh cut's picture lasts by its header, or None unless its sound goes on without it.

    Args:
        path: The file that ffmpeg wrote.
        expected_seconds: How long the cut should be. If the sound falls short of that too, the video is damaged.
    """
    try:
        with path.open("rb") as file, av.open(file, format="mp4") as container:
            picture = _stated_end(container.streams.video)
            sound = _stated_end(container.streams.audio)
    except (av.FFmpegError, OSError):
        return None
    is_sound_whole = sound >= (expected_seconds or 0.0) - _SOUND_AFTER_PICTURE
    return picture if is_sound_whole and sound - picture > _LEAST_TOLERANCE else None


def _stated_end(streams: Sequence[Any]) -> float:
    if not streams or not streams[0].duration:
        return 0.0
    stream = streams[0]
    return float(((stream.start_time or 0) + stream.duration) * stream.time_base)


def check_starts_inside(start: float, video_seconds: float | None, margin: float) -> None:
    """Raise a Failure unless `start` is more than `margin` before the end of a video that lasts `video_seconds`."""
    if video_seconds and start + margin >= video_seconds:
        raise Failure(BAD_SPAN, f"starts at {start:g} s, and the video ends at {video_seconds:g} s")


def verify_cut(clip: Entry, path: Path, video_seconds: float | None) -> Entry:
    """Return the entry of a fresh cut as done or shortened, or raise a Failure.

    Args:
        clip: What was asked for.
        path: The file that ffmpeg wrote.
        video_seconds: Where the whole video ends, if that is known.
    """
    start = clip.start or 0.0
    margin = _SHORTEST_REMAINDER if _overruns(clip, video_seconds) else 0.0
    check_starts_inside(start, video_seconds, margin)
    length = decoded_length(path)
    end = clip.end or video_seconds
    if end is None or length.matches(end - start):
        return clip._replace(state=DONE)
    # A short cut is right only where the video really ends there.
    reached = start + length.seconds
    if reached < end and video_seconds and abs(video_seconds - reached) <= _SOUND_AFTER_PICTURE:
        state = SHORTENED if clip.end else DONE
        return clip._replace(state=state, detail=f"the video ends at {reached:.2f} s")
    raise Failure(FAILED, f"the clip lasts {length.seconds:.2f} s, not {end - start:.2f} s")


def _overruns(clip: Entry, video_seconds: float | None) -> bool:
    if not clip.end or not video_seconds:
        return False
    return clip.end - video_seconds > _LEAST_TOLERANCE
