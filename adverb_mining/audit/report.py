"""The report on an audit: precision, agreement, and each row's verdict."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from math import isnan
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from adverb_mining.audit.answers import UNAVAILABLE, UNSURE, Answer
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.audit_manifest import SampledPart
from adverb_mining.audit.findings import Findings, answer_table, has_correction, read_findings
from adverb_mining.audit.precision import Estimator, Precision
from adverb_mining.audit.score_interval import Floats
from adverb_mining.audit.verdicts import DISPUTED, UNANSWERED
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.reprs import Records, Result, named
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.resources import Source
from adverb_mining.schema import FORMAT_VERSION

if TYPE_CHECKING:
    from adverb_mining.audit.agreement import ReviewerAgreement

_ROW_COLUMNS = ["item", "row_id", "corpus", "clip_id", "clustered_action", "clustered_adverb", "caption"]
_VERDICTS_FILE = ResultKind([".csv"], [*_ROW_COLUMNS, "verdict", "weight"], more_columns=True)
_DETAIL_HEADINGS = {"action": "right action", "adverb": "right adverb", "note": "note"}
_MAX_NAMED_ADVERBS = 5


@dataclass(frozen=True)
class Remark:
    """An answer that has a correction or a note.

    Attributes:
        item: The id of its row in the sample.
        clip_id: The row's clip.
        pair: The row's action and adverb.
        reviewer: Who answered.
        answer: The `choice`, with the `action`, the `adverb` and the `note` as they were typed.
    """

    item: str
    clip_id: str
    pair: str
    reviewer: str
    answer: Answer


@dataclass(frozen=True)
class AuditReport(Result):
    """What an audit's answers show.

    Attributes:
        overall: The dataset's precision. It has the estimate `precision`, the ends `low` and `high` of its 95%
            interval, the numbers of rows `population`, `sampled` and `judged`, and the `counts` of each verdict.
        adverbs: The same for each adverb.
        corpora: The same for each corpus.
        reviewers: The dataset's precision by each reviewer's answers alone.
        stratified: Whether the sample was drawn from each adverb separately.
        method: How a row's answers became its verdict: "one reviewer", "majority" or "consensus".
        reliability: The balanced accuracy of each reviewer for whom the consensus has an estimate.
        agreement: Krippendorff's `alpha` and `alpha_with_fault` over the `rows` that several reviewers judged, and
            Cohen's kappa for their `pairs`. It is None if there is only one reviewer.
        part: The `split` and the `part` that the sample was drawn from, which all figures are then of. It is None
            for a sample of all the annotations.
        remarks: Each answer that has a correction or a note.
        notes: Sentences on what the figures leave out or assume.
        rows: The sample, with each row's verdict, its weight, its agreed `right_action` and `right_adverb`, and every
            reviewer's answer, corrections and note.
    """

    overall: Precision
    adverbs: dict[str, Precision]
    corpora: dict[str, Precision]
    reviewers: dict[str, Precision]
    stratified: bool
    method: str
    reliability: dict[str, float]
    agreement: ReviewerAgreement | None
    part: SampledPart | None
    remarks: list[Remark]
    notes: list[str]
    rows: pd.DataFrame = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        """Return everything but the rows, as values that JSON can hold."""
        figures = asdict(replace(self, rows=pd.DataFrame()))  # asdict would copy the rows
        del figures["rows"]
        return {"format": "adverb-mining audit report", "format_version": FORMAT_VERSION, **figures}

    def to_pandas(self) -> pd.DataFrame:
        """Return a copy of `rows`."""
        return self.rows.copy()

    def _facts(self) -> dict[str, Any]:
        return vars(self.overall) | {"method": self.method, "notes": self.notes}

    def _tables(self) -> dict[str, Records]:
        return {"corpora": named("corpus", self.corpora), "adverbs": named("adverb", self.adverbs)}


def make_report(audit: Audit) -> AuditReport:
    """Read every reviewer's answers to an audit, and compute its report."""
    findings = read_findings(audit)
    answers = findings.choices
    verdicts = findings.verdicts
    estimator = Estimator(audit, verdicts.of_rows)
    overall = estimator.overall()
    adverbs = {adverb: estimator.of_adverb(adverb) for adverb in estimator.adverbs}
    reviewers = {}
    for reviewer in answers.columns:
        reviewers[reviewer] = Estimator(audit, answers[reviewer].fillna(UNANSWERED)).overall()

    notes = _unjudged_row_notes(overall)
    if audit.stratified:
        notes += _unjudged_adverb_notes(overall, adverbs, audit.part)

    rows = _rows(findings, estimator.weights())
    return AuditReport(
        overall=overall,
        adverbs=adverbs,
        corpora={corpus: estimator.of_corpus(corpus) for corpus in estimator.corpora},
        reviewers=reviewers,
        stratified=audit.stratified,
        method=verdicts.method,
        reliability={name: value for name, value in verdicts.reliability.items() if not isnan(value)},
        agreement=_agreement(answers),
        part=audit.part,
        remarks=_remarks(findings),
        notes=notes + _correction_notes(findings, rows) + verdicts.notes + findings.notes,
        rows=rows,
    )


