"""The work on a few clips, wherever it runs."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from adverb_mining.errors import InputError
from adverb_mining.video.broken import BrokenClip
from adverb_mining.video.checkpoint import Checkpoint
from adverb_mining.video.store import Vectors

METHOD = 1
"""Goes up with any change to the vectors, so that old and new ones never share a store."""


@dataclass(frozen=True)
class ExtractionJob:
    """All that decides a clip's vectors, besides the clip, and the device, which changes only their last digits."""

    streams: tuple[str, ...]
    views: tuple[str, ...]
    encoder: Checkpoint | None
    seed: int
    device: str | None = None
    method: int = METHOD

    def settings(self) -> dict[str, Any]:
        return {
            "command": "features",
            "method": self.method,
            "streams": list(self.streams),
            "views": list(self.views),
            "encoder": self.encoder and self.encoder.sha256,
            "seed": self.seed,
        }

    def record(self) -> dict[str, Any]:
        return {"settings": self.settings(), "encoder": self.encoder and asdict(self.encoder)}


@dataclass(frozen=True)
class Extracted:
    streams: dict[str, int]
    vectors: Vectors


def extract_many(job: ExtractionJob, clips: list[tuple[str, Path | bytes]]) -> list[Extracted | str]:
    """Return each clip's vectors, or what is wrong with it."""
    import cv2

    if job.method != METHOD:
        raise InputError("A worker has another version of adverb-mining. Install the same on all.")
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # on pictures this small, threads cost more than they save
    results: list[Extracted | str] = []
    try:
        for clip_id, video in clips:
            try:
                results.append(extract(job, clip_id, video))
            except BrokenClip as error:
                results.append(str(error))
    finally:
        cv2.setNumThreads(threads)
    return results


def extract(job: ExtractionJob, clip_id: str, video: Path | bytes) -> Extracted:
    """Decode the clip once, for all streams and views."""
    from adverb_mining.video.decoding import read_frames

    streams: dict[str, Any] = {}
    for frame in read_frames(video):
        streams = streams or {name: _start_stream(name, job, clip_id, frame.screen) for name in job.streams}
        for stream in streams.values():
            stream.add(frame)
    seconds = math.ceil(max(frame.end - 0.5, 1))
    parts = {name: stream.finish(frame.end, seconds) for name, stream in streams.items()}
    vectors = {view: np.hstack([part[view] for part in parts.values()]) for view in job.views}
    if not all(np.isfinite(rows).all() for rows in vectors.values()):
        raise BrokenClip("gives values that are not finite")
    return Extracted({name: part["plain"].shape[1] for name, part in parts.items()}, vectors)


def _start_stream(name: str, job: ExtractionJob, clip_id: str, screen: Any) -> Any:
    # Imported here, so that the process that only hands out clips loads no library, and motion loads no torch.
    from adverb_mining.video.motion import Motion
    from adverb_mining.video.views import draw_augmentations

    views = draw_augmentations(job.views, clip_id, job.seed), "fast" in job.views
    if name == "motion" or job.encoder is None:
        return Motion(screen, *views)
    from adverb_mining.video.appearance import Appearance
    from adverb_mining.video.encoder import load_encoder

    return Appearance(screen, *views, load_encoder(job.encoder, job.device))
