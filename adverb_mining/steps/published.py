"""The published release to a dataset folder."""

from pathlib import Path
from tempfile import TemporaryDirectory

from adverb_mining import defaults
from adverb_mining.dataset.dataset_folder import Dataset
from adverb_mining.dataset.published.conversion import convert_release
from adverb_mining.dataset.published.release import copy_release, download_release
from adverb_mining.dataset.published.release_folder import check_release_folder, write_release
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source


@checks_paths
def download_published(
    source: Source | None = None, out: Source = defaults.PUBLISHED_FOLDER, *, progress: Progress = silent
) -> Dataset:
    """Write Doughty and Snoek's datasets and splits, row for row, in the layout that `build` writes.

    Args:
        source: A clone, folder or zip of hazeld/PseudoAdverbs, to convert in place of a download.
        out: The folder for the converted release.
        progress: Is called with the name of a task, how much of it is done, and its total.

    Returns:
        The release as a dataset. Its splits keep their faults, which their entries list under "promises_broken".

    Raises:
        DownloadError: A file could not be downloaded with the right checksum.
        InputError: The local copy lacks a file, or has a changed one.
        OutputError: The folder holds a dataset of your own.
    """
    folder = Path(out).expanduser()
    check_release_folder(folder)
    with TemporaryDirectory() as scratch:
        release = copy_release(Path(source).expanduser(), Path(scratch)) if source else download_release(progress)
        corpora, splits = convert_release(release)
    return write_release(folder, corpora, splits, progress)
