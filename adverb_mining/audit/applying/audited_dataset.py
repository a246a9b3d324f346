"""Read the dataset that an audit is applied to."""

from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.clip_columns import NO_OPTIONS
from adverb_mining.dataset.annotation_files import annotations_name
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.cleaning.draft import Draft
from adverb_mining.dataset.cleaning.originals import read_originals, with_hidden_columns
from adverb_mining.dataset.dataset_folder import KIND, read_dataset_manifest
from adverb_mining.dataset.manifest import DatasetManifest, SplitEntry
from adverb_mining.dataset.part_files import held_parts, split_folders
from adverb_mining.dataset.resplitting import read_with_records
from adverb_mining.dataset.splits.promises import check_promises
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.dataset.splits.waivers import without_waived
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.io.tables.inputs import Input
from adverb_mining.progress import Progress
from adverb_mining.schema import TEST, TRAIN, UNLABELLED


@dataclass(frozen=True)
class AuditedDataset:
    """A dataset as it is before the audit is applied.

    Attributes:
        path: Its folder, a folder of splits, or a table.
        manifest: Its manifest, or else one with the promises that its splits keep and break.
        corpora: Its annotations.
        splits: Its splits. Their unlabelled parts have all columns, with the adverbs that are known.
    """

    path: Input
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


def read_audited(path: Input, progress: Progress) -> AuditedDataset:
    """Read the dataset, the folders of splits or the tables at `path`, and tell `progress` of each split."""
    if isinstance(path, Path) and read_manifest(path, KIND):
        return _read_dataset(path, progress)
    if held_parts(path).keys() >= {TRAIN, TEST} or (isinstance(path, Path) and split_folders(path)):
        return _read_splits_alone(path, progress)
    return AuditedDataset(path, DatasetManifest(), read_with_records([path]), [])


def _read_dataset(path: Path, progress: Progress) -> AuditedDataset:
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


def _read_splits_alone(path: Input, progress: Progress) -> AuditedDataset:
    """Splits that come without a dataset, as other papers' do. Their rows stand for the annotations."""
    originals = read_originals(path, None, NO_OPTIONS, progress)
    labelled = originals.rows.filter(originals.rows["clustered_adverb"].is_valid())
    corpora = []
    for name, corpus in originals.corpora.items():
        corpora.append(replace(corpus, rows=labelled.filter(pc.equal(labelled["corpus"], name))))
    entries = {}
    for original in originals.splits:
        split = Draft(original).as_split(why_lost="")
        verdicts, _ = without_waived(check_promises(split), split.not_promised)
        entries[split.name] = SplitEntry.of(split, verdicts, seed=None)
    return AuditedDataset(path, DatasetManifest(splits=entries), corpora, originals.splits)
