"""What two sets of annotations share, and why they differ."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining import resources
from adverb_mining.corpora import sources
from adverb_mining.corpora.known import in_order
from adverb_mining.dataset.annotation_files import annotation_files, read_annotations, recorded_provenance
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.comparison.differences import difference, pair_corpora
from adverb_mining.dataset.comparison.reasons import REASONS, UNSETTLED, Explainer, reasons_from_rows
from adverb_mining.dataset.comparison.source_captions import CaptionFinder
from adverb_mining.errors import InputError
from adverb_mining.io.executors import Workers
from adverb_mining.io.output_file import ResultKind, write_table
from adverb_mining.mining.pipeline import describe
from adverb_mining.mining.runner import Runner
from adverb_mining.mining.shards import MiningJob, make_job
from adverb_mining.progress import Progress, silent
from adverb_mining.provenance import Provenance
from adverb_mining.resources import Source
from adverb_mining.schema import ANNOTATIONS, FORMAT_VERSION
from adverb_mining.vocabulary.recipe import load_recipe

DIFFERENCES = pa.schema(
    [("only_in", pa.string()), *REASONS, *ANNOTATIONS],
    metadata=ANNOTATIONS.metadata | {b"adverb_mining.table": b"differences"},
)
_DIFFERENCES_FILE = ResultKind([".csv", ".parquet"], DIFFERENCES.names)


@dataclass(frozen=True)
class ComparedCorpus:
    corpus_a: str
    corpus_b: str
    rows_a: int
    rows_b: int
    """These two count rows. The others count annotations, of which a set may repeat some."""
    shared: int
    only_a: int
    only_b: int
    by_adverb: dict[str, dict[str, int]]
    reasons: list[dict[str, Any]]
    """For each side, reason and rule: its `rows` and an `example`."""


@dataclass(frozen=True)
class Compared:
    corpora: list[ComparedCorpus]
    differences: pa.Table
    """Each annotation that only one set has, with the reason that the other lacks it."""
    notes: list[str]
    """What was not compared, or could not be explained in full."""
    path: Path | None

    def as_json(self) -> dict[str, Any]:
        corpora, path = list(map(asdict, self.corpora)), self.path and str(self.path)
        return {"format_version": FORMAT_VERSION, "corpora": corpora, "notes": self.notes, "path": path}


def compare(
    a: Source,
    b: Source,
    out: Source | None = None,
    *,
    captions: Source | Iterable[Source] = (),
    recipe: str | None = None,
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Compared:
    """Compare two sets of annotations: dataset folders, the authors' folders, or tables.

    Args:
        out: A .csv or .parquet file for every annotation that only one set has.
        captions: The sources that a set was built from, if they are not the cached or the sample's.
        recipe: The recipe to judge by, for a set that records none. A build is judged by its own.
        clusters, model, columns: As the set was built with.
    """
    path = _DIFFERENCES_FILE.path(out) if out else None
    files = [annotation_files(Path(source).expanduser()) for source in (a, b)]
    sets = dict(zip("AB", map(_read, files), strict=True))
    if not (pairs := pair_corpora(*sets.values())):
        raise InputError(f"{a} and {b} share no corpus and no clip. Give two sets of annotations of the same clips.")
    notes = [
        f"Not compared: {one.corpus} is only in {side} ({len(one.rows):,} rows)."
        for place, (side, corpora) in enumerate(sets.items())
        for one in corpora
        if not any(one is pair[place] for pair in pairs)
    ]
    located = sources.locate(captions, progress) if captions else {}
    found = [difference(one.rows, other.rows) for one, other in pairs]
    clips = pc.unique(pa.concat_tables(rows for one in found for rows in (one.only_a, one.only_b))["clip_id"])
    with ExitStack() as stack:
        inputs = [file for listed in (*files, *located.values()) for file in listed]
        target = stack.enter_context(_DIFFERENCES_FILE.staged(path, inputs))
        pool, scratch = stack.enter_context(Workers(workers)), Path(stack.enter_context(TemporaryDirectory()))
        finder = CaptionFinder(located, columns, clips)

        def explained(missing: pa.Table, side: str, having: Annotations, lacking: Annotations) -> pa.Table:
            name = f"{lacking.corpus} in {'B' if side == 'A' else 'A'}"
            if len(missing) and (job := _job_of(lacking, name, recipe, clusters, model, notes)):
                explainer = Explainer(lacking, Runner(job, pool, scratch), progress)
                reasons = explainer.reasons(missing, having.rows, partial(finder.of, lacking))
            else:
                reasons = reasons_from_rows(missing, lacking)
            if UNSETTLED in pc.unique(reasons["reason"]).to_pylist():
                notes.append(f'To settle "{UNSETTLED}", give --captions the files that {name} was built from.')
            return pa.table([pa.repeat(side, len(missing)), *reasons.columns, *missing.columns], DIFFERENCES)

        corpora, tables = [], []
        for (one, other), sides in zip(pairs, found, strict=True):
            rows = pa.concat_tables(
                [explained(sides.only_a, "A", one, other), explained(sides.only_b, "B", other, one)]
            )
            sizes = len(one.rows), len(other.rows), len(sides.shared), len(sides.only_a), len(sides.only_b)
            corpora.append(ComparedCorpus(one.corpus, other.corpus, *sizes, sides.by_adverb(), _tally(rows)))
            tables.append(rows)
        differences = pa.concat_tables(tables)
        if path and target:
            write_table(differences, target, path.suffix)
    return Compared(corpora, differences, list(dict.fromkeys(notes)), path)


def _read(files: list[Path]) -> list[Annotations]:
    corpora, recorded = read_annotations(files), recorded_provenance(files)
    for one in corpora:
        one.provenance = recorded.get(one.corpus, Provenance())
    return sorted(corpora, key=lambda one: in_order(one.corpus))


def _job_of(
    corpus: Annotations, name: str, recipe: str | None, clusters: Source | None, model: Source | None, notes: list[str]
) -> MiningJob | None:
    """Return the job that mined a corpus, as nearly as it can be had, and note where it is not the same."""
    provenance = corpus.provenance
    if not provenance.parser or not provenance.recipe:
        return make_job(recipe, clusters, model, keep_rejected=True) if recipe else None
    # The options are for the set that needs them: the other may be a build with the bundled tables or parser.
    recipe = provenance.recipe.name
    if (resources.CLUSTERS / "recipes" / f"{recipe}.toml").is_file():
        clusters = None if load_recipe(recipe).digest == provenance.recipe.sha256 else clusters
    elif not clusters:
        notes.append(f"{name} was built with a recipe of its own. To see its rules at work, give --clusters.")
        return None
    job = make_job(
        recipe, clusters, None if provenance.parser.as_dict() == describe(None) else model, keep_rejected=True
    )
    for key, what, option in (("recipe", "other tables", "--clusters"), ("parser", "another parser", "--model")):
        if getattr(job, f"{key}_fingerprint").sha256 != getattr(provenance, key).sha256:
            notes.append(
                f"{name} was built with {what}, so reasons may be wrong. Give its {option}, or build it again."
            )
    return job


def _tally(rows: pa.Table) -> list[dict[str, Any]]:
    keys = ["only_in", "reason", "rule"]
    numbered = rows.select(keys).append_column("place", pa.array(range(len(rows)), pa.int64()))
    groups = numbered.group_by(keys).aggregate([("place", "count"), ("place", "min")])
    groups = groups.sort_by([("only_in", "ascending"), ("place_count", "descending"), ("place_min", "ascending")])
    shown = ["clip_id", "clustered_action", "clustered_adverb", "caption", "detail"]
    examples = rows.select(shown).take(groups["place_min"]).to_pylist()
    return [
        {key: group[key] for key in keys} | {"rows": group["place_count"], "example": example}
        for group, example in zip(groups.to_pylist(), examples, strict=True)
    ]
