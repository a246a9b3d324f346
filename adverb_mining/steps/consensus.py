"""Votes to labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from adverb_mining.consensus.vote_table import read_votes
from adverb_mining.consensus.votes import NoEstimate, consensus
from adverb_mining.io.output_file import ResultKind, refuse_one_name
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.resources import Source

_LABELS = ["item", "label", "probability"]
_VOTERS = ["voter", "votes", "reliability"]


@dataclass(frozen=True)
class Agreed:
    labels: pa.Table
    """item, label (yes, no, or tie) and the probability of yes, in the order of each item's first vote."""
    voters: pa.Table
    """voter, votes and reliability (null without an estimate), the most reliable first."""
    notes: list[str]


def audit_consensus(
    votes: Source, out: Source | None = None, *, voters_out: Source | None = None, method: str = "em"
) -> Agreed:
    """Label each item of a table of item, voter and vote, trusting each voter as far as the votes warrant.

    `method` is em (the spectral meta-learner, then EM), spectral or majority.
    Raises `NoEstimate` if the votes cannot show any voter's reliability.
    """
    path = Path(votes).expanduser()
    refuse_one_name(out, voters_out)
    with (
        ResultKind([".csv"], _LABELS).staged(out, [path]) as labels_file,
        ResultKind([".csv"], _VOTERS).staged(voters_out, [path], "voters_out") as voters_file,
    ):
        read = read_votes(path)
        try:
            found = consensus(read.items, read.voters, read.votes, method=method, names=read.voter_names.to_pylist())
        except NoEstimate as error:
            raise NoEstimate(f"{path}: {error} Add votes, or use --method majority.") from None
        probability = found.probability.round(6)
        label = pa.array(["no", "tie", "yes"]).take(np.sign(probability - 0.5).astype(int) + 1)
        labels = pa.table([read.item_names, label, probability], _LABELS)
        reliability = pa.array(found.reliability.round(4), from_pandas=True)
        voters = pa.table([read.voter_names, np.bincount(read.voters), reliability], _VOTERS)
        voters = voters.sort_by([("reliability", "descending"), ("votes", "descending")])
        for table, file in ((labels, labels_file), (voters, voters_file)):
            if file:
                write_csv(table, file)
    return Agreed(labels, voters, read.notes + found.notes)
