"""Read the dataset that an audit is applied to."""

from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from adverb_mining.dataset.annotation_files import annotations_name
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.cleaning.originals import with_hidden_columns
from adverb_mining.dataset.dataset_folder import KIND, read_dataset_manifest
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.resplitting import read_with_records
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.progress import Progress
from adverb_mining.schema import UNLABELLED


@dataclass(frozen=True)
class AuditedDataset:
    """A dataset as it is before the audit is applied.

    Attributes:
        path: Its folder, or a table.
        manifest: Its manifest, which is empty for a table.
        corpora: Its annotations.
        splits: Its splits. Their unlabelled parts have all columns, with the adverbs that are known.
    """

    path: Path
    manifest: DatasetManifest
    corpora: list[Annotations]
    splits: list[Split]

    def tables(self) -> list[pa.Table]:
        """Return every table of rows. A published split has a few rows that its annotations lack."""
        tables = [corpus.rows for corpus in self.corpora]
        tables += [corpus.set_aside.rows for corpus in self.corpora if corpus.set_aside]
        for split in self.splits:
            tables += split.parts.values()
        return tables

    def antonyms(self) -> dict[str, str]:
        """Return the antonym of each adverb that any corpus has or has set aside."""
        antonyms: dict[str, str] = {}
        for corpus in self.corpora:
            for annotations in filter(None, (corpus, corpus.set_aside)):
                antonyms |= annotations.antonyms
        return antonyms


def read_audited(path: Path, progress: Progress) -> AuditedDataset:
    """Read the dataset in the folder `path`, or the annotations of a table, and tell `progress` of each split."""
    if not read_manifest(path, KIND):
        return AuditedDataset(path, DatasetManifest(), read_with_records([path]), [])
    manifest = read_dataset_manifest(path)
    corpora = []
    for corpus in read_with_records([path / annotations_name(name) for name in manifest.corpora]):
        # The splits stay, and so does the record of a restriction that only they went through.
        corpora.append(replace(corpus, provenance=manifest.corpora.get(corpus.corpus, corpus.provenance)))
    splits = []
    for name in manifest.splits:
        split = read_split(path / "splits" / name, for_checks=True)
        splits.append(replace(split, name=name, parts=split.parts | {UNLABELLED: with_hidden_columns(split)}))
        progress("Reading splits", len(splits), len(manifest.splits))
    return AuditedDataset(path, manifest, corpora, splits)
