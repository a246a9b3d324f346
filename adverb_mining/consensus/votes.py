"""Labels and voters' reliabilities from yes/no votes alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from adverb_mining.consensus.ballots import Ballots
from adverb_mining.consensus.blocs import MIN_VOTERS, Blocs, find_blocs
from adverb_mining.consensus.em import refine
from adverb_mining.consensus.spectral import Floats
from adverb_mining.errors import InputError

METHODS = ("em", "spectral", "majority")
_NAMED = 5
_MAX_RANK = 2
"""The truth, and one habit that some voters share. A third column gained nothing on real votes."""


class NoEstimate(InputError):
    """The votes cannot show how reliable any voter is."""


@dataclass(frozen=True)
class Consensus:
    probability: Floats
    """For each item, the probability of yes. Without EM, it is the weighted share of yes votes."""
    reliability: Floats
    """For each voter, the balanced accuracy, or NaN where there is no estimate."""
    notes: list[str]


def consensus(
    items: NDArray[np.integer[Any]],
    voters: NDArray[np.integer[Any]],
    votes: NDArray[np.bool_],
    *,
    method: str = "em",
    names: Sequence[str] | None = None,
) -> Consensus:
    """Items and voters are codes from 0, with one entry a vote. `names` names the voters in the notes."""
    if method not in METHODS:
        raise InputError(f"No method is named {method!r}. Choose from {', '.join(METHODS)}.")
    if not len(votes):
        raise NoEstimate("No estimate of reliability: there are no votes.")
    places = np.asarray(items, np.int32), np.asarray(voters, np.int32)
    ballots = Ballots(sparse.csr_array((np.where(votes, 1.0, -1.0), places)))
    size = len(ballots.counts)
    if method == "majority":
        return Consensus(ballots.weighted_vote(np.ones(size)), np.full(size, np.nan), [])
    _refuse_too_few(ballots)
    blocs = find_blocs(ballots)
    merged = blocs.ballots
    notes = _notes(ballots, blocs, names or [f"voter {code}" for code in range(size)])
    if not (skill := merged.skill(_MAX_RANK)).any():
        raise NoEstimate("No estimate of reliability: the voters agree no more often than chance would have them.")
    # The small equal share lets voters without an estimate settle the items that only they saw.
    probability = merged.weighted_vote(skill + 1e-3 * skill.max())
    if method == "em":
        probability, accuracy = refine(merged, np.sign(probability - 0.5) / 2 + 0.5)
    else:
        # u is sqrt(1 - b^2) * (2 * balanced accuracy - 1), where b is the mean of the true signs.
        spread = max(np.sign(probability - 0.5).std(), 1e-6)
        accuracy = 0.5 + np.clip(skill / spread, -1, 1) / 2
    reliability = 0.5 + blocs.side * (accuracy[blocs.of_voter] - 0.5)
    return Consensus(probability, np.where(ballots.comparable, reliability, np.nan), notes)


def _refuse_too_few(ballots: Ballots) -> None:
    needs = "No estimate of reliability: it takes three voters"
    if (voting := np.count_nonzero(ballots.counts)) < MIN_VOTERS:
        raise NoEstimate(f"{needs}, not {voting}.")
    if (varying := np.count_nonzero(ballots.variances)) < MIN_VOTERS:
        raise NoEstimate(f"{needs} who each vote both ways, not {varying}.")
    if (comparable := ballots.comparable.sum()) < MIN_VOTERS:
        raise NoEstimate(f"{needs} who share items with one another, not {comparable}.")


def _notes(ballots: Ballots, blocs: Blocs, names: Sequence[str]) -> list[str]:
    def listed(chosen: NDArray[np.bool_]) -> str:
        codes = np.flatnonzero(chosen)
        more = f" and {len(codes) - _NAMED:,} more" if len(codes) > _NAMED else ""
        return ", ".join(names[code] for code in codes[:_NAMED]) + more

    notes = []
    if (constant := (ballots.counts > 0) & (ballots.variances == 0)).any():
        notes.append(f"No estimate for a voter who never varies: {listed(constant)}.")
    if (alone := (ballots.variances > 0) & ~ballots.comparable).any():
        notes.append(f"No estimate for a voter who shares no item with another who varies: {listed(alone)}.")
    sizes = np.bincount(blocs.of_voter)
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
    notes += [
        f"Counted as one voter, as they move as one: {listed(blocs.of_voter == one)}." for one in largest[:_NAMED]
    ]
    if len(largest) > _NAMED:
        notes.append(f"{len(largest) - _NAMED:,} more groups were each counted as one voter.")
    return notes


combine_votes = consensus
"""Its name at the top level, where `consensus` is this package."""
