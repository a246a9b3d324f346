"""Write the folder of an export, in any layout."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from adverb_mining.dataset.dataset_folder import KIND as DATASET
from adverb_mining.dataset.dataset_folder import read_dataset_manifest
from adverb_mining.dataset.export.air_layout import write_air_split
from adverb_mining.dataset.export.csv_layout import write_csv_split
from adverb_mining.dataset.export.huggingface import write_huggingface
from adverb_mining.dataset.export.loose_splits import read_loose_splits
from adverb_mining.dataset.export.publication import Publication
from adverb_mining.dataset.export.questions_layout import write_questions
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.questions.wording import load_wording
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest, updating
from adverb_mining.io.reprs import FolderResult
from adverb_mining.resources import Source

_KIND = "export"
_SPLIT_WRITERS = {"csv": write_csv_split, "air": write_air_split}


@dataclass(frozen=True)
class Exported(FolderResult):
    """What an export wrote.

    Attributes:
        folder: The export's folder.
        splits: The names of the splits in it.
    """

    folder: Path
    splits: list[str]


def write_export(source: Path, folder: Path, layout: str, publication: Publication, wording: Source | None) -> Exported:
    """Export a dataset or some splits, in place of an earlier export in the same folder.

    Args:
        source: The dataset's folder, a split's, or one that holds splits.
        folder: Where the export goes.
        layout: "huggingface", "csv", "air" or "questions".
        publication: What the user said of a Hugging Face export's publication.
        wording: The user's file of wording for the questions.
    """
    splits: Iterable[Split]
    if read_manifest(source, DATASET):
        manifest = _whole_dataset(source)
        splits = (read_split(source / "splits" / name) for name in manifest.splits)
        annotated = list(manifest.corpora)
    else:
        manifest, splits = read_loose_splits(source, folder)
        annotated = []
    if layout != "huggingface" and not manifest.splits:
        raise InputError(f"{source}: has no splits, and this layout holds nothing else. Its manifest says why.")

    with updating(folder, _KIND) as update:
        if layout in _SPLIT_WRITERS:
            for split in splits:
                _SPLIT_WRITERS[layout](split, update.stage)
        elif layout == "questions":
            write_questions(source, manifest, splits, load_wording(wording), update)
        else:
            write_huggingface(source, annotated, manifest, splits, publication, update.stage)
        contents = DatasetManifest(corpora=manifest.corpora, splits=manifest.splits)
        update.publish({"layout": layout} | contents.as_dict())
    return Exported(folder, list(manifest.splits))


def _whole_dataset(source: Path) -> DatasetManifest:
    manifest = read_dataset_manifest(source)
    for name in manifest.files:
        if name.endswith(".parquet") and not (source / name).is_file():
            raise InputError(f"{source / name}: is missing from the dataset. Build it again.")
    return manifest
