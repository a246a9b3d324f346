"""Write the converted release as a dataset folder, which it never shares with a build."""

from collections.abc import Mapping
from pathlib import Path

from adverb_mining.dataset.annotation_files import annotations_name, write_annotations
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.dataset_folder import KIND, Dataset, publish_dataset
from adverb_mining.dataset.manifest import PUBLISHED, DatasetManifest, SplitEntry, refuse_other_contents
from adverb_mining.dataset.published.release import ORIGIN
from adverb_mining.dataset.splits.promises import check_promises
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import write_split
from adverb_mining.io.output_folder import check_writable, read_manifest, updating
from adverb_mining.progress import Progress


def check_release_folder(folder: Path) -> None:
    """Refuse, before anything is downloaded, a `folder` that the release could not go to."""
    check_writable(folder, KIND)
    refuse_other_contents(read_manifest(folder), folder, PUBLISHED)


def write_release(folder: Path, corpora: Mapping[str, Annotations], splits: list[Split], progress: Progress) -> Dataset:
    """Write the release, and record which promises each of its splits keeps and breaks.

    Args:
        folder: Where it goes.
        corpora: The release's annotations, by name.
        splits: The release's splits.
        progress: Is told of each split.
    """
    with updating(folder, KIND) as update:
        refuse_other_contents(update.earlier, folder, PUBLISHED)  # a build may have finished in the meantime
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
