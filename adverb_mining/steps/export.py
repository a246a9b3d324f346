"""A dataset to a layout that other programs read."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.dataset.export.export_folder import Exported, write_export
from adverb_mining.dataset.export.publication import Publication
from adverb_mining.errors import InputError
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.resources import Source


@checks_paths
def export(
    dataset: Source,
    out: Source,
    *,
    format: str = defaults.EXPORT_FORMAT,
    wording: Source | None = None,
    url: str | None = None,
    creator: str | Sequence[str] | None = None,
    date_published: str | date | None = None,
    license: str | None = None,
) -> Exported:
    """Write a dataset in a layout that other programs read.

    Args:
        dataset: A folder that `build`, `split` or `download_published` wrote. It may also be one split's
            folder, or a folder of splits such as those of later papers.
        out: The folder for the export. An earlier export there is replaced.
        format: "huggingface" gives a folder that `datasets.load_dataset` opens, with a card, class labels and
            Croissant metadata. "csv" gives, for each split, a folder that hazeld/PseudoAdverbs and
            ExplainableML/ReGaDa read, and "air" one that dmoltisanti/air-cvpr23 reads. "questions" gives each test and
            validation row as a forced choice between its adverb and the antonym, with a task for lmms-eval.
        wording: For "questions", a file whose lines override those of the bundled wording.toml.
        url: The address of the dataset's page. The default is that of the card, relative to the export. This
            argument and the next three are for the Croissant metadata of "huggingface".
        creator: The name of who made the dataset, or a list of names. An organisation's goes in braces, as in
            BibTeX. The default is "Not stated".
        date_published: The day of publication, as a date or as "2025-03-31". The default is today.
        license: The licence, for the card too: an SPDX id, a Hugging Face id or an address. The default is the
            licence that all the captions share, if they share one. Otherwise the export says that none is stated.

    Returns:
        The export's folder, and the names of its splits.

    Raises:
        InputError: An option cannot be used, or the folder holds neither a whole dataset nor splits.
        OutputError: A file that is not of an earlier export would be replaced.
    """
    if format not in defaults.EXPORT_FORMATS:
        raise InputError(f"No format is named {format!r}. Choose from {', '.join(defaults.EXPORT_FORMATS)}.")
    publication = Publication.of(url, creator, date_published, license)
    if format != "huggingface" and publication != Publication():
        raise InputError('`url`, `creator`, `date_published` and `license` are only for `format="huggingface"`.')
    if format != "questions" and wording is not None:
        raise InputError('`wording` is only for `format="questions"`.')
    return write_export(Path(dataset).expanduser(), Path(out).expanduser(), format, publication, wording)
