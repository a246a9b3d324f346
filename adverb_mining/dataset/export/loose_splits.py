"""Read, for an export, splits' folders that come without a dataset, as those of later papers do."""

from dataclasses import replace
from pathlib import Path

from adverb_mining.dataset.cleaning.naming import name_splits
from adverb_mining.dataset.cleaning.originals import provenance_beside, usable_name
from adverb_mining.dataset.manifest import DatasetManifest, SplitEntry
from adverb_mining.dataset.part_files import split_folders, withholds_test
from adverb_mining.dataset.splits.checked import folders_to_check
from adverb_mining.dataset.splits.promises import check_promises
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_folder import read_manifest


def read_loose_splits(root: Path, out: Path) -> tuple[DatasetManifest, list[Split]]:
    """Return the splits at or under `root`, row for row, and a manifest of them. Those in `out` are an export's own."""
    if not split_folders(root) and not withholds_test(root):
        raise InputError(
            f"{root}: not a dataset, and holds no split. Give a folder that 'adverb-mining build' wrote, or one with "
            "train and test files."
        )
    folders = list(folders_to_check(root).values())
    if read_manifest(out):
        folders = [folder for folder in folders if folder.resolve().parent != out.resolve()]
    if not folders:
        raise OutputError(f"{out}: is also the input. Give another `out`.")
    splits = {folder: read_split(folder) for folder in folders}
    names = name_splits({folder: split.task for folder, split in splits.items()}, root)

    named = []
    corpora = {}
    entries = {}
    for (folder, split), name in zip(splits.items(), names, strict=True):
        named.append(replace(split, name=name))
        entries[name] = SplitEntry.of(split, check_promises(split), seed=None)
        for corpus in map(usable_name, split.corpora):
            corpora[corpus] = provenance_beside(corpus, folder)
    return DatasetManifest(corpora=corpora, splits=entries), named
