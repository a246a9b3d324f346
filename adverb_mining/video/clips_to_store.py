"""Bring a feature store up to date with a folder of videos."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from adverb_mining.clips.clip_names import files_by_id, list_videos, unused
from adverb_mining.clips.folder_listing import ListedFile, report_passed_over
from adverb_mining.clips.outdated import old_footage
from adverb_mining.errors import InputError
from adverb_mining.io.executors import Workers
from adverb_mining.io.user_file import sha256
from adverb_mining.progress import Progress
from adverb_mining.video.append import StoreAppender, appending
from adverb_mining.video.extraction import ExtractionJob
from adverb_mining.video.finished_clips import FinishedClips
from adverb_mining.video.namesakes import renamed
from adverb_mining.video.run_report import StoredFeatures, require_a_sound_clip, with_progress
from adverb_mining.video.scheduling import extract_on_workers
from adverb_mining.video.store import is_store, open_store
from adverb_mining.video.store_files import Vectors


class ClipsToExtract(NamedTuple):
    """What a folder has for a store."""

    files: dict[str, ListedFile]
    """Each clip's file, in order of id."""
    passed_over: dict[str, str]
    """Why each other file is not used, by its place in the folder."""
    old_footage: dict[str, set[str | None]]
    """The checksums of the files that its clips had for an earlier video or span."""


def clips_to_extract(folder: Path, out: Path) -> ClipsToExtract:
    """List the clips of a `folder` for the store `out`. Raise an error if it neither has nor had any."""
    listing = list_videos(folder, skip=out)
    files = files_by_id(listing.files)
    passed_over = listing.passed_over | unused(listing.files, files)
    report_passed_over(folder, passed_over)
    outdated: dict[str, set[str | None]] = {}
    for download in listing.downloads:
        outdated |= old_footage(download)
    if not files and not (outdated and is_store(out)):
        raise InputError(f"{folder}: has no video file. To fill it, run 'adverb-mining download clips'.")
    return ClipsToExtract(files, passed_over, outdated)


def extract_to_store(
    job: ExtractionJob,
    clips: ClipsToExtract,
    folder: Path,
    *,
    replace: bool,
    workers: Workers,
    on_cluster: bool,
    progress: Progress,
) -> StoredFeatures:
    """Extract the clips that are new or have changed, add them to the store, and take old footage out of it.

    Args:
        job: What to extract.
        clips: The folder's clips.
        folder: The store's folder.
        replace: Whether to discard the clips that the store has.
        workers: Where the clips are extracted.
        on_cluster: Whether the workers are a cluster's.
        progress: Told of each clip as it is checked, extracted and stored.
    """
    with appending(folder, job.record(), replace) as appender:
        videos, checksums, broken = _admitted(clips.files, appender, progress)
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

        sound = checksums.keys() - broken.keys()
        dropped = appender.drop({clip_id: old for clip_id, old in clips.old_footage.items() if clip_id not in sound})
        if not dropped and videos:
            require_a_sound_clip(broken, len(videos))
        to_store = [clip_id for clip_id in new_ids if clip_id in sound]
        if to_store:
            streams = finished.load(to_store[0]).streams
            appender.add(_loaded(finished, to_store, progress), streams, checksums)
        else:
            appender.tidy()
        finished.clear()
        added = len(videos) - len(broken) - resumed
        return StoredFeatures(open_store(folder), added, resumed, broken, clips.passed_over, appender.removed)


def _admitted(
    files: dict[str, ListedFile], appender: StoreAppender, progress: Progress
) -> tuple[dict[str, Path], dict[str, str], dict[str, str]]:
    """Return, in order of their ids in the store, the files, their checksums, and the faults of the unreadable ones."""
    # Changes are told by content, since a copied folder has new dates and must not cost hours.
    checksums = {}
    faults = {}
    for clip_id in with_progress(files, "Checking", progress):
        try:
            checksums[clip_id] = sha256(files[clip_id].path)
        except OSError as error:
            faults[clip_id] = f"{files[clip_id].path}: cannot be read ({error.strerror})"
    ids = appender.admit(files, checksums)
    paths = {clip_id: file.path for clip_id, file in files.items()}
    return renamed(paths, ids), renamed(checksums, ids), renamed(faults, ids)


def _loaded(finished: FinishedClips, clip_ids: list[str], progress: Progress) -> Iterator[tuple[str, Vectors]]:
    for clip_id in with_progress(clip_ids, "Storing", progress):
        yield clip_id, finished.load(clip_id).vectors
