"""Read a clip's frames as a player shows them: upright, with square pixels, and each at its own time."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.video.reformatter import Interpolation, VideoReformatter
from numpy.typing import NDArray

from adverb_mining.clips.gifs import TICKS_A_SECOND, frame_delays
from adverb_mining.video.broken_clip import BrokenClip

_LONGEST_HOURS = 2
# FFmpeg goes by content, so a playlist named .mp4 would otherwise make it open other files and addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,gif"}
_TRUE_COLOUR = Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_MAX_ASPECT_RATIO = 20
_RATE_IF_UNKNOWN = 25
_MAY_BE_MISSING_SECONDS = 0.5


class DisplayGeometry:
    """How a clip's stored pictures are turned, mirrored and stretched for display.

    Args:
        first_frame: The clip's first frame, as PyAV decodes it.
        pixel_aspect: A stored pixel's width over its height.

    Attributes:
        width: The width on a screen, in square pixels.
        height: The height on a screen.
    """

    def __init__(self, first_frame: Any, pixel_aspect: float) -> None:
        (a, b), (c, d) = _display_matrix(first_frame)
        self._on_its_side = abs(b) > abs(a)
        stored_width = first_frame.width * pixel_aspect
        if self._on_its_side:
            self.width = first_frame.height
            self.height = stored_width
            self._mirror = (_direction(b), _direction(c))
        else:
            self.width = stored_width
            self.height = first_frame.height
            self._mirror = (_direction(d), _direction(a))
        if max(self.width, self.height) > _MAX_ASPECT_RATIO * min(self.width, self.height):
            raise BrokenClip(f"is over {_MAX_ASPECT_RATIO} times as wide as it is high, or the reverse")
        self._scalers: dict[str, Any] = {}

    def render(self, decoded: Any, width: int, height: int, colours: str, scaling: str) -> NDArray[np.uint8]:
        """Return a decoded frame upright. The other arguments are those of `Frame.picture`."""
        if colours not in self._scalers:
            self._scalers[colours] = VideoReformatter()
        stored_size = (height, width) if self._on_its_side else (width, height)
        method = Interpolation[scaling]
        if colours == "rgb24":
            method |= _TRUE_COLOUR
        scaled = self._scalers[colours].reformat(decoded, *stored_size, colours, interpolation=method, threads=1)
        picture = scaled.to_ndarray()
        if self._on_its_side:
            picture = picture.swapaxes(0, 1)
        return np.ascontiguousarray(picture[self._mirror])


def _display_matrix(decoded: Any) -> list[list[int]]:
    """Return the 2 by 2 corner of FFmpeg's display matrix, which turns and mirrors."""
    side_data = decoded.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return [[1, 0], [0, 1]]
    entries = np.frombuffer(bytes(side_data), np.int32).tolist()
    return [entries[0:2], entries[3:5]]


def _direction(matrix_entry: int) -> slice:
    """Return the slice that reverses an axis if its entry of the display matrix is negative."""
    return np.s_[::-1] if matrix_entry < 0 else np.s_[:]


@dataclass(frozen=True)
class Frame:
    """One frame, which is on screen from `start` to `end`, in seconds from the clip's first frame."""

    start: float
    end: float
    geometry: DisplayGeometry
    _decoded: Any

    def picture(self, width: int, height: int, colours: str, scaling: str = "AREA") -> NDArray[np.uint8]:
        """Return the frame's pixels, upright.

        Args:
            width: The width to scale to.
            height: The height to scale to.
            colours: "gray" or "rgb24".
            scaling: One of FFmpeg's methods.
        """
        return self.geometry.render(self._decoded, width, height, colours, scaling)


def read_frames(video: Path | bytes) -> Iterator[Frame]:
    """Yield the frames of a video, given as a file or as its bytes. There is at least one.

    Raises:
        BrokenClip: The video cannot be used. This can also happen part of the way through.
    """
    try:
        with _opened(video) as file:
            delays = frame_delays(file)
            file.seek(0)
            with av.open(file, "r", container_options=_CONTAINERS) as container:
                stream = _video_stream(container)
                yield from _gif_frames(container, stream, delays) if delays else _frames(container, stream)
    except (av.FFmpegError, OSError) as error:
        raise BrokenClip(f"cannot be decoded ({error.strerror})") from None
    except EOFError:
        raise BrokenClip("is cut short") from None


