"""A split's folder to DataFrames, PyTorch Datasets and metrics."""

from pathlib import Path

from adverb_mining.baseline.loaded_split import LoadedSplit
from adverb_mining.baseline.split_leaks import refuse_serious_leak
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.resources import Source


@checks_paths
def load_split(folder: Source, *, carve_validation: bool = False, allow_seen_videos: bool = False) -> LoadedSplit:
    """Load a split, to train and score a model of your own on. Only its `dataset` method needs PyTorch.

    Args:
        folder: The folder of any split that `train` reads, such as one of a `Dataset`'s `split_folders`.
        carve_validation: If the split has no validation rows, as the published ones do not, hold out the tenth of its
            training videos that `train` would.
        allow_seen_videos: Load a split even if its test videos leak into training worse than any published one's.

    Returns:
        Its four parts as DataFrames and its labels, with methods that give PyTorch Datasets and metrics.

    Raises:
        InputError: The folder is not one split's. If it holds several, the message lists them.
    """
    split = read_split(folder)
    if not allow_seen_videos:
        refuse_serious_leak(split)
    return LoadedSplit(split, Path(folder).expanduser(), carve_validation)
