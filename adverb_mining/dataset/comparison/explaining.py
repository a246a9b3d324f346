"""Give a reason to every annotation that only one of two sets has."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.comparison.compared import DIFFERENCES, Compared, summarise
from adverb_mining.dataset.comparison.pairing import PairedSets
from adverb_mining.dataset.comparison.reasons import UNSETTLED, reasons_from_rows
from adverb_mining.dataset.comparison.recorded_job import MiningHints, recorded_job
from adverb_mining.dataset.comparison.source_captions import CaptionFinder
from adverb_mining.dataset.comparison.tracing import RowTracer
from adverb_mining.io.executors import Workers
from adverb_mining.mining.runner import Runner
from adverb_mining.progress import Progress

_OTHER_SIDE = {"A": "B", "B": "A"}


def explain_differences(
    sets: PairedSets, hints: MiningHints, finder: CaptionFinder, workers: int | None, progress: Progress
) -> Compared:
    """Return the comparison of two sets, with the reason for each annotation that one of them lacks.

    Args:
        sets: The sets, with their differences.
        hints: What the user says of how they were mined.
        finder: Finds the captions that they were built from.
        workers: How many processes may parse.
        progress: Is told of the mining.
    """
    corpora = []
    tables = []
    with Workers(workers) as pool, TemporaryDirectory() as scratch:
        explainer = _Explainer(hints, finder, pool, Path(scratch), progress)
        for pair in sets.pairs:
            only_a = explainer.explain(pair.difference.only_a, only_in="A", having=pair.a, lacking=pair.b)
            only_b = explainer.explain(pair.difference.only_b, only_in="B", having=pair.b, lacking=pair.a)
            differences = pa.concat_tables([only_a, only_b])
            corpora.append(summarise(pair, differences))
            tables.append(differences)
    notes = list(dict.fromkeys(sets.notes + explainer.notes))
    return Compared(corpora, pa.concat_tables(tables), notes, path=None)


@dataclass
class _Explainer:
    """Explains the rows of one side at a time, and collects notes on what it could not explain in full."""

    hints: MiningHints
    finder: CaptionFinder
    workers: Workers
    scratch: Path
    progress: Progress
    notes: list[str] = field(default_factory=list)

    def explain(self, missing: pa.Table, only_in: str, having: Annotations, lacking: Annotations) -> pa.Table:
        """Return the `missing` rows, which are `only_in` the set `having`, with the reasons that `lacking` has none."""
        name = f"{lacking.corpus} in {_OTHER_SIDE[only_in]}"
        job = None
        if missing.num_rows:
            job, notes = recorded_job(lacking.provenance, self.hints, name)
            self.notes += notes
        if job is None:
            reasons = reasons_from_rows(missing, lacking)
        else:
            tracer = RowTracer(lacking, Runner(job, self.workers, self.scratch), self.progress)
            reasons = tracer.reasons(missing, having.rows, partial(self.finder.captions_of, lacking))
        if UNSETTLED in pc.unique(reasons["reason"]).to_pylist():
            self.notes.append(f'To settle "{UNSETTLED}", give `captions` the files that {name} was built from.')
        sides = pa.repeat(only_in, missing.num_rows)
        return pa.table([sides, *reasons.columns, *missing.columns], DIFFERENCES)