def _opened(video: Path | bytes) -> BinaryIO:
    return io.BytesIO(video) if isinstance(video, bytes) else video.open("rb")


def _video_stream(container: Any) -> Any:
    stream = container.streams.best("video")
    if stream is None or stream.disposition & av.stream.Disposition.attached_pic:
        raise BrokenClip("has no video stream")
    if stream.codec_context is None:
        raise BrokenClip("has a video codec that FFmpeg does not know")
    stream.codec_context.thread_count = 1  # clips are spread over the cores instead
    return stream


def _gif_frames(container: Any, stream: Any, delays: list[int]) -> Iterator[Frame]:
    _check_length(sum(delays) / TICKS_A_SECOND)
    decoded = container.decode(stream)
    geometry = None
    ticks = 0
    for delay in delays:
        picture = next(decoded, None)
        if picture is None:
            raise BrokenClip("has frames that do not decode")
        geometry = geometry or DisplayGeometry(picture, float(stream.sample_aspect_ratio or 1))
        yield Frame(ticks / TICKS_A_SECOND, (ticks + delay) / TICKS_A_SECOND, geometry, picture)
        ticks += delay


def _frames(container: Any, stream: Any) -> Iterator[Frame]:
    stated_seconds = _stated_seconds(container, stream)
    _check_length(stated_seconds)
    usual_duration = 1 / float(stream.guessed_rate or _RATE_IF_UNKNOWN)
    decoded = container.decode(stream)
    current = next(decoded, None)
    if current is None:
        raise BrokenClip("has no frames")
    geometry = DisplayGeometry(current, float(stream.sample_aspect_ratio or 1))
    origin = current.time or 0.0

    start = 0.0
    for following in decoded:
        end = (following.time or 0.0) - origin
        # Where timestamps are missing or run backwards, as in joined recordings, frames follow at the usual rate.
        if end <= start:
            end = start + usual_duration
        _check_length(end)
        yield Frame(start, end, geometry, current)
        current = following
        start = end

    last_duration = float(current.duration * stream.time_base) if current.duration else usual_duration
    end = start + last_duration
    _check_length(end)
    # A clip that ends early but has all its packets only holds its last frame for long.
    if end + _MAY_BE_MISSING_SECONDS < stated_seconds and not _is_whole(container, stream, stated_seconds):
        raise BrokenClip(f"is cut short: {end:.1f} of its {stated_seconds:.1f} seconds decode")
    yield Frame(start, end, geometry, current)


def _is_whole(container: Any, stream: Any, stated_seconds: float) -> bool:
    container.seek(0)
    if stream.frames > 0:
        return _has_every_packet(container, stream)
    # In WMV, every stream states the length of the longest.
    return _sound_seconds(container) + _MAY_BE_MISSING_SECONDS >= stated_seconds


def _sound_seconds(container: Any) -> float:
    if not container.streams.audio:
        return 0.0
    packets = container.demux(container.streams.audio)
    times = [float(packet.pts * packet.time_base) for packet in packets if packet.pts is not None]
    return max(times) - min(times) if times else 0.0


def _has_every_packet(container: Any, stream: Any) -> bool:
    """Whether there is a whole packet for each frame that the header counts."""
    whole_packets = 0
    for packet in container.demux(stream):
        if packet.size and not packet.is_corrupt:
            whole_packets += 1
    return whole_packets >= stream.frames


def _stated_seconds(container: Any, stream: Any) -> float:
    """Return the video's length by its header, or 0. The container's own length may be that of longer sound."""
    if stream.duration:
        return float(stream.duration * stream.time_base)
    try:  # Matroska has the time of the end, in a tag
        hours, minutes, seconds = stream.metadata["DURATION"].split(":")
        tagged_end = float(hours) * 3600 + float(minutes) * 60 + float(seconds)
    except (KeyError, ValueError):
        return 0.0
    # Older tools copy a source's tag into a cut of it.
    container_end = (container.duration or 0) / av.time_base
    start_ticks = stream.start_time or 0
    start = float(start_ticks * stream.time_base)
    return min(tagged_end, container_end) - start


def _check_length(seconds: float) -> None:
    if seconds > _LONGEST_HOURS * 3600:
        raise BrokenClip(f"is longer than the limit of {_LONGEST_HOURS} hours")
