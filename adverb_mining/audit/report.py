"""The report on an audit: precision, agreement, and each row's verdict."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from math import isnan
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from adverb_mining.audit.answer_log import read_all_answers
from adverb_mining.audit.answers import UNAVAILABLE, UNSURE
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.precision import Estimator, Precision
from adverb_mining.audit.verdicts import DISPUTED, UNANSWERED, decide
from adverb_mining.errors import InputError
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.resources import Source
from adverb_mining.schema import FORMAT_VERSION

if TYPE_CHECKING:
    from adverb_mining.audit.agreement import ReviewerAgreement

_ROW_COLUMNS = ["item", "row_id", "corpus", "clip_id", "clustered_action", "clustered_adverb", "caption"]
_VERDICTS_FILE = ResultKind([".csv"], [*_ROW_COLUMNS, "verdict", "weight"], more_columns=True)
_MAX_NAMED_ADVERBS = 5


@dataclass(frozen=True)
class AuditReport:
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
        notes: Sentences on what the figures leave out or assume.
        rows: The sample, with each row's verdict, its weight and every reviewer's answer.
    """

    overall: Precision
    adverbs: dict[str, Precision]
    corpora: dict[str, Precision]
    reviewers: dict[str, Precision]
    stratified: bool
    method: str
    reliability: dict[str, float]
    agreement: ReviewerAgreement | None
    notes: list[str]
    rows: pd.DataFrame = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        """Return everything but the rows, as values that JSON can hold."""
        figures = asdict(replace(self, rows=pd.DataFrame()))  # asdict would copy the rows
        del figures["rows"]
        return {"format": "adverb-mining audit report", "format_version": FORMAT_VERSION, **figures}


def make_report(audit: Audit) -> AuditReport:
    """Read every reviewer's answers to an audit, and compute its report."""
    answers, answer_notes = _answer_table(audit)
    verdicts = decide(answers)
    estimator = Estimator(audit, verdicts.of_rows)
    overall = estimator.overall()
    adverbs = {adverb: estimator.of_adverb(adverb) for adverb in estimator.adverbs}
    reviewers = {}
    for reviewer in answers.columns:
        reviewers[reviewer] = Estimator(audit, answers[reviewer].fillna(UNANSWERED)).overall()

    notes = _unjudged_row_notes(overall)
    if audit.stratified:
        notes += _unjudged_adverb_notes(overall, adverbs)

    rows = audit.rows.select(_ROW_COLUMNS).to_pandas()
    rows = rows.assign(verdict=verdicts.of_rows, weight=estimator.weights())
    return AuditReport(
        overall=overall,
        adverbs=adverbs,
        corpora={corpus: estimator.of_corpus(corpus) for corpus in estimator.corpora},
        reviewers=reviewers,
        stratified=audit.stratified,
        method=verdicts.method,
        reliability={name: value for name, value in verdicts.reliability.items() if not isnan(value)},
        agreement=_agreement(answers),
        notes=notes + verdicts.notes + answer_notes,
        rows=rows.join(answers.add_prefix("answer: ")),
    )


def write_verdicts(report: AuditReport, out: Source) -> None:
    """Write a report's rows to the CSV file `out`."""
    table = pa.Table.from_pandas(report.rows, preserve_index=False)
    # A column with no values has no type yet.
    types = dict.fromkeys(table.column_names, pa.string())
    types["weight"] = pa.float64()
    with _VERDICTS_FILE.replacing(_VERDICTS_FILE.path(out)) as partial:
        write_csv(table.cast(pa.schema(types)), partial, for_excel=True)


def _answer_table(audit: Audit) -> tuple[pd.DataFrame, list[str]]:
    """Return the answers as a table of the sample's rows by reviewers, and notes on the answers that are left out."""
    items = audit.items
    columns = {}
    notes = []
    for reviewer, answers in read_all_answers(audit.folder).items():
        outside = len(answers.keys() - items)
        if outside:
            notes.append(f"{outside:,} of {reviewer}'s answers are to rows outside this sample, and are left out.")
        if outside < len(answers):
            columns[reviewer] = [answers[item].choice if item in answers else None for item in items]
    if not columns:
        raise InputError(
            f"{audit.folder}: no row of the sample has an answer. "
            "Run 'adverb-mining audit review' or 'adverb-mining audit import'."
        )
    return pd.DataFrame(columns, dtype=object), notes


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


def _unjudged_adverb_notes(overall: Precision, adverbs: dict[str, Precision]) -> list[str]:
    """Name the strata that the estimate leaves out."""
    unjudged = [adverb for adverb, figures in adverbs.items() if not figures.judged]
    if not unjudged or not overall.judged:
        return []
    share = sum(adverbs[adverb].population for adverb in unjudged) / overall.population
    named = ", ".join(unjudged[:_MAX_NAMED_ADVERBS])
    if len(unjudged) > _MAX_NAMED_ADVERBS:
        named += ", ..."
    return [
        f"No row is judged for {named} ({share:.1%} of the dataset). "
        "The estimate leaves that part out, and the interval allows it any precision."
    ]
