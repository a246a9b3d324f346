"""How far reviewers agree, beyond chance."""

from dataclasses import dataclass
from itertools import combinations

import pandas as pd
from nltk.metrics.agreement import AnnotationTask

from adverb_mining.audit.answers import JUDGEMENTS, RIGHT

_MOST_REVIEWERS_IN_PAIRS = 10


@dataclass(frozen=True)
class Pair:
    reviewers: tuple[str, str]
    rows: int
    observed: float
    kappa: float | None
    """Cohen's, on right against wrong. None where every answer is the same."""


@dataclass(frozen=True)
class Agreement:
    rows: int
    """Those that two or more reviewers judged."""
    alpha: float | None
    """Krippendorff's, on right against wrong. None where every answer is the same."""
    alpha_with_fault: float | None
    """The same, with wrong action and wrong adverb as two answers."""
    pairs: list[Pair]


def agreement(answers: pd.DataFrame) -> Agreement:
    """`answers` has a column for each reviewer. Unsure and unavailable count as missing."""
    judged = answers.isin(JUDGEMENTS)
    faults = answers.where(judged)[judged.sum(axis=1) > 1]
    binary = faults.mask(faults.notna() & (faults != RIGHT), "wrong")
    pairs = []
    for names in combinations(answers.columns, 2) if answers.shape[1] <= _MOST_REVIEWERS_IN_PAIRS else ():
        if len(shared := binary[list(names)].dropna()):  # nltk's kappa needs both answers for every row
            task, observed = _task(shared), float((shared[names[0]] == shared[names[1]]).mean())
            pairs.append(Pair(names, len(shared), observed, task.kappa() if len(task.K) > 1 else None))
    alpha, with_fault = (float(task.alpha()) if len(task.K) > 1 else None for task in map(_task, (binary, faults)))
    return Agreement(len(faults), alpha, with_fault, pairs)


def _task(answers: pd.DataFrame) -> AnnotationTask:
    return AnnotationTask([(name, row, answer) for name in answers for row, answer in answers[name].dropna().items()])
