"""Find the rows whose action and adverb a recipe does not find in their own caption."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import translated
from adverb_mining.dataset.comparison.judging import NO_CAPTION, CaptionJudge, claims_of
from adverb_mining.dataset.comparison.reasons import Reason
from adverb_mining.dataset.verdict_column import is_confirmed
from adverb_mining.io.executors import Workers
from adverb_mining.mining.runner import Runner
from adverb_mining.mining.shards import MiningJob
from adverb_mining.progress import Progress
from adverb_mining.schema import with_columns


@dataclass(frozen=True)
class CaptionCheck:
    """What the captions say of the rows.

    Attributes:
        faults: Why the recipe does not find a row, by the row's id.
        unjudged: The ids of the rows that have no caption, or no adverb to look for in it.
    """

    faults: dict[str, Reason]
    unjudged: set[str]

    def count_unjudged(self, rows: pa.Table) -> int:
        """Return how many of the `rows` could not be judged."""
        return len(self.unjudged.intersection(rows["row_id"].to_pylist()))


def check_captions(rows: pa.Table, job: MiningJob, workers: int | None, progress: Progress) -> CaptionCheck:
    """Judge rows by their captions, each of which is mined once.

    Args:
        rows: The rows, with distinct ids.
        job: Mines with the recipe, and keeps the rejected pairs.
        workers: How many processes may parse.
        progress: Is told of the mining.
    """
    has_adverb = rows["clustered_adverb"].is_valid()
    unjudged = set(rows["row_id"].filter(pc.invert(has_adverb)).to_pylist())
    labelled = rows.filter(pc.and_not(has_adverb, is_confirmed(rows)))  # a reviewer outweighs a caption
    vocabulary = job.recipe.vocabulary
    claimed = with_columns(
        labelled,
        clustered_action=_as_clusters(labelled["clustered_action"], vocabulary.actions),
        clustered_adverb=_as_clusters(labelled["clustered_adverb"], vocabulary.adverbs),
    )
    with Workers(workers) as pool, TemporaryDirectory() as scratch:
        judge = CaptionJudge(Runner(job, pool, Path(scratch)), "captions", progress)
        reasons = judge.reasons(claims_of(claimed))

    faults = {}
    for row_id, reason in zip(labelled["row_id"].to_pylist(), reasons, strict=True):
        if reason is None:
            continue
        if reason.reason == NO_CAPTION:
            unjudged.add(row_id)
        else:
            faults[row_id] = reason
    return CaptionCheck(faults, unjudged)


def _as_clusters(labels: pa.ChunkedArray, cluster_of_word: Mapping[str, str]) -> pa.ChunkedArray:
    """The recipe's cluster for each label. A set that says "chop" where the recipe says "cut" is not wrong."""
    clusters = dict(cluster_of_word)
    for cluster in cluster_of_word.values():
        clusters[cluster] = cluster
    return pc.coalesce(translated(pc.utf8_lower(labels), clusters), labels)
