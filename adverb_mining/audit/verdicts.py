"""One verdict for each row, from the answers of any number of reviewers."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from adverb_mining.audit.answers import JUDGEMENTS, RIGHT, UNAVAILABLE, UNSURE, WRONG_ACTION, WRONG_ADVERB

DISPUTED, UNANSWERED = "disputed", "unanswered"
CREDIT = {RIGHT: 1.0, WRONG_ACTION: 0.0, WRONG_ADVERB: 0.0, DISPUTED: 0.5}
"""Disputed rows are the doubtful ones, so leaving them out would flatter the dataset."""
_REVIEWERS_FOR_CONSENSUS = 3


@dataclass
class Verdicts:
    of_rows: pd.Series
    method: str
    """ "one reviewer", "majority" or "consensus"."""
    reliability: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def decide(answers: pd.DataFrame) -> Verdicts:
    """`answers` has a column for each reviewer. Unsure and unavailable are abstentions."""
    counts = {answer: answers.isin([answer]).sum(axis=1) for answer in (*JUDGEMENTS, UNSURE, UNAVAILABLE)}
    judged = answers.isin(JUDGEMENTS)
    support = (counts[RIGHT] / judged.sum(axis=1)).to_numpy(float, copy=True)
    verdicts = Verdicts(pd.Series(), "one reviewer" if answers.shape[1] == 1 else "majority")
    if judged.any().sum() >= _REVIEWERS_FOR_CONSENSUS:
        rows = judged.any(axis=1).to_numpy()
        support[rows] = _weigh(answers.loc[rows, judged.any()], support[rows], verdicts)
    # Where the action is absent there is no adverb to judge, so a tie goes to the action.
    fault = np.where(counts[WRONG_ADVERB] > counts[WRONG_ACTION], WRONG_ADVERB, WRONG_ACTION)
    cases = np.isclose(support, 0.5), support > 0.5, support < 0.5, counts[UNSURE] > 0, counts[UNAVAILABLE] > 0
    labels = np.select(cases, [DISPUTED, RIGHT, fault, UNSURE, UNAVAILABLE], UNANSWERED)
    verdicts.of_rows = pd.Series(labels, answers.index)
    return verdicts


def _weigh(answers: pd.DataFrame, majority: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    """Return each row's probability of being right, and note in `verdicts` how it was found."""
    from adverb_mining.consensus.votes import NoEstimate, consensus

    items, voters = np.nonzero(answers.isin(JUDGEMENTS).to_numpy())
    votes = answers.isin([RIGHT]).to_numpy()[items, voters]
    try:
        found = consensus(items, voters, votes, names=list(answers.columns))
    except NoEstimate as error:
        verdicts.notes.append(f"{error} The majority decides each row.")
        return majority
    verdicts.method = "consensus"
    verdicts.reliability = dict(zip(answers.columns, map(float, found.reliability), strict=True))
    verdicts.notes += found.notes
    # With most rows right, the prior alone could outvote a lone "wrong". No row gets a verdict that no one gave.
    return np.where((majority == 0) | (majority == 1), majority, found.probability)
