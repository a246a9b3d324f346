"""Read two sets of annotations, and pair each corpus of one with its counterpart in the other."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.known import in_order
from adverb_mining.dataset.annotation_files import all_annotation_files, read_annotations, recorded_provenance
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.comparison.differences import Difference, find_difference
from adverb_mining.errors import InputError
from adverb_mining.io.tables.inputs import Input, on_disk
from adverb_mining.provenance import Provenance


class CorpusPair(NamedTuple):
    """One corpus as each set has it, and how the two differ."""

    a: Annotations
    b: Annotations
    difference: Difference


@dataclass(frozen=True)
class PairedSets:
    """Two sets of annotations, corpus by corpus."""

    pairs: list[CorpusPair]
    files: list[Path]
    """The files that both were read from."""
    notes: list[str]
    """A note on each corpus that has no counterpart."""

    def differing_clips(self) -> pa.Array:
        """Return the ids of the clips with an annotation that only one set has."""
        tables = []
        for pair in self.pairs:
            tables += [pair.difference.only_a, pair.difference.only_b]
        return pc.unique(pa.concat_tables(tables)["clip_id"])


def pair_sets(a: list[Input], b: list[Input]) -> PairedSets:
    """Read the sets `a` and `b`, each of folders or tables, and compare the corpora that both have."""
    files_a = all_annotation_files(a)
    files_b = all_annotation_files(b)
    corpora_a = _read_set(files_a)
    corpora_b = _read_set(files_b)
    pairs = []
    for corpus_a, corpus_b in _counterparts(corpora_a, corpora_b):
        pairs.append(CorpusPair(corpus_a, corpus_b, find_difference(corpus_a.rows, corpus_b.rows)))
    if not pairs:
        both = f"{a[0]} and {b[0]}"
        raise InputError(f"{both} share no corpus and no clip. Give two sets of annotations of the same clips.")
    notes = _note_unpaired(corpora_a, {pair.a.corpus for pair in pairs}, "A")
    notes += _note_unpaired(corpora_b, {pair.b.corpus for pair in pairs}, "B")
    return PairedSets(pairs, on_disk(files_a + files_b), notes)


def _read_set(files: list[Input]) -> list[Annotations]:
    corpora = read_annotations(files)
    recorded = recorded_provenance(files)
    for corpus in corpora:
        corpus.provenance = recorded.get(corpus.corpus, Provenance())
    return sorted(corpora, key=lambda corpus: in_order(corpus.corpus))


def _counterparts(corpora_a: list[Annotations], corpora_b: list[Annotations]) -> list[tuple[Annotations, Annotations]]:
    """Pair by name, and the rest by shared clips, since a file's name need not be its corpus's."""
    if len(corpora_a) == len(corpora_b) == 1:
        return [(corpora_a[0], corpora_b[0])]
    names_a = {corpus.corpus for corpus in corpora_a}
    b_by_name = {corpus.corpus: corpus for corpus in corpora_b}
    unpaired_b = [corpus for corpus in corpora_b if corpus.corpus not in names_a]
    pairs = []
    for corpus in corpora_a:
        if corpus.corpus in b_by_name:
            pairs.append((corpus, b_by_name[corpus.corpus]))
            continue
        overlaps = [_rows_of_shared_clips(corpus, other) for other in unpaired_b]
        if any(overlaps):
            closest = overlaps.index(max(overlaps))
            pairs.append((corpus, unpaired_b.pop(closest)))
    return pairs


def _rows_of_shared_clips(corpus: Annotations, other: Annotations) -> int:
    shared = pc.is_in(corpus.rows["clip_id"], pc.unique(other.rows["clip_id"]))
    return pc.sum(shared).as_py() or 0


def _note_unpaired(corpora: list[Annotations], paired: set[str], side: str) -> list[str]:
    notes = []
    for corpus in corpora:
        if corpus.corpus not in paired:
            notes.append(f"Not compared: {corpus.corpus} is only in {side} ({len(corpus.rows):,} rows).")
    return notes
