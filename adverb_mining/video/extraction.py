"""Turn a few clips into vectors, in whichever process is given the work.

Libraries are imported where they are used, so that the process that only hands out clips loads none, and the motion
stream loads no torch.
"""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.video.broken_clip import BrokenClip
from adverb_mining.video.encoder_files import EncoderFiles
from adverb_mining.video.store_files import Vectors

if TYPE_CHECKING:
    from adverb_mining.video.decoding import DisplayGeometry, Frame

METHOD = 1
"""Goes up with any change to the vectors, so that old and new ones never share a store."""


@dataclass(frozen=True)
class ExtractionJob:
    """All that decides a clip's vectors besides the clip itself. The device changes only their last digits."""

    streams: tuple[str, ...]
    views: tuple[str, ...]
    encoder: EncoderFiles | None
    seed: int
    device: str | None = None
    method: int = METHOD

    def settings(self) -> dict[str, Any]:
        """Return what must be the same for clips to share a store."""
        return {
            "command": "features",
            "method": self.method,
            "streams": list(self.streams),
            "views": list(self.views),
            "encoder": self.encoder.sha256 if self.encoder else None,
            "seed": self.seed,
        }

    def record(self) -> dict[str, Any]:
        """Return what a store's manifest says of how its vectors were made."""
        encoder = asdict(self.encoder) if self.encoder else None
        return {"settings": self.settings(), "encoder": encoder}


@dataclass(frozen=True)
class ExtractedClip:
    """One clip's vectors in each view, and the width of each stream in them."""

    streams: dict[str, int]
    vectors: Vectors


class FeatureStream(Protocol):
    """Something that is given a clip's frames in turn, and then gives a vector for each second."""

    def add(self, frame: "Frame") -> None:
        """Take the clip's next frame."""

    def finish(self, end: float, seconds: int) -> dict[str, NDArray[np.float32]]:
        """Return the vectors of each view, given the clip's end and its number of seconds."""


def require_libraries(streams: tuple[str, ...]) -> None:
    """Raise an error if a library that these streams need is not installed."""
    require_extra("video", "av", "cv2")
    if "appearance" in streams:
        require_extra("video", "torch", "transformers")


def extract_many(job: ExtractionJob, clips: list[tuple[str, Path | bytes]]) -> list[ExtractedClip | str]:
    """Return each clip's vectors, or what is wrong with it.

    Args:
        job: What to extract.
        clips: Each clip's id, with its file or its bytes.
    """
    import cv2

    if job.method != METHOD:
        raise InputError("A worker has another version of adverb-mining. Install the same on all.")
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # on pictures this small, threads cost more than they save
    results: list[ExtractedClip | str] = []
    try:
        for clip_id, video in clips:
            try:
                results.append(extract(job, clip_id, video))
            except BrokenClip as error:
                results.append(str(error))
    finally:
        cv2.setNumThreads(threads)
    return results


def extract(job: ExtractionJob, clip_id: str, video: Path | bytes) -> ExtractedClip:
    """Return one clip's vectors. It is decoded once, for all streams and views.

    Args:
        job: What to extract.
        clip_id: The clip's id, which decides its weak and strong views.
        video: The clip's file or its bytes.
    """
    from adverb_mining.video.decoding import read_frames

    streams: dict[str, FeatureStream] = {}
    for frame in read_frames(video):
        if not streams:
            streams = {name: _start_stream(name, job, clip_id, frame.geometry) for name in job.streams}
        for stream in streams.values():
            stream.add(frame)

    # A last part of half a second or less has no vector of its own.
    seconds = math.ceil(max(frame.end - 0.5, 1))
    widths = {}
    parts = []
    for name, stream in streams.items():
        part = stream.finish(frame.end, seconds)
        widths[name] = part["plain"].shape[1]
        parts.append(part)

    vectors = {}
    for view in job.views:
        vectors[view] = np.hstack([part[view] for part in parts])
        if not np.isfinite(vectors[view]).all():
            raise BrokenClip("gives values that are not finite")
    return ExtractedClip(widths, vectors)


def _start_stream(name: str, job: ExtractionJob, clip_id: str, geometry: "DisplayGeometry") -> FeatureStream:
    from adverb_mining.video.motion import MotionStream
    from adverb_mining.video.views import draw_augmentations

    augmentations = draw_augmentations(job.views, clip_id, job.seed)
    fast = "fast" in job.views
    if name == "motion" or job.encoder is None:
        return MotionStream(geometry, augmentations, fast)

    from adverb_mining.video.appearance import AppearanceStream
    from adverb_mining.video.encoder import load_encoder

    return AppearanceStream(geometry, augmentations, fast, load_encoder(job.encoder, job.device))
