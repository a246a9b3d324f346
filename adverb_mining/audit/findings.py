"""What the answers to an audit say of each row of its sample."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from adverb_mining.audit.answer_log import read_all_answers
from adverb_mining.audit.answers import Answer, Answers
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.audit_manifest import KnownLabels
from adverb_mining.audit.verdicts import Verdicts, decide
from adverb_mining.errors import InputError

if TYPE_CHECKING:
    from adverb_mining.audit.corrections import LabelPair


@dataclass(frozen=True)
class Findings:
    """An audit's answers, and the verdicts that they give. Each list has an entry for each row of the sample.

    Attributes:
        audit: The sample.
        answers: Each row's answers, by reviewer.
        choices: A table of the rows by the reviewers, with each answer's choice.
        verdicts: The rows' verdicts.
        notes: Sentences on the answers that are left out.
    """

    audit: Audit
    answers: list[dict[str, Answer]]
    choices: pd.DataFrame
    verdicts: Verdicts
    notes: list[str]

    def corrections(self, labels: KnownLabels) -> list[LabelPair | None]:
        """Each row's right action and adverb in terms of these `labels`, if it is wrong and the reviewers agree."""
        if not any(map(has_correction, self.answers)):
            return [None] * len(self.answers)
        from adverb_mining.audit.corrections import Corrector, LabelPair  # the vocabulary is slow to load

        corrector = Corrector(labels)
        rows = self.audit.rows
        pairs = map(LabelPair, rows["clustered_action"].to_pylist(), rows["clustered_adverb"].to_pylist())
        corrections = []
        for pair, verdict, answers in zip(pairs, self.verdicts.of_rows, self.answers, strict=True):
            corrections.append(corrector.agreed(pair, verdict, answers.values()))
        return corrections


def has_correction(answers: dict[str, Answer]) -> bool:
    """Whether any of a row's `answers` gives another action or adverb."""
    return any(answer.action or answer.adverb for answer in answers.values())


def read_findings(audit: Audit) -> Findings:
    """Read every reviewer's answers to an `audit`, and decide each row."""
    items = audit.items
    reviewers: dict[str, Answers] = {}
    notes = []
    for reviewer, answers in read_all_answers(audit.folder).items():
        outside = len(answers.keys() - items)
        if outside:
            notes.append(f"{outside:,} of {reviewer}'s answers are to rows outside this sample, and are left out.")
        if outside < len(answers):
            reviewers[reviewer] = answers
    if not reviewers:
        raise InputError(
            f"{audit.folder}: no row of the sample has an answer. "
            "Run 'adverb-mining audit review' or 'adverb-mining audit import'."
        )

    by_row = []
    for item in items:
        by_row.append({reviewer: answers[item] for reviewer, answers in reviewers.items() if item in answers})
    choices = answer_table(by_row, list(reviewers), "choice")
    return Findings(audit, by_row, choices, decide(choices), notes)


def answer_table(by_row: list[dict[str, Answer]], reviewers: list[str], field: str) -> pd.DataFrame:
    """One `field` of the answers in `by_row`, as a table of the rows by the `reviewers`."""
    columns = {}
    for reviewer in reviewers:
        columns[reviewer] = [getattr(answers.get(reviewer), field, None) for answers in by_row]
    return pd.DataFrame(columns, dtype=object)
