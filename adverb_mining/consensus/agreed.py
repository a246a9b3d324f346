"""Turn a file of votes into a table of labels and a table of voters."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from adverb_mining.consensus.vote_table import VoteTable, read_votes
from adverb_mining.consensus.votes import Consensus, NoEstimate, consensus
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.reprs import Result, data_frame
from adverb_mining.io.user_file import File

if TYPE_CHECKING:
    import pandas as pd


LABELS_FILE = ResultKind([".csv"], ["item", "label", "probability"])
VOTERS_FILE = ResultKind([".csv"], ["voter", "votes", "reliability"])
_LABELS = ("no", "tie", "yes")
_PROBABILITY_DIGITS = 6
_RELIABILITY_DIGITS = 4


@dataclass(frozen=True)
class Agreed(Result):
    """The labels that a table of votes gives, and each voter's reliability.

    Attributes:
        labels: The columns item, label (yes, no or tie) and probability (of yes), in the order of each item's first
            vote.
        voters: The columns voter, votes and reliability (null without an estimate), the most reliable voter first.
        notes: Sentences on the rows that were left out, and on voters who have no estimate or were counted as one.
    """

    labels: pa.Table
    voters: pa.Table
    notes: list[str]

    def to_pandas(self) -> "pd.DataFrame":
        """Return the `labels` as a DataFrame."""
        return data_frame(self.labels)


def label_items(file: File, method: str) -> Agreed:
    """Read the votes in `file`, and combine them by `method`."""
    table = read_votes(file)
    try:
        result = consensus(table.items, table.voters, table.votes, method=method, names=table.voter_names.to_pylist())
    except NoEstimate as error:
        raise NoEstimate(f'{file}: {error} Add votes, or use `method="majority"`.') from None
    return Agreed(_label_table(table, result), _voter_table(table, result), table.notes + result.notes)


def _label_table(table: VoteTable, result: Consensus) -> pa.Table:
    probability = result.probability.round(_PROBABILITY_DIGITS)
    signs = np.sign(probability - 0.5).astype(int)
    labels = pa.array(_LABELS).take(signs + 1)
    return pa.table([table.item_names, labels, probability], LABELS_FILE.columns)


def _voter_table(table: VoteTable, result: Consensus) -> pa.Table:
    reliability = pa.array(result.reliability.round(_RELIABILITY_DIGITS), from_pandas=True)  # NaN becomes null
    voters = pa.table([table.voter_names, np.bincount(table.voters), reliability], VOTERS_FILE.columns)
    return voters.sort_by([("reliability", "descending"), ("votes", "descending")])
