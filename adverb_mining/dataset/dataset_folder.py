"""Write a dataset folder: annotations, splits, the report page and the manifest."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from adverb_mining.corpora.known import in_order
from adverb_mining.dataset.annotation_files import (
    annotations_name,
    read_annotations,
    read_set_aside,
    set_aside_name,
    write_annotations,
)
from adverb_mining.dataset.annotation_tables import read_rows
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.manifest import BUILT, DatasetManifest, SkippedSplit, SplitEntry, refuse_other_contents
from adverb_mining.dataset.other_captions import other_captions_name, read_other_captions
from adverb_mining.dataset.report.report_page import REPORT, write_report
from adverb_mining.dataset.splits.plan import SplitOutcome, SplitPlan, make_splits
from adverb_mining.dataset.splits.split_folder import write_split
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import Update, read_manifest, updating
from adverb_mining.io.reprs import FolderResult, Records, data_frame
from adverb_mining.progress import Progress
from adverb_mining.schema import ANNOTATIONS

if TYPE_CHECKING:
    import pandas as pd


KIND = "dataset"
CHANGES_FILE = "changes.csv"
"""The list of the rows that an audit has corrected or removed."""
_NOT_MADE_AGAIN = (
    "one of its corpora was split again, and either the definitions no longer have it or another of its corpora has "
    "been edited. Split the whole folder to get it back"
)


@dataclass(frozen=True)
class Dataset(FolderResult):
    """What one run wrote. The folder may also hold other corpora from earlier runs.

    Attributes:
        folder: The dataset's folder.
        corpora: For each corpus, how it was made and, under "summary", its line of the paper's Table 1.
        splits: For each split, its task, the rows of each part, what it dropped and the promises that it keeps.
        skipped_splits: The reason for each split that could not be made.
        manifest: The content of manifest.json, which covers the whole folder.
    """

    folder: Path
    corpora: dict[str, dict[str, Any]]
    splits: dict[str, dict[str, Any]]
    skipped_splits: dict[str, str]
    manifest: dict[str, Any]

    @property
    def report(self) -> Path:
        """The path of the report page."""
        return self.folder / REPORT

    @property
    def split_folders(self) -> dict[str, Path]:
        """The folder of each of the `splits`, as `load_split`, `train` and `evaluate` take it."""
        return {name: self.folder / "splits" / name for name in self.splits}

    def to_pandas(self) -> "pd.DataFrame":
        """Return the annotations of the `corpora`, a row for each clip, action and adverb.

        Raises:
            InputError: A later run has replaced them in the folder.
        """
        hashes = read_dataset_manifest(self.folder).files
        tables = [ANNOTATIONS.empty_table()]
        for corpus in self.corpora:
            name = annotations_name(corpus)
            if hashes.get(name) != self.manifest["files"].get(name):
                raise InputError(f"{self.folder / name}: a later run has replaced it. Use that run's result.")
            tables.append(read_rows(self.folder / name, corpus))
        return data_frame(pa.concat_tables(tables))

    def _facts(self) -> dict[str, Any]:
        rows = sum(corpus["summary"]["rows"] for corpus in self.corpora.values())
        return {
            "folder": self.folder,
            "rows": rows,
            "corpora": list(self.corpora),
            "splits": list(self.splits),
            "skipped_splits": list(self.skipped_splits),
        }

    def _tables(self) -> dict[str, Records]:
        return {
            "corpora": [{"corpus": name} | corpus["summary"] for name, corpus in self.corpora.items()],
            "splits": [{"split": name} | split["rows"] for name, split in self.splits.items()],
            "skipped_splits": [{"split": name, "reason": reason} for name, reason in self.skipped_splits.items()],
            **super()._tables(),
        }


def read_dataset_manifest(folder: Path) -> DatasetManifest:
    """Return the manifest of the dataset in a `folder`, or raise an error if it holds none."""
    stored = read_manifest(folder, KIND)
    if not stored:
        raise InputError(f"{folder}: not a dataset. Give a folder that 'adverb-mining build' or 'split' wrote.")
    return DatasetManifest.parse(stored, folder)


def write_dataset(
    folder: Path,
    corpora: list[Annotations],
    plan: SplitPlan,
    progress: Progress,
    in_place: Mapping[str, Annotations] | None = None,
) -> Dataset:
    """Split the corpora, and replace them and the splits that involve them in a dataset's folder.

    Args:
        folder: The dataset's folder. Its other corpora, and the splits of only those, stay.
        corpora: The annotations to write and to split.
        plan: The splits to make.
        progress: Is told of each split.
        in_place: The corpora whose files are in the folder already and stay as they are, each with all its rows.
    """
    fresh = {corpus.corpus: corpus for corpus in corpora}
    in_place = in_place or {}
    with updating(folder, KIND) as update:
        earlier = refuse_other_contents(update.earlier, folder, BUILT, keeps_rows=fresh.keys() <= in_place.keys())
        staying = _without(earlier, fresh, plan)
        others = _read_unchanged_corpora(update, staying)
        kept_files = _files_of(staying, earlier.files) | _files_in_place(folder, in_place) | {CHANGES_FILE}
        stored = others | fresh | dict(in_place)
        provenances = {}
        for name, corpus in fresh.items():
            stage_corpus(update, stored[name], kept_files)
            provenances[name] = corpus.provenance.updated(summary=stored[name].summary())

        outcomes = make_splits(_in_usual_order(others | fresh), fresh, plan)
        splits, skipped = _stage_splits(update, outcomes, staying.splits, plan.seed, progress)
        skipped |= _vanished(earlier, staying.splits | splits, skipped)
        written = DatasetManifest(corpora=provenances, splits=splits, skipped_splits=skipped)
        whole = DatasetManifest(
            recipe=corpora[0].provenance.recipe,
            parser=corpora[0].provenance.parser,
            seed=plan.seed,
            corpora=staying.corpora | provenances,
            splits=staying.splits | splits,
            skipped_splits=staying.skipped_splits | skipped,
        )
        return publish_dataset(update, whole, written, stored, kept_files)


def publish_dataset(
    update: Update,
    whole: DatasetManifest,
    written: DatasetManifest,
    corpora: Mapping[str, Annotations],
    kept_files: Collection[str] = (),
) -> Dataset:
    """Swap the staged files in, together with a report on all that the folder will then hold.

    Args:
        update: The folder, with the annotations and splits staged.
        whole: All that the folder will hold.
        written: The corpora and splits of this run alone.
        corpora: The annotations that the report draws its charts from.
        kept_files: The files of earlier runs that stay.
    """
    write_report(whole, corpora, update.stage(REPORT))
    manifest = update.publish(whole.as_dict(), kept_files)
    return Dataset(
        folder=update.folder,
        corpora={name: manifest["corpora"][name] for name in written.corpora},
        splits={name: manifest["splits"][name] for name in written.splits},
        skipped_splits={name: skipped.reason for name, skipped in written.skipped_splits.items()},
        manifest=manifest,
    )


def _corpus_files(corpora: Collection[str]) -> list[str]:
    return [*map(annotations_name, corpora), *map(set_aside_name, corpora), *map(other_captions_name, corpora)]


def _files_in_place(folder: Path, corpora: Collection[str]) -> set[str]:
    return {name for name in _corpus_files(corpora) if (folder / name).is_file()}


def stage_corpus(update: Update, corpus: Annotations, kept_files: Collection[str] = ()) -> None:
    """Write a `corpus` and the rows that it has set aside for an `update`, unless they are among the `kept_files`."""
    files = {annotations_name(corpus.corpus): corpus, set_aside_name(corpus.corpus): corpus.set_aside}
    for name, annotations in files.items():
        if annotations and name not in kept_files:
            write_annotations(annotations, update.stage(name))
    name = other_captions_name(corpus.corpus)
    if corpus.other_captions and name not in kept_files:
        pq.write_table(corpus.other_captions, update.stage(name))


def _vanished(
    earlier: DatasetManifest, made: Collection[str], skipped: Mapping[str, SkippedSplit]
) -> dict[str, SkippedSplit]:
    """The earlier splits across corpora that this run has neither made again nor skipped, each with the reason."""
    vanished = {}
    for name, entry in earlier.splits.items():
        if len(entry.corpora) > 1 and name not in made and name not in skipped:
            reasons = [base.reason for base_name, base in skipped.items() if name.startswith(f"{base_name}-")]
            reason = reasons[0] if reasons else _NOT_MADE_AGAIN
            vanished[name] = SkippedSplit(corpora=entry.corpora, reason=reason)
    return vanished


def _without(manifest: DatasetManifest, replaced: Collection[str], plan: SplitPlan) -> DatasetManifest:
    """What is left of a manifest without some corpora, the splits that involve them, and those that pool all."""

    def stays(name: str, involved: list[str]) -> bool:
        is_pooled = len(involved) > 1 and name in plan.pooled_names()
        return not is_pooled and set(replaced).isdisjoint(involved)

    corpora = {name: entry for name, entry in manifest.corpora.items() if name not in replaced}
    splits = {name: entry for name, entry in manifest.splits.items() if stays(name, entry.corpora)}
    skipped = {name: entry for name, entry in manifest.skipped_splits.items() if stays(name, entry.corpora)}
    return DatasetManifest(corpora=corpora, splits=splits, skipped_splits=skipped)


def _files_of(manifest: DatasetManifest, files: Iterable[str]) -> set[str]:
    """Those of the files that belong to a manifest's corpora and splits."""
    prefixes = _corpus_files(manifest.corpora)
    for name in manifest.splits:
        prefixes.append(f"splits/{name}/")
    return {file for file in files if file.startswith(tuple(prefixes))}


