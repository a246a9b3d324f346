"""Everything that an audit's answers show."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from adverb_mining.audit.answers import UNAVAILABLE, UNSURE, read_all_answers
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.precision import Estimator, Precision
from adverb_mining.audit.verdicts import DISPUTED, UNANSWERED, decide
from adverb_mining.errors import InputError
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.schema import FORMAT_VERSION

if TYPE_CHECKING:
    from adverb_mining.audit.agreement import Agreement

_ROW_COLUMNS = ["item", "row_id", "corpus", "clip_id", "clustered_action", "clustered_adverb", "caption"]
_ADVERBS_NAMED = 5


@dataclass(frozen=True)
class AuditReport:
    overall: Precision
    adverbs: dict[str, Precision]
    corpora: dict[str, Precision]
    reviewers: dict[str, Precision]
    """What each reviewer's answers give alone."""
    stratified: bool
    method: str
    """How a row's answers became its verdict: "one reviewer", "majority" or "consensus"."""
    reliability: dict[str, float]
    """The balanced accuracy of each reviewer for whom the consensus has an estimate."""
    agreement: Agreement | None
    notes: list[str]
    rows: pd.DataFrame = field(repr=False)
    """The sample, with each row's verdict, its weight and every reviewer's answer."""

    def as_json(self) -> dict[str, Any]:
        figures = asdict(replace(self, rows=pd.DataFrame()))
        del figures["rows"]
        return {"format": "adverb-mining audit report", "format_version": FORMAT_VERSION} | figures


def make_report(audit: Audit) -> AuditReport:
    answers, notes = _answer_table(audit)
    verdicts = decide(answers)
    estimator = Estimator(audit, verdicts.of_rows)
    overall = estimator.overall()
    adverbs = {adverb: estimator.of_adverb(adverb) for adverb in estimator.adverbs}
    agreed = None
    if answers.shape[1] > 1:
        from adverb_mining.audit.agreement import agreement  # nltk takes a second to import

        agreed = agreement(answers)
    rows = audit.rows.select(_ROW_COLUMNS).to_pandas().assign(verdict=verdicts.of_rows, weight=estimator.weights())
    return AuditReport(
        overall,
        adverbs,
        {corpus: estimator.of_corpus(corpus) for corpus in estimator.corpora},
        {name: Estimator(audit, answers[name].fillna(UNANSWERED)).overall() for name in answers.columns},
        audit.stratified,
        verdicts.method,
        {name: value for name, value in verdicts.reliability.items() if not isnan(value)},
        agreed,
        [*_caveats(overall, adverbs if audit.stratified else {}), *verdicts.notes, *notes],
        rows.join(answers.add_prefix("answer: ")),
    )


def write_rows(report: AuditReport, path: Path) -> None:
    kind = ResultKind([".csv"], [*_ROW_COLUMNS, "verdict", "weight"], more_columns=True)
    table = pa.Table.from_pandas(report.rows, preserve_index=False)
    texts = pa.schema((one.name, pa.float64() if one.name == "weight" else pa.string()) for one in table.schema)
    with kind.replacing(path) as partial:
        write_csv(table.cast(texts), partial, for_excel=True)


def _answer_table(audit: Audit) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each of the sample's and a column for each reviewer, with notes on what is left out."""
    items, columns, notes = audit.items, {}, []
    for reviewer, answers in read_all_answers(audit.folder).items():
        if foreign := len(answers.keys() - items):
            notes.append(f"{foreign:,} of {reviewer}'s answers are to rows outside this sample, and are left out.")
        if foreign < len(answers):
            columns[reviewer] = [answers.get(item) for item in items]
    if not columns:
        raise InputError(f"{audit.folder}: no row of the sample has an answer. Run `audit review` or `audit import`.")
    return pd.DataFrame(columns, dtype=object), notes


def _caveats(overall: Precision, strata: dict[str, Precision]) -> list[str]:
    counts, notes = overall.counts, []
    if counts[UNANSWERED]:
        notes.append(f"Unfinished: {counts[UNANSWERED]:,} of {overall.sampled:,} rows have no answer yet.")
    if overall.judged and counts[UNSURE] + counts[UNAVAILABLE]:
        notes.append("Unsure and unavailable rows are left out, which assumes that they are like the judged ones.")
    if counts[DISPUTED]:
        notes.append("A disputed row, on which the reviewers are evenly split, counts as half right.")
    if overall.judged and (missing := [adverb for adverb, figures in strata.items() if not figures.judged]):
        share = sum(strata[adverb].population for adverb in missing) / overall.population
        named = ", ".join(missing[:_ADVERBS_NAMED]) + ", ..." * (len(missing) > _ADVERBS_NAMED)
        notes.append(
            f"No row is judged for {named} ({share:.1%} of the dataset). "
            "The estimate leaves that part out, and the interval allows it any precision."
        )
    return notes
