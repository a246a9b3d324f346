"""Measure how far reviewers agree, beyond chance."""

from dataclasses import dataclass
from itertools import combinations

import pandas as pd
from nltk.metrics.agreement import AnnotationTask

from adverb_mining.audit.answers import JUDGEMENTS, RIGHT

_MAX_REVIEWERS_IN_PAIRS = 10


@dataclass(frozen=True)
class PairAgreement:
    """The agreement of two reviewers, on right against wrong.

    Attributes:
        reviewers: Their names.
        rows: The number of rows that both judged.
        observed: The share of those rows on which they agree.
        kappa: Cohen's kappa, or None if every answer is the same.
    """

    reviewers: tuple[str, str]
    rows: int
    observed: float
    kappa: float | None


@dataclass(frozen=True)
class ReviewerAgreement:
    """The agreement of all reviewers.

    Attributes:
        rows: The number of rows that two or more reviewers judged.
        alpha: Krippendorff's alpha on right against wrong, or None if every answer is the same.
        alpha_with_fault: The same, with wrong action and wrong adverb as two answers.
        pairs: The agreement of each two reviewers who share a row. It is empty for over ten reviewers.
    """

    rows: int
    alpha: float | None
    alpha_with_fault: float | None
    pairs: list[PairAgreement]


def measure_agreement(answers: pd.DataFrame) -> ReviewerAgreement:
    """Measure agreement on `answers`, which has a column for each reviewer. Unsure and unavailable count as missing."""
    is_judged = answers.isin(JUDGEMENTS)
    is_shared = is_judged.sum(axis=1) > 1
    judgements = answers.where(is_judged)[is_shared]
    is_wrong = judgements.notna() & (judgements != RIGHT)
    right_or_wrong = judgements.mask(is_wrong, "wrong")
    return ReviewerAgreement(
        rows=len(judgements),
        alpha=_alpha(right_or_wrong),
        alpha_with_fault=_alpha(judgements),
        pairs=_pairs(right_or_wrong),
    )


def _pairs(answers: pd.DataFrame) -> list[PairAgreement]:
    if len(answers.columns) > _MAX_REVIEWERS_IN_PAIRS:
        return []
    pairs = []
    for first, second in combinations(answers.columns, 2):
        shared = answers[[first, second]].dropna()  # nltk's kappa needs both answers for every row
        if len(shared):
            observed = float((shared[first] == shared[second]).mean())
            pairs.append(PairAgreement((first, second), len(shared), observed, _kappa(shared)))
    return pairs


def _alpha(answers: pd.DataFrame) -> float | None:
    task = _annotation_task(answers)
    return float(task.alpha()) if _labels_vary(task) else None


def _kappa(answers: pd.DataFrame) -> float | None:
    task = _annotation_task(answers)
    return task.kappa() if _labels_vary(task) else None


def _labels_vary(task: AnnotationTask) -> bool:
    return len(task.K) > 1


def _annotation_task(answers: pd.DataFrame) -> AnnotationTask:
    triples = []
    for reviewer in answers.columns:
        for row, answer in answers[reviewer].dropna().items():
            triples.append((reviewer, row, answer))
    return AnnotationTask(triples)
