"""A dataset to a layout that other programs read."""

from pathlib import Path

from adverb_mining import defaults
from adverb_mining.dataset.export.export_folder import Exported, write_export
from adverb_mining.errors import InputError
from adverb_mining.resources import Source


def export(dataset: Source, out: Source, *, format: str = defaults.EXPORT_FORMAT) -> Exported:
    """Write a dataset in a layout that other programs read.

    Args:
        dataset: A folder that `build`, `split` or `download_published` wrote. It may also be one split's
            folder, or a folder of splits such as those of later papers.
        out: The folder for the export. An earlier export there is replaced.
        format: "huggingface" gives a folder that `datasets.load_dataset` opens, with a card, class labels and
            Croissant metadata. "csv" gives, for each split, a folder that hazeld/PseudoAdverbs and
            ExplainableML/ReGaDa read, and "air" one that dmoltisanti/air-cvpr23 reads.

    Returns:
        The export's folder, and the names of its splits.

    Raises:
        InputError: The format is unknown, or the folder holds neither a whole dataset nor splits.
        OutputError: A file that is not of an earlier export would be replaced.
    """
    if format not in defaults.EXPORT_FORMATS:
        raise InputError(f"No format is named {format!r}. Choose from {', '.join(defaults.EXPORT_FORMATS)}.")
    return write_export(Path(dataset).expanduser(), Path(out).expanduser(), format)