def write_verdicts(report: AuditReport, out: Source) -> None:
    """Write a report's rows to the CSV file `out`."""
    table = pa.Table.from_pandas(report.rows, preserve_index=False)
    # A column with no values has no type yet.
    types = dict.fromkeys(table.column_names, pa.string())
    types["weight"] = pa.float64()
    with _VERDICTS_FILE.replacing(_VERDICTS_FILE.path(out)) as partial:
        write_csv(table.cast(pa.schema(types)), partial, for_excel=True)


def _rows(findings: Findings, weights: Floats) -> pd.DataFrame:
    """The sample with its verdicts and agreed corrections, and then all that each reviewer gave."""
    audit = findings.audit
    corrections = findings.corrections(audit.labels)
    rows = audit.rows.select(_ROW_COLUMNS).to_pandas()
    rows = rows.assign(verdict=findings.verdicts.of_rows, weight=weights)
    rows = rows.join(findings.choices.add_prefix("answer: "))
    rows["right_action"] = pd.Series([pair.action if pair else None for pair in corrections], dtype=object)
    rows["right_adverb"] = pd.Series([pair.adverb if pair else None for pair in corrections], dtype=object)
    for name, heading in _DETAIL_HEADINGS.items():
        details = answer_table(findings.answers, list(findings.choices.columns), name)
        rows = rows.join(details.dropna(axis="columns", how="all").add_prefix(f"{heading}: "))
    return rows


def _remarks(findings: Findings) -> list[Remark]:
    remarks = []
    for row, answers in zip(findings.audit.rows.select(_ROW_COLUMNS).to_pylist(), findings.answers, strict=True):
        for reviewer, answer in answers.items():
            if answer.action or answer.adverb or answer.note:
                pair = f"{row['clustered_action']} {row['clustered_adverb']}"
                remarks.append(Remark(row["item"], row["clip_id"], pair, reviewer, answer))
    return remarks


def _correction_notes(findings: Findings, rows: pd.DataFrame) -> list[str]:
    """Say how many of the corrected rows have a correction that stands."""
    offered = sum(map(has_correction, findings.answers))
    if not offered:
        return []
    agreed = rows["right_adverb"].count()
    note = f"Rows with a correction: {offered:,}. They count as they were judged, before it."
    if agreed < offered:
        note += f" For {offered - agreed:,} the reviewers do not agree, or it is the row's own label."
    return [note]


def _agreement(answers: pd.DataFrame) -> ReviewerAgreement | None:
    if len(answers.columns) == 1:
        return None
    from adverb_mining.audit.agreement import measure_agreement  # nltk takes a second to import

    return measure_agreement(answers)


def _unjudged_row_notes(overall: Precision) -> list[str]:
    """Say how the rows that are neither right nor wrong were counted."""
    counts = overall.counts
    notes = []
    if counts[UNANSWERED]:
        notes.append(f"Unfinished: {counts[UNANSWERED]:,} of {overall.sampled:,} rows have no answer yet.")
    if overall.judged and (counts[UNSURE] or counts[UNAVAILABLE]):
        notes.append("Unsure and unavailable rows are left out, which assumes that they are like the judged ones.")
    if counts[DISPUTED]:
        notes.append("A disputed row, on which the reviewers are evenly split, counts as half right.")
    return notes


def _unjudged_adverb_notes(overall: Precision, adverbs: dict[str, Precision], part: SampledPart | None) -> list[str]:
    """Name the strata that the estimate leaves out."""
    unjudged = [adverb for adverb, figures in adverbs.items() if not figures.judged]
    if not unjudged or not overall.judged:
        return []
    share = sum(adverbs[adverb].population for adverb in unjudged) / overall.population
    named = ", ".join(unjudged[:_MAX_NAMED_ADVERBS])
    if len(unjudged) > _MAX_NAMED_ADVERBS:
        named += ", ..."
    return [
        f"No row is judged for {named} ({share:.1%} of {part or 'the dataset'}). "
        "The estimate leaves those rows out, and the interval allows them any precision."
    ]
