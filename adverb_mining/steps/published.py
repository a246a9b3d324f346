"""The published release to a dataset folder."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from adverb_mining.dataset.annotation_files import write_annotations
from adverb_mining.dataset.dataset_folder import KIND, PUBLISHED, Dataset, annotations_name, publish, stage_split
from adverb_mining.dataset.published.conversion import ORIGIN, convert
from adverb_mining.dataset.published.release import copy_release, download_release
from adverb_mining.dataset.splits.promises import check_promises
from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import check_writable, read_manifest, updating
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source


def download_published(
    source: Source | None = None, out: Source = "published", *, progress: Progress = silent
) -> Dataset:
    """Write Doughty and Snoek's datasets and splits to the folder `out`, row for row, as `build` lays them out.

    Args:
        source: A clone, folder or zip of hazeld/PseudoAdverbs, to convert in place of a download.
    """
    folder = Path(out).expanduser()
    check_writable(folder, KIND)
    _refuse_a_build(folder, read_manifest(folder))
    with TemporaryDirectory() as scratch:
        release = copy_release(Path(source).expanduser(), Path(scratch)) if source else download_release(progress)
        corpora, splits = convert(release)
    with updating(folder, KIND) as update:
        _refuse_a_build(folder, update.earlier)  # one may have finished in the meantime
        entries = {}
        for name, one in corpora.items():
            write_annotations(one, update.stage(annotations_name(name)))
        for split in splits:
            entries[split.name] = stage_split(update, split, check_promises(split), seed=None)
            progress("Converting", len(entries), len(splits))
        records = {name: one.provenance.updated(summary=one.summary()).as_dict() for name, one in corpora.items()}
        contents = {PUBLISHED: ORIGIN.as_dict(), "corpora": records, "splits": entries, "skipped_splits": {}}
        return Dataset(folder, records, entries, {}, publish(update, contents, corpora))


def _refuse_a_build(folder: Path, manifest: dict[str, Any] | None) -> None:
    if manifest and PUBLISHED not in manifest:
        raise OutputError(f"{folder}: holds a dataset of your own, which would be lost. Give another --out.")
