"""Clips, or features made elsewhere, to a feature store."""

from collections.abc import Iterable
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.choices import chosen_names
from adverb_mining.io.executors import Workers
from adverb_mining.io.output_folder import check_writable
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source
from adverb_mining.video.clips_to_store import clips_to_extract, extract_to_store
from adverb_mining.video.encoder_files import find_encoder
from adverb_mining.video.extraction import ExtractionJob, require_libraries
from adverb_mining.video.importing import find_feature_files, import_to_store, source_folders
from adverb_mining.video.run_report import StoredFeatures
from adverb_mining.video.store_files import KIND, VIEWS


@checks_paths
def features(
    clips: Source,
    out: Source,
    *,
    streams: str | Iterable[str] = defaults.STREAMS,
    views: str | Iterable[str] = (),
    encoder: Source = defaults.ENCODER,
    device: str | None = defaults.DEVICE,
    seed: int = defaults.SEED,
    replace: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> StoredFeatures:
    """Write a vector for each second of each video in a folder to a feature store.

    The store keeps the clips that it has, and only new or changed ones are extracted. A run that was killed resumes.

    Args:
        clips: A folder of videos. A file's name is its clip id, after its subfolders if another file has it too.
        out: The feature store, which is made or added to.
        streams: Any of "appearance" and "motion", as a list or as text with commas.
        views: The views to make besides the plain one: any of "weak", "strong" and "fast", or "all".
        encoder: The appearance stream's image or video model, as a name on Hugging Face or a folder.
        device: Where the encoder runs, such as "cpu" or "cuda:1". By default, a GPU if there is one.
        seed: With a clip's id, decides its weak and strong views.
        replace: Discard the clips that the store has, instead of adding to them.
        workers: The most processes to use. By default, one for each core.
        scheduler: The address of a Dask scheduler, to work on its cluster.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        The store, how many clips were added, and the fault of each clip that was left out.

    Raises:
        InputError: An option or the encoder cannot be used, two files are for one clip, or every clip is broken.
        OutputError: The store holds features made with other settings, and `replace` is not set.
        DownloadError: Hugging Face did not give the encoder.
    """
    folder = Path(out).expanduser()
    streams = chosen_names("streams", streams, defaults.STREAMS)
    views = chosen_names("views", views, VIEWS, always=["plain"])
    require_libraries(streams)
    pool = Workers(workers, scheduler)
    videos = clips_to_extract(Path(clips).expanduser(), folder)
    check_writable(folder, KIND)
    encoder_files = find_encoder(encoder, progress) if "appearance" in streams else None
    job = ExtractionJob(streams, views, encoder_files, seed, device)
    return extract_to_store(
        job, videos, folder, replace=replace, workers=pool, on_cluster=bool(scheduler), progress=progress
    )


@checks_paths
def import_features(
    sources: Source | Iterable[Source],
    out: Source,
    *,
    streams: str | Iterable[str] | None = None,
    extra_axis: str = defaults.EXTRA_AXIS,
    replace: bool = False,
    progress: Progress = silent,
) -> StoredFeatures:
    """Add features made elsewhere to a feature store.

    Args:
        sources: One or several folders of CLIP_rgb.npz and CLIP_flow.npz files, or of CLIP.npy files.
            Or the train.pth and test.pth of later papers' S3D features, or folders that hold them.
        out: The feature store, which is made or added to. A clip replaces an earlier one of the same id.
        streams: Any of "appearance" (the _rgb files) and "motion" (the _flow files). By default, those that are there.
        extra_axis: What to do with axes between time and the values: take their "mean", or their "first" entry.
        replace: Discard the clips that the store has, instead of adding to them.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        The store, how many clips were added, and the fault of each clip that was left out.

    Raises:
        InputError: An option cannot be used, a folder has no NumPy or .pth file, or every clip is broken.
        OutputError: The store holds features of other widths or settings, and `replace` is not set.
    """
    folder = Path(out).expanduser()
    folders = source_folders(sources, folder)
    chosen_streams = None if streams is None else chosen_names("streams", streams, defaults.STREAMS)
    files = find_feature_files(folders, chosen_streams, extra_axis)
    return import_to_store(files, folder, replace=replace, progress=progress)
