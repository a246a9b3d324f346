"""A dataset to a layout that other programs read."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from adverb_mining.dataset.annotation_files import read_annotations
from adverb_mining.dataset.dataset_folder import KIND, annotations_name
from adverb_mining.dataset.export import huggingface
from adverb_mining.dataset.export.croissant import croissant
from adverb_mining.dataset.export.csv_layout import write_csv_split
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest, updating, write_json
from adverb_mining.resources import Source

FORMATS = ("huggingface", "csv")


@dataclass(frozen=True)
class Exported:
    folder: Path
    splits: list[str]


def export(dataset: Source, out: Source, *, format: str = "huggingface") -> Exported:
    """Write the dataset that `build` made to the folder `out`.

    "huggingface" gives a folder that `datasets.load_dataset` opens, with a card, class labels and Croissant
    metadata. "csv" gives, for each split, a folder that the loader of hazeld/PseudoAdverbs reads.
    """
    source, folder = Path(dataset).expanduser(), Path(out).expanduser()
    if format not in FORMATS:
        raise InputError(f"No format is named {format!r}. Choose from {', '.join(FORMATS)}.")
    manifest = read_manifest(source, KIND)
    if not manifest:
        raise InputError(f"{source}: not a dataset. Give the folder that `build` or `split` wrote.")
    if format == "csv" and not manifest["splits"]:
        raise InputError(f"{source}: has no splits, and the CSV layout holds nothing else. Its manifest says why.")
    if missing := [name for name in manifest["files"] if name.endswith(".parquet") and not (source / name).is_file()]:
        raise InputError(f"{source / missing[0]}: is missing from the dataset. Build it again.")
    splits = (read_split(source / "splits" / name, join_back=False) for name in manifest["splits"])
    with updating(folder, "export") as update:
        if format == "csv":
            for split in splits:
                write_csv_split(split, update.stage)
        else:
            _write_huggingface(source, manifest, splits, update.stage)
        update.publish({"layout": format} | {key: manifest[key] for key in ("corpora", "splits")})
    return Exported(folder, list(manifest["splits"]))


def _write_huggingface(
    source: Path, manifest: dict[str, Any], splits: Iterable[Split], stage: Callable[[str], Path]
) -> None:
    corpora = read_annotations([source / annotations_name(name) for name in manifest["corpora"]])
    tables = [(split.name, part, rows) for split in splits for part, rows in split.parts.items()]
    tables += [(f"{one.corpus}-annotations", "annotations", one.rows) for one in corpora]
    tables = [entry for entry in tables if entry[2].num_rows]  # a file with no rows does not load
    if not tables:
        raise InputError(f"{source}: has no annotations. Build it from more captions, or with a lower --min-rows.")
    labels = {
        column: sorted(
            {name for *_, rows in tables if column in rows.column_names for name in pc.unique(rows[column]).to_pylist()}
        )
        for column in huggingface.LABELS
    }
    files = [huggingface.write_part(*entry, labels, stage) for entry in tables]
    configs = defaultdict(list)
    for file in files:
        configs[file.config].append(file)
    antonyms = {adverb: antonym for one in corpora for adverb, antonym in one.antonyms.items()}
    stage("README.md").write_text(huggingface.card(manifest, configs, antonyms), encoding="utf-8")
    write_json(stage("croissant.json"), croissant(files, labels, huggingface.credits(manifest)))
