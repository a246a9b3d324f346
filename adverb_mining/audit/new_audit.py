"""Start an audit: choose the corpora, draw a sample of their rows, and write it to a folder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from adverb_mining.audit.audit_folder import Audit, write_audit
from adverb_mining.audit.sampling import Design, Population
from adverb_mining.dataset.annotation_files import read_annotations
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.errors import InputError
from adverb_mining.resources import Source, as_paths


@dataclass(frozen=True)
class Sampled:
    """A sample that was drawn for an audit.

    Attributes:
        folder: The audit's folder.
        rows: The number of rows in the sample.
        population: The number of rows that it was drawn from.
        corpora: The corpora of those rows.
        margin: Half the width of the 95% interval, if the precision is as expected and every row is judged.
    """

    folder: Path
    rows: int
    population: int
    corpora: list[str]
    margin: float


def read_corpora(sources: Source | Sequence[Source], corpus: str | None) -> list[Annotations]:
    """Read the annotations in `sources`: those of every corpus, or only of the one named `corpus`."""
    paths = as_paths(sources)
    corpora = read_annotations(paths)
    if corpora and corpus is not None:
        by_name = {annotations.corpus: annotations for annotations in corpora}
        if corpus not in by_name:
            raise InputError(f"No corpus is named {corpus!r}. Choose from {', '.join(by_name)}.")
        corpora = [by_name[corpus]]
    if not any(len(annotations.rows) for annotations in corpora):
        raise InputError(f"{', '.join(map(str, paths))}: no rows to sample. Give annotations that have some.")
    return corpora


def draw_audit(corpora: Sequence[Annotations], design: Design, folder: Path) -> Sampled:
    """Draw a sample of this design from the corpora, and write it to the folder."""
    population = Population(pa.concat_tables(annotations.rows for annotations in corpora))
    rows, margin = population.draw(design)
    audit = Audit(folder, _with_antonyms(rows, corpora), population.sizes(), design.stratify)
    write_audit(audit, asdict(design))
    return Sampled(
        folder=folder,
        rows=len(rows),
        population=audit.population_rows,
        corpora=list(audit.population),
        margin=margin,
    )


def _with_antonyms(rows: pa.Table, corpora: Sequence[Annotations]) -> pa.Table:
    """The rows with the antonym of each one's adverb, which the page shows."""
    antonyms_by_corpus = {annotations.corpus: annotations.antonyms for annotations in corpora}
    antonyms = []
    for corpus, adverb in zip(rows["corpus"].to_pylist(), rows["clustered_adverb"].to_pylist(), strict=True):
        antonyms.append(antonyms_by_corpus[corpus].get(adverb))
    return rows.append_column("antonym", pa.array(antonyms, pa.string()))
