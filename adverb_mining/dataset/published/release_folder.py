"""Write the converted release as a dataset folder, which it never shares with a build."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from adverb_mining.dataset.annotation_files import annotations_name, write_annotations
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.dataset_folder import KIND, Dataset, publish_dataset
from adverb_mining.dataset.manifest import DatasetManifest, SplitEntry
from adverb_mining.dataset.published.release import ORIGIN
from adverb_mining.dataset.splits.promises import check_promises
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import write_split
from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import check_writable, read_manifest, updating
from adverb_mining.progress import Progress


def check_release_folder(folder: Path) -> None:
    """Refuse, before anything is downloaded, a `folder` that the release could not go to."""
    check_writable(folder, KIND)
    _refuse_a_build(folder, read_manifest(folder))


def write_release(folder: Path, corpora: Mapping[str, Annotations], splits: list[Split], progress: Progress) -> Dataset:
    """Write the release, and record which promises each of its splits keeps and breaks.

    Args:
        folder: Where it goes.
        corpora: The release's annotations, by name.
        splits: The release's splits.
        progress: Is told of each split.
    """
    with updating(folder, KIND) as update:
        _refuse_a_build(folder, update.earlier)  # one may have finished in the meantime
        provenances = {}
        for name, corpus in corpora.items():
            write_annotations(corpus, update.stage(annotations_name(name)))
            provenances[name] = corpus.provenance.updated(summary=corpus.summary())
        entries = {}
        for split in splits:
            write_split(split, seed=None, stage=update.stage)
            entries[split.name] = SplitEntry.of(split, check_promises(split), seed=None)
            progress("Converting", len(entries), len(splits))
        manifest = DatasetManifest(published=ORIGIN, corpora=provenances, splits=entries, skipped_splits={})
        return publish_dataset(update, whole=manifest, written=manifest, corpora=corpora)


def _refuse_a_build(folder: Path, stored: Mapping[str, Any] | None) -> None:
    if not stored:
        return
    earlier = DatasetManifest.parse(stored, folder)
    if earlier.cleaned:
        raise OutputError(f"{folder}: holds cleaned splits, which would be lost. Give another `out`.")
    if not earlier.published:
        raise OutputError(f"{folder}: holds a dataset of your own, which would be lost. Give another `out`.")
