"""Find the rows of a dataset that an audit's verdicts are about.

A verdict is about a clip, an action and an adverb, so it holds for a rebuilt dataset whatever caption that gives.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.audit.answers import JUDGEMENTS, RIGHT
from adverb_mining.audit.applying.audited_dataset import AuditedDataset
from adverb_mining.audit.audit_manifest import KnownLabels
from adverb_mining.audit.corrections import LabelPair
from adverb_mining.audit.findings import Findings, has_correction
from adverb_mining.audit.verdicts import CREDIT, DISPUTED, UNANSWERED
from adverb_mining.dataset.annotations import KEY, videos
from adverb_mining.errors import InputError

_SAME_TIME = 1.0
"""A build gives one span to the captions of a clip whose times differ by under a second."""


class RowKey(NamedTuple):
    """What a row says."""

    corpus: str
    clip_id: str
    action: str
    adverb: str


class _Footage(NamedTuple):
    video: str | None
    start: float | None
    end: float | None


@dataclass(frozen=True)
class Judgement:
    """What the reviewers found of one row.

    Attributes:
        verdict: The row's verdict.
        correction: The right action and adverb, if it is wrong and they agree on those.
        was_correction_offered: Whether anyone gave another word.
        reviewers: Those who judged it right or wrong.
    """

    verdict: str
    correction: LabelPair | None
    was_correction_offered: bool
    reviewers: frozenset[str]


@dataclass(frozen=True)
class Matched:
    """The answered rows of an audit that a dataset has.

    Attributes:
        judgements: The judgement of each.
        neighbours: The verdict so far, or None, of every row that the dataset has of their clips.
        missing: The number of answered rows that the dataset lacks.
    """

    judgements: dict[RowKey, Judgement]
    neighbours: dict[RowKey, str | None]
    missing: int


def match(findings: Findings, dataset: AuditedDataset, labels: KnownLabels) -> Matched:
    """Match the `findings` of an audit to a `dataset` with these `labels`, or raise an error if no row is there."""
    sample = findings.audit.rows
    columns = [*KEY, "youtube_id", "start_time", "end_time", "verdict"]
    rows = pa.concat_tables(table.select(columns) for table in dataset.tables())
    rows = rows.filter(pc.is_in(rows["clip_id"], pc.unique(sample["clip_id"])))
    rows = rows.group_by(columns, use_threads=False).aggregate([])
    footage = defaultdict(list)
    for key, shown in zip(_keys(rows), _footage(rows), strict=True):
        footage[key].append(shown)

    found = defaultdict(list)
    missing = 0
    for key, seen, judgement in zip(_keys(sample), _footage(sample), _judgements(findings, labels), strict=True):
        if judgement.verdict == UNANSWERED:
            continue
        if any(_is_same(seen, shown) for shown in footage[key]):
            found[key].append(judgement)
        else:
            missing += 1
    if not found:
        raise InputError(
            f"{dataset.path}: has none of the {missing:,} answered rows of {findings.audit.folder}, which is an audit "
            f"of {', '.join(findings.audit.population)}. Give the dataset that the sample was drawn from."
        )
    return Matched(
        judgements={key: _combined(judgements) for key, judgements in found.items()},
        neighbours=dict(zip(_keys(rows), rows["verdict"].to_pylist(), strict=True)),
        missing=missing,
    )


def _keys(rows: pa.Table) -> list[RowKey]:
    return list(map(RowKey, *(rows[name].to_pylist() for name in KEY)))


def _footage(rows: pa.Table) -> list[_Footage]:
    named_videos = pc.if_else(rows["youtube_id"].is_valid(), videos(rows), None)
    return list(map(_Footage, named_videos.to_pylist(), rows["start_time"].to_pylist(), rows["end_time"].to_pylist()))


def _is_same(seen: _Footage, shown: _Footage) -> bool:
    """Two datasets can give one id to different clips. What only one of them says is not compared."""
    if seen.video and shown.video and seen.video != shown.video:
        return False
    for first, second in ((seen.start, shown.start), (seen.end, shown.end)):
        if first is not None and second is not None and abs(first - second) > _SAME_TIME:
            return False
    return True


def _judgements(findings: Findings, labels: KnownLabels) -> list[Judgement]:
    judgements = []
    corrections = findings.corrections(labels)
    for verdict, correction, answers in zip(findings.verdicts.of_rows, corrections, findings.answers, strict=True):
        reviewers = frozenset(reviewer for reviewer, answer in answers.items() if answer.choice in JUDGEMENTS)
        judgements.append(Judgement(verdict, correction, has_correction(answers), reviewers))
    return judgements


def _combined(judgements: list[Judgement]) -> Judgement:
    """One judgement of a row that a table repeats, and that the sample may therefore hold twice."""
    judged = [judgement for judgement in judgements if judgement.verdict in CREDIT]
    if not judged:
        return judgements[0]
    verdicts = {judgement.verdict for judgement in judged}
    corrections = {judgement.correction for judgement in judged if judgement.correction}
    reviewers: frozenset[str] = frozenset().union(*(judgement.reviewers for judgement in judged))
    was_offered = any(judgement.was_correction_offered for judgement in judged)
    if len(verdicts) > 1 and verdicts & {RIGHT, DISPUTED}:
        return Judgement(DISPUTED, None, was_offered, reviewers)
    correction = corrections.pop() if len(corrections) == 1 else None
    return Judgement(judged[0].verdict, correction, was_offered, reviewers)
