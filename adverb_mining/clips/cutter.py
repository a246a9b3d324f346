"""What cutting a clip from a site and from a video on disk have in common."""

from pathlib import Path

from adverb_mining.clips.clip_names import clip_file_name
from adverb_mining.clips.ffmpeg import FfmpegInput, cut
from adverb_mining.clips.ledger import CLIPS, Entry
from adverb_mining.clips.pacing import Pacer
from adverb_mining.clips.states import BAD_SPAN, Failure
from adverb_mining.clips.verifying import decoded_length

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

    def _cut(self, inputs: list[FfmpegInput], clip: Entry, partial: Path) -> float | None:
        """Write a clip's span to `partial`, and return the length of the video if it states one."""
        return cut(inputs, clip.start or 0.0, clip.end, partial, self._resolution, self._pacer.stopping)
