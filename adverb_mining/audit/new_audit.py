"""Start an audit: choose the rows to draw from, draw a sample of them, and write it to a folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.audit.audit_folder import Audit, write_audit
from adverb_mining.audit.audit_manifest import Design, KnownLabels, SampledPart
from adverb_mining.audit.corrections import known_labels
from adverb_mining.audit.sampling import Population
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.part_files import held_parts
from adverb_mining.dataset.resplitting import read_with_records
from adverb_mining.dataset.splits.checked import splits_to_check
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.io.reprs import FolderResult
from adverb_mining.io.tables.inputs import Input, is_folder
from adverb_mining.schema import PARTS, TEST, UNLABELLED
from adverb_mining.vocabulary.antonyms import only_paired


@dataclass(frozen=True)
class Sampled(FolderResult):
    """A sample that was drawn for an audit.

    Attributes:
        folder: The audit's folder.
        rows: The number of rows in the sample.
        population: The number of rows that it was drawn from.
        corpora: The corpora of those rows.
        margin: Half the width of the 95% interval, if the precision is as expected and every row is judged.
        part: The `split` and the `part` that it was drawn from, or None for all the annotations.
    """

    folder: Path
    rows: int
    population: int
    corpora: list[str]
    margin: float
    part: SampledPart | None


@dataclass(frozen=True)
class SamplingFrame:
    """The rows to draw from, with the labels of their dataset and the part of a split that they are, if any."""

    corpora: list[Annotations]
    labels: KnownLabels
    part: SampledPart | None = None


def read_frame(paths: list[Input], split: str | None, part: str | None, corpus: str | None) -> SamplingFrame:
    """Read the rows to draw from.

    Args:
        paths: Datasets' folders and tables.
        split: The name of a split, to take one part of it in place of all the annotations.
        part: Which part. It is test by default.
        corpus: The name of the one corpus to take.
    """
    if split is None and part is None:
        corpora = read_with_records(paths)
        frame = SamplingFrame(corpora, known_labels(corpora))
    else:
        frame = _frame_of_part(_named_split(paths, split), part or TEST)
    if frame.corpora and corpus is not None:
        by_name = {annotations.corpus: annotations for annotations in frame.corpora}
        if corpus not in by_name:
            raise InputError(f"No corpus is named {corpus!r}. Choose from {', '.join(by_name)}.")
        frame = replace(frame, corpora=[by_name[corpus]])
    if not any(len(annotations.rows) for annotations in frame.corpora):
        raise InputError(f"{', '.join(map(str, paths))}: no rows to sample. Give annotations that have some.")
    return frame


def draw_audit(frame: SamplingFrame, design: Design, folder: Path) -> Sampled:
    """Draw a sample of this design from the frame, and write it to the folder. A part is taken whole by default."""
    all_rows = pa.concat_tables(annotations.rows for annotations in frame.corpora)
    if frame.part and design.count is None and design.margin is None:
        design = replace(design, count=len(all_rows))
    population = Population(all_rows)
    rows, margin = population.draw(design)
    rows = _with_antonyms(rows, frame.corpora)
    audit = Audit(folder, rows, population.sizes(), design.stratify, frame.part, frame.labels)
    write_audit(audit, design)
    return Sampled(
        folder=folder,
        rows=len(rows),
        population=audit.population_rows,
        corpora=list(audit.population),
        margin=margin,
        part=frame.part,
    )


def _named_split(paths: list[Input], name: str | None) -> Split:
    """The split of this name in a folder. Without a name, the folder must hold only one."""
    if len(paths) > 1 or not (is_folder(paths[0]) or held_parts(paths[0])):
        raise InputError(f"{paths[-1]}: not a folder of splits. With `split` or `part`, give one dataset.")
    folders = splits_to_check(paths[0])
    if name is None and len(folders) > 1:
        raise InputError(f"{paths[0]}: has several splits. Name one with `split`: {', '.join(folders)}.")
    name = name or next(iter(folders))
    if name not in folders:
        raise InputError(f"No split is named {name!r}. Choose from {', '.join(folders)}.")
    return read_split(folders[name], for_checks=True)


def _frame_of_part(split: Split, part: str) -> SamplingFrame:
    if part not in PARTS:
        raise InputError(f"No part is named {part!r}. Choose from {', '.join(PARTS)}.")
    labelled = split.parts | {UNLABELLED: split.hidden}
    rows = labelled[part]
    if rows is None:
        raise InputError(f"{split.name}: the adverbs of its {part} rows are not beside it. Give its dataset.")
    if not len(rows):
        raise InputError(f"{split.name}: its {part} part has no rows. Give another `split` or `part`.")
    corpora = []
    for name in pc.unique(rows["corpus"]).to_pylist():
        corpora.append(Annotations(name, rows.filter(pc.equal(rows["corpus"], name)), split.antonyms))
    every_part = [Annotations(split.name, rows, split.antonyms) for rows in labelled.values() if rows]
    return SamplingFrame(corpora, known_labels(every_part), SampledPart(split.name, part))


def _with_antonyms(rows: pa.Table, corpora: Sequence[Annotations]) -> pa.Table:
    """The rows with the antonym of each one's adverb, which the page shows."""
    antonyms_by_corpus = {annotations.corpus: only_paired(annotations.antonyms) for annotations in corpora}
    antonyms = []
    for corpus, adverb in zip(rows["corpus"].to_pylist(), rows["clustered_adverb"].to_pylist(), strict=True):
        antonyms.append(antonyms_by_corpus[corpus].get(adverb))
    return rows.append_column("antonym", pa.array(antonyms, pa.string()))
