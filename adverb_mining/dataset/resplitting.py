"""Take up annotations that exist already, in order to split them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow.compute as pc

from adverb_mining import defaults
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.dataset.annotation_files import (
    all_annotation_files,
    annotations_name,
    read_annotations,
    read_set_aside,
    recorded_provenance,
)
from adverb_mining.dataset.annotations import Annotations, counted
from adverb_mining.dataset.filters import drop_rare_adverbs
from adverb_mining.dataset.other_captions import read_other_captions
from adverb_mining.dataset.verdict_column import JUDGED_WRONG, is_wrong
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.tables.inputs import Input, on_disk
from adverb_mining.provenance import Stage
from adverb_mining.resources import Source

_log = logging.getLogger(__name__)


def read_for_splitting(
    paths: Sequence[Input], folder: Path, clusters: Source | None, options: TableOptions
) -> tuple[list[Annotations], dict[str, Annotations]]:
    """Read corpora, each with all that its dataset knows of it.

    Args:
        paths: Datasets' folders and tables.
        folder: The dataset that the splits will go to.
        clusters: A folder of tables whose antonyms and kinds replace those that the annotations carry.
        options: What the user has said of the columns and the encoding.

    Returns:
        The corpora, and by name those of them that the folder holds already.
    """
    files = all_annotation_files(paths)
    corpora = read_annotations(files, clusters, options)
    in_place = {}
    for corpus in corpora:
        _drop_wrong_rows(corpus)
        _require_antonyms(corpus)
        target = folder / annotations_name(corpus.corpus)
        homes = on_disk(files)
        if target.exists():
            if not any(map(target.samefile, homes)) and not read_annotations([target])[0].rows.equals(corpus.rows):
                raise OutputError(f"{target}: holds other annotations, which would be lost. Give another `out`.")
            in_place[corpus.corpus] = corpus
            homes.append(target)
        _add_records(corpus, homes, clusters)
    return corpora, in_place


def read_with_records(paths: Sequence[Input]) -> list[Annotations]:
    """Read the corpora in `paths`, each with the provenance and the rows set aside that its dataset has."""
    files = all_annotation_files(paths)
    corpora = read_annotations(files)
    for corpus in corpora:
        _add_records(corpus, on_disk(files), clusters=None)
    return corpora


def after_restriction(corpus: Annotations, in_place: Mapping[str, Annotations]) -> Annotations:
    """Set aside the adverbs of a `corpus` that have become rare. If it is `in_place`, its stored rows stay whole."""
    corpus = drop_rare_adverbs(corpus, corpus.provenance.min_rows or defaults.MIN_ROWS)
    if corpus.corpus not in in_place:
        return corpus
    provenance = in_place[corpus.corpus].provenance.updated(
        only_clips=corpus.provenance.only_clips,
        missing_clips=corpus.provenance.missing_clips,
        stages_before_splitting=corpus.provenance.stages[-2:],
    )
    return replace(corpus, provenance=provenance)


def _add_records(corpus: Annotations, files: Sequence[Path], clusters: Source | None) -> None:
    """Give a corpus the provenance and the rows set aside of the first dataset that has it among these files."""
    for file in files:
        provenance = recorded_provenance([file]).get(corpus.corpus) if file.stem == corpus.corpus else None
        if provenance:
            corpus.provenance = provenance.of_stored_rows()
            corpus.set_aside = read_set_aside(file.resolve().parent.parent, corpus.corpus, clusters)
            corpus.other_captions = read_other_captions(file.resolve().parent.parent, corpus.corpus)
            return


def _drop_wrong_rows(corpus: Annotations) -> None:
    """A table of an audit's verdicts reads as annotations, and has the rows that were judged wrong."""
    wrong = len(corpus.rows.filter(is_wrong(corpus.rows)))
    if not wrong:
        return
    corpus.rows = corpus.rows.filter(pc.invert(is_wrong(corpus.rows)))
    stage = Stage.of("audit", "rows", len(corpus.rows), {JUDGED_WRONG: wrong})
    corpus.provenance = corpus.provenance.with_stage(stage)
    _log.warning(
        "%s: left out %d rows that were judged wrong. To make the corrections too, and to keep the rest of the "
        "dataset and its splits, run 'adverb-mining audit apply'.",
        corpus.corpus,
        wrong,
    )


def _require_antonyms(corpus: Annotations) -> None:
    unpaired = counted(corpus.rows["clustered_adverb"]).keys() - corpus.antonyms.keys()
    if unpaired:
        raise InputError(
            f"{corpus.corpus}: the adverb {min(unpaired)!r} has no antonym. Give your tables with `clusters`, where "
            f'antonyms.toml names its opposite or has the line unpaired = ["{min(unpaired)}"].'
        )