def _read_unchanged_corpora(update: Update, manifest: DatasetManifest) -> dict[str, Annotations]:
    corpora = {}
    for name, provenance in manifest.corpora.items():
        if update.is_as_written(annotations_name(name)):
            (corpus,) = read_annotations([update.folder / annotations_name(name)])
            corpus.provenance = provenance.of_stored_rows()
            corpus.set_aside = read_set_aside(update.folder, name)
            corpus.other_captions = read_other_captions(update.folder, name)
            corpora[name] = corpus
    return corpora


def _in_usual_order(corpora: Mapping[str, Annotations]) -> dict[str, Annotations]:
    return {name: corpora[name] for name in sorted(corpora, key=in_order)}


def _stage_splits(
    update: Update, outcomes: Iterable[SplitOutcome], taken_names: Collection[str], seed: int, progress: Progress
) -> tuple[dict[str, SplitEntry], dict[str, SkippedSplit]]:
    """Write each split as soon as it is drawn. Return the entries of those that were made, and of the others."""
    splits: dict[str, SplitEntry] = {}
    skipped: dict[str, SkippedSplit] = {}
    for outcome in outcomes:
        name = outcome.name
        if name in taken_names or name in splits or name in skipped:
            raise InputError(f"Two splits would be named {name}. Rename a corpus or a definition.")
        if outcome.split is None:
            skipped[name] = SkippedSplit(corpora=outcome.corpora, reason=outcome.skipped)
        else:
            write_split(outcome.split, seed, update.stage)
            splits[name] = SplitEntry.of(outcome.split, outcome.verdicts, seed)
        progress("Splitting", len(splits) + len(skipped), None)
    return splits, skipped
