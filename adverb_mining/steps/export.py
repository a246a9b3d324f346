"""A dataset to a layout that other programs read."""

from pathlib import Path

from adverb_mining import defaults
from adverb_mining.dataset.dataset_folder import read_dataset_manifest
from adverb_mining.dataset.export.export_folder import Exported, write_export
from adverb_mining.errors import InputError
from adverb_mining.resources import Source


def export(dataset: Source, out: Source, *, format: str = defaults.EXPORT_FORMAT) -> Exported:
    """Write a dataset in a layout that other programs read.

    Args:
        dataset: A folder that `build`, `split` or `download_published` wrote.
        out: The folder for the export. An earlier export there is replaced.
        format: "huggingface" gives a folder that `datasets.load_dataset` opens, with a card, class labels and
            Croissant metadata. "csv" gives, for each split, a folder that the loader of hazeld/PseudoAdverbs reads.

    Returns:
        The export's folder, and the names of its splits.

    Raises:
        InputError: The format is unknown, or the folder is not a whole dataset.
        OutputError: A file that is not of an earlier export would be replaced.
    """
    if format not in defaults.EXPORT_FORMATS:
        raise InputError(f"No format is named {format!r}. Choose from {', '.join(defaults.EXPORT_FORMATS)}.")
    source = Path(dataset).expanduser()
    manifest = read_dataset_manifest(source)
    return write_export(source, manifest, Path(out).expanduser(), format)
