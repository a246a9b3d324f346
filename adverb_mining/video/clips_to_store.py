"""Bring a feature store up to date with a folder of videos."""

from collections.abc import Iterator
from pathlib import Path

from adverb_mining.clips.clip_names import clips_in
from adverb_mining.errors import InputError
from adverb_mining.io.executors import Workers
from adverb_mining.io.user_file import sha256
from adverb_mining.progress import Progress
from adverb_mining.video.append import appending
from adverb_mining.video.extraction import ExtractionJob
from adverb_mining.video.finished_clips import FinishedClips
from adverb_mining.video.run_report import StoredFeatures, require_a_sound_clip, with_progress
from adverb_mining.video.scheduling import extract_on_workers
from adverb_mining.video.store import open_store
from adverb_mining.video.store_files import Vectors


def videos_to_extract(folder: Path) -> dict[str, Path]:
    """Return the video files of a folder by clip id, or raise an error if it has none."""
    videos = clips_in(folder)
    if not videos:
        raise InputError(f"{folder}: has no video file. To fill it, run 'adverb-mining download clips'.")
    return videos


def extract_to_store(
    job: ExtractionJob,
    videos: dict[str, Path],
    folder: Path,
    *,
    replace: bool,
    workers: Workers,
    on_cluster: bool,
    progress: Progress,
) -> StoredFeatures:
    """Extract the clips that are new or have changed, and add them to the store.

    Args:
        job: What to extract.
        videos: Each clip's file, in order of id.
        folder: The store's folder.
        replace: Whether to discard the clips that the store has.
        workers: Where the clips are extracted.
        on_cluster: Whether the workers are a cluster's.
        progress: Told of each clip as it is checked, extracted and stored.
    """
    with appending(folder, job.record(), replace) as appender:
        checksums, broken = _checksums(videos, progress)
        finished = FinishedClips(folder, job, checksums)
        new_ids = [clip_id for clip_id in checksums if not appender.holds(clip_id, checksums[clip_id])]
        to_extract = {clip_id: videos[clip_id] for clip_id in new_ids if clip_id not in finished}
        resumed = len(checksums) - len(to_extract)

        with workers:
            progress("Extracting", resumed, len(checksums))
            results = extract_on_workers(job, to_extract, workers, on_cluster)
            for done, (clip_id, result) in enumerate(results, resumed + 1):
                if isinstance(result, str):
                    broken[clip_id] = f"{videos[clip_id]}: {result}"
                else:
                    finished.save(clip_id, result)
                progress("Extracting", done, len(checksums))
        require_a_sound_clip(broken, len(videos))

        to_store = [clip_id for clip_id in new_ids if clip_id not in broken]
        if to_store:
            streams = finished.load(to_store[0]).streams
            appender.add(_loaded(finished, to_store, progress), streams, checksums)
        finished.clear()
        added = len(videos) - len(broken) - resumed
        return StoredFeatures(open_store(folder), added, resumed, broken)


def _checksums(videos: dict[str, Path], progress: Progress) -> tuple[dict[str, str], dict[str, str]]:
    """Return the checksum of each file that can be read, and the fault of each that cannot."""
    # Changes are told by content, since a copied folder has new dates and must not cost hours.
    checksums = {}
    unreadable = {}
    for clip_id in with_progress(videos, "Checking", progress):
        try:
            checksums[clip_id] = sha256(videos[clip_id])
        except OSError as error:
            unreadable[clip_id] = f"{videos[clip_id]}: cannot be read ({error.strerror})"
    return checksums, unreadable


def _loaded(finished: FinishedClips, clip_ids: list[str], progress: Progress) -> Iterator[tuple[str, Vectors]]:
    for clip_id in with_progress(clip_ids, "Storing", progress):
        yield clip_id, finished.load(clip_id).vectors
