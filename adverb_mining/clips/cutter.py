"""What cutting a clip from a site and from a video on disk have in common."""

from pathlib import Path
from threading import Event

from adverb_mining.clips.ffmpeg import FfmpegInput, cut, has_frame_after
from adverb_mining.clips.ledger import CLIPS, Entry
from adverb_mining.clips.pacing import Pacer
from adverb_mining.clips.states import BAD_SPAN, Failure
from adverb_mining.clips.verifying import decoded_length, picture_outlasted
from adverb_mining.io.file_stems import clip_file_name

_LATEST_TIME = 1_000_000


class Cutter:
    """The part of a `Fetcher` that is the same wherever the video comes from."""

    kind = CLIPS

    def __init__(self, resolution: int, pacer: Pacer) -> None:
        self._resolution = resolution
        self._pacer = pacer

    def names(self, wanted: Entry, *, marked: bool) -> list[str]:
        """Return the one name that the wanted clip's file has, with or without a mark."""
        return [clip_file_name(wanted.id, marked=marked)]

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted clip whose span is empty, reversed or out of range."""
        start = wanted.start or 0.0
        end = _LATEST_TIME if wanted.end is None else wanted.end
        if not 0 <= start < end <= _LATEST_TIME:
            raise Failure(BAD_SPAN, f"from {wanted.start} to {wanted.end}")

    def fits(self, wanted: Entry, path: Path) -> bool:
        """Whether the file at `path` is as long as the wanted clip's span."""
        length = decoded_length(path)
        if wanted.end is None:
            return True
        return length.matches(wanted.end - (wanted.start or 0.0))

    def renewed(self, done: Entry) -> Entry | None:
        """Return the entry that is `done` as it is, since a site does not say when a video has changed."""
        return done

    def _cut(
        self,
        inputs: list[FfmpegInput],
        clip: Entry,
        partial: Path,
        video_seconds: float | None = None,
        stopping: Event | None = None,
    ) -> float | None:
        """Write a clip's span to `partial`, and return the second at which the video ends, if that is known.

        A file states the length of its longest stream. Where the span shows that the picture ends sooner, so does the
        video. `video_seconds` stands in for the stated length of an input that is only a part of the video, and
        `stopping` for the event that ends the run.
        """
        stopping = stopping or self._pacer.stopping
        start = clip.start or 0.0
        stated = cut(inputs, start, clip.end, partial, self._resolution, stopping)
        video_seconds = video_seconds or stated
        ends = [end for end in (clip.end, video_seconds) if end]
        picture_seconds = picture_outlasted(partial, min(ends) - start if ends else None)
        if picture_seconds is None:
            return video_seconds
        picture_end = start + picture_seconds
        if has_frame_after(inputs[0], picture_end, stopping):  # a frame is held, or some were lost
            return video_seconds
        if not picture_seconds:
            raise Failure(BAD_SPAN, f"starts at {start:g} s, where only the sound goes on")
        cut(inputs, start, picture_end, partial, self._resolution, stopping)
        return picture_end
