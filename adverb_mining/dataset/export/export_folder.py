"""Write the folder of an export, in either layout."""

from dataclasses import dataclass
from pathlib import Path

from adverb_mining.dataset.export.csv_layout import write_csv_split
from adverb_mining.dataset.export.huggingface import write_huggingface
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import updating

_KIND = "export"


@dataclass(frozen=True)
class Exported:
    """What an export wrote.

    Attributes:
        folder: The export's folder.
        splits: The names of the splits in it.
    """

    folder: Path
    splits: list[str]


def write_export(source: Path, manifest: DatasetManifest, folder: Path, layout: str) -> Exported:
    """Export a dataset, in place of an earlier export in the same folder.

    Args:
        source: The dataset's folder.
        manifest: Its manifest.
        folder: Where the export goes.
        layout: "huggingface" or "csv".
    """
    if layout == "csv" and not manifest.splits:
        raise InputError(f"{source}: has no splits, and the CSV layout holds nothing else. Its manifest says why.")
    for name in manifest.files:
        if name.endswith(".parquet") and not (source / name).is_file():
            raise InputError(f"{source / name}: is missing from the dataset. Build it again.")

    splits = (read_split(source / "splits" / name) for name in manifest.splits)
    with updating(folder, _KIND) as update:
        if layout == "csv":
            for split in splits:
                write_csv_split(split, update.stage)
        else:
            write_huggingface(source, manifest, splits, update.stage)
        contents = DatasetManifest(corpora=manifest.corpora, splits=manifest.splits)
        update.publish({"layout": layout} | contents.as_dict())
    return Exported(folder, list(manifest.splits))
