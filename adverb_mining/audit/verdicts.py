"""Give each row one verdict, from the answers of any number of reviewers."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from adverb_mining.audit.answers import ANSWERS, JUDGEMENTS, RIGHT, UNAVAILABLE, UNSURE, WRONG_ACTION, WRONG_ADVERB

DISPUTED = "disputed"
UNANSWERED = "unanswered"
VERDICTS = (*ANSWERS, DISPUTED, UNANSWERED)
CREDIT = {RIGHT: 1.0, WRONG_ACTION: 0.0, WRONG_ADVERB: 0.0, DISPUTED: 0.5}
"""How right each judged row counts as. Disputed rows are the doubtful ones, so leaving them out would flatter."""
_REVIEWERS_FOR_CONSENSUS = 3


@dataclass(frozen=True)
class Verdicts:
    """The verdicts on a sample, and how they were reached.

    Attributes:
        of_rows: Each row's verdict.
        method: "one reviewer", "majority" or "consensus".
        reliability: With the consensus, each reviewer's balanced accuracy, or NaN where there is no estimate.
        notes: Sentences on what the consensus could not estimate.
    """

    of_rows: pd.Series
    method: str
    reliability: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def decide(answers: pd.DataFrame) -> Verdicts:
    """Decide each row of `answers`, which has a column for each reviewer. Unsure and unavailable are abstentions."""
    is_judged = answers.isin(JUDGEMENTS)
    share_right = (_count(answers, RIGHT) / is_judged.sum(axis=1)).to_numpy(float)
    if is_judged.any().sum() >= _REVIEWERS_FOR_CONSENSUS:
        return _by_consensus(answers, share_right)
    method = "one reviewer" if len(answers.columns) == 1 else "majority"
    return Verdicts(_row_verdicts(answers, share_right), method)


def _by_consensus(answers: pd.DataFrame, share_right: np.ndarray) -> Verdicts:
    """Weigh each reviewer by an estimated reliability. Without an estimate, the majority decides."""
    from adverb_mining.consensus.votes import NoEstimate, consensus  # fewer reviewers need not wait for its libraries

    is_judged = answers.isin(JUDGEMENTS)
    judged_rows = is_judged.any(axis=1).to_numpy()
    judged = answers.loc[judged_rows, is_judged.any()]
    reviewers = list(judged.columns)
    items, voters = np.nonzero(judged.isin(JUDGEMENTS).to_numpy())
    votes = judged.isin([RIGHT]).to_numpy()[items, voters]
    try:
        result = consensus(items, voters, votes, names=reviewers)
    except NoEstimate as error:
        note = f"{error} The majority decides each row."
        return Verdicts(_row_verdicts(answers, share_right), "majority", notes=[note])

    probability = np.full(len(answers), np.nan)
    probability[judged_rows] = result.probability
    # With most rows right, the prior alone could outvote a lone "wrong". No row gets a verdict that no one gave.
    is_unanimous = (share_right == 0) | (share_right == 1)
    support = np.where(is_unanimous, share_right, probability)
    reliability = dict(zip(reviewers, result.reliability.tolist(), strict=True))
    return Verdicts(_row_verdicts(answers, support), "consensus", reliability, result.notes)


def _row_verdicts(answers: pd.DataFrame, support: np.ndarray) -> pd.Series:
    """Each row's verdict, given the support for "right": from 0 to 1, or NaN where no one judged the row."""
    # Where the action is absent there is no adverb to judge, so a tie goes to the action.
    fault = np.where(_count(answers, WRONG_ADVERB) > _count(answers, WRONG_ACTION), WRONG_ADVERB, WRONG_ACTION)
    cases = [
        (np.isclose(support, 0.5), DISPUTED),
        (support > 0.5, RIGHT),
        (support < 0.5, fault),
        (_count(answers, UNSURE) > 0, UNSURE),
        (_count(answers, UNAVAILABLE) > 0, UNAVAILABLE),
    ]
    conditions, verdicts = zip(*cases, strict=True)
    return pd.Series(np.select(conditions, verdicts, default=UNANSWERED), answers.index)


def _count(answers: pd.DataFrame, answer: str) -> pd.Series:
    """How many reviewers gave this answer to each row."""
    return answers.isin([answer]).sum(axis=1)
