"""Keep each extracted clip until the store has it, so that a run that was killed resumes."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from adverb_mining.errors import OutputError
from adverb_mining.io.checkpoints import Checkpoints
from adverb_mining.io.output_folder import WORK
from adverb_mining.video.extraction import ExtractedClip, ExtractionJob


class FinishedClips:
    """The clips that are extracted but not yet in the store.

    Args:
        folder: The store's folder.
        job: What is being extracted.
        checksums: The checksum of each clip's file, by id.
    """

    def __init__(self, folder: Path, job: ExtractionJob, checksums: dict[str, str]) -> None:
        self._folder = folder
        self._checkpoints = Checkpoints(folder / WORK / "pieces")
        self._job = job
        self._checksums = checksums

    def __contains__(self, clip_id: str) -> bool:
        return self._checkpoints.load(self._key(clip_id)) is not None

    def save(self, clip_id: str, extracted: ExtractedClip) -> None:
        """Keep what was extracted from the clip with this id."""
        arrays: dict[str, Any] = {"widths": list(extracted.streams.values()), **extracted.vectors}
        content = io.BytesIO()
        np.savez(content, **arrays)
        self._checkpoints.save(self._key(clip_id), content.getvalue())

    def load(self, clip_id: str) -> ExtractedClip:
        """Return what was saved for the clip with this id."""
        content = self._checkpoints.load(self._key(clip_id))
        if content is None:
            raise OutputError(f"{self._folder}: the saved vectors of clip {clip_id} are gone. Run again to resume.")
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            streams = dict(zip(self._job.streams, arrays["widths"].tolist(), strict=True))
            vectors = {view: arrays[view] for view in self._job.views}
        return ExtractedClip(streams, vectors)

    def clear(self) -> None:
        """Delete them all, once the store has them."""
        self._checkpoints.clear()

    def _key(self, clip_id: str) -> list[Any]:
        return [self._job.settings(), clip_id, self._checksums[clip_id]]
