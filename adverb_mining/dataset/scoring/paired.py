"""Paired accuracy: whether a model tells an adverb's clips from its antonym's, among clips of one action.

A group is the rows of one corpus, one action and one antonym pair, with both sides present. A row's margin is its score
for the pair's first adverb less its score for the second. A group's figure is the share of its comparisons, of a row of
the first side with a row of the second, in which the first has the larger margin. Ties count as half. Paired accuracy
is the mean over groups, weighted by the rows of each group's smaller side.
"""

import numpy as np
import pyarrow as pa

from adverb_mining.dataset.codes import Codes, Mask, encode, renumber
from adverb_mining.dataset.scoring.labels import ACTION, Labels
from adverb_mining.dataset.scoring.metrics import Floats

CHANCE = 0.5
ROUNDING_NOISE = 1e-5
"""How far batching can move a float32 score, as a share of its size."""


class PairedGroups:
    """The groups of some rows. Rows whose antonym has no row of the same corpus and action are in none.

    Attributes:
        members: The positions of the rows that are in a group. The next three have a value for each of these.
        group: Its group.
        is_first: Whether it has the first adverb of its pair, in alphabetical order.
        side_rows: The number of rows on its own side of its group.
        first_adverb: For each group, the code of its pair's first adverb.
        first_rows: For each group, the number of rows on its first side.
        second_rows: The same for its second side.
        weight: For each group, the number of rows on its smaller side.
    """

    def __init__(self, rows: pa.Table, labels: Labels) -> None:
        self.rows = rows
        self.labels = labels
        adverbs = labels.adverb_codes(rows)
        first_adverbs = np.minimum(adverbs, labels.opposite[adverbs])
        is_first = adverbs == first_adverbs
        corpora, _ = encode(rows["corpus"])
        actions, action_names = encode(rows[ACTION])
        keys = (corpora * len(action_names) + actions) * len(labels.adverbs) + first_adverbs
        candidate, candidate_keys = encode(pa.array(keys))

        first_rows = np.bincount(candidate[is_first], minlength=len(candidate_keys))
        second_rows = np.bincount(candidate[~is_first], minlength=len(candidate_keys))
        has_both = (first_rows > 0) & (second_rows > 0)
        self.first_rows = first_rows[has_both]
        self.second_rows = second_rows[has_both]
        self.weight = np.minimum(self.first_rows, self.second_rows)
        self.first_adverb = np.asarray(candidate_keys)[has_both] % len(labels.adverbs)

        self.members = np.flatnonzero(has_both[candidate])
        group_of_candidate = np.cumsum(has_both) - 1
        self.group = group_of_candidate[candidate[self.members]]
        self.is_first = is_first[self.members]
        self.side_rows = np.where(self.is_first, self.first_rows[self.group], self.second_rows[self.group])

    def __len__(self) -> int:
        return len(self.weight)

    def sums(self, values: Floats | Codes) -> Floats:
        """Return each group's sum of the `values`, which has one for each member."""
        return np.asarray(np.bincount(self.group, values, len(self)), np.float64)

    def margins(self, scores: Floats) -> Floats:
        """Return each member's margin, from the `scores` of every row for every adverb.

        Rounding never decides a comparison that ought to tie. Rows of one clip share the first one's margin, and
        scores that depend on the clip in no group, beyond rounding, give margins of 0.
        """
        clips, _ = encode(self.rows["clip_id"].take(self.members))
        _, first_of_clip, clip_in_group = np.unique(
            clips * len(self) + self.group, return_index=True, return_inverse=True
        )
        scored_rows = self.members[first_of_clip[clip_in_group]]
        first_adverbs = self.first_adverb[self.group]
        first = scores[scored_rows, first_adverbs].astype(np.float64)
        second = scores[scored_rows, self.labels.opposite[first_adverbs]].astype(np.float64)
        margins = _difference(first, second)
        if len(self) and self._differ_only_by_rounding(margins, np.stack([first, second])):
            return np.zeros(len(margins))
        return margins

    def _differ_only_by_rounding(self, margins: Floats, both_scores: Floats) -> bool:
        is_finite = np.isfinite(both_scores)
        sizes = np.where(is_finite, np.abs(both_scores), 0)
        # A score that happens to be near 0 is rounded as coarsely as a typical one.
        typical_size = np.median(sizes[is_finite]) if is_finite.any() else 0
        allowed = ROUNDING_NOISE * np.maximum(self._largest(sizes.max(0)), typical_size)
        spread = _difference(self._largest(margins), -self._largest(-margins))
        return bool((spread <= allowed).all())

    def _largest(self, values: Floats) -> Floats:
        largest = np.full(len(self), -np.inf)
        np.maximum.at(largest, self.group, values)
        return largest


class Comparisons:
    """The outcome of every comparison within the `groups`, by the members' `margins`. It takes a sort, and no pairs.

    Attributes:
        groups: The groups.
        right: For each member, the share of its comparisons that come out right, with ties as half.
        by_group: Each group's figure.
        tied: For each group, the share of its comparisons that tie.
    """

    def __init__(self, groups: PairedGroups, margins: Floats) -> None:
        self.groups = groups
        # A level is the members of one group that have one margin. Levels are in order of group, then of margin.
        level = renumber(groups.group * len(margins) + renumber(margins))
        firsts_below, firsts_tied = _count_below_and_at(level, groups.is_first, groups.first_rows, groups.group)
        seconds_below, seconds_tied = _count_below_and_at(level, ~groups.is_first, groups.second_rows, groups.group)
        firsts_above = groups.first_rows[groups.group] - firsts_below - firsts_tied

        ties = np.where(groups.is_first, seconds_tied, firsts_tied)
        credit = np.where(groups.is_first, seconds_below, firsts_above) + ties / 2
        comparisons = groups.first_rows * groups.second_rows
        opponents = comparisons[groups.group] // groups.side_rows
        self.right = credit / opponents
        # Both sides count each comparison. Sums of halves are exact, so nothing but ties gives exactly 0.5.
        self.by_group = groups.sums(credit) / (2 * comparisons)
        self.tied = groups.sums(ties) / (2 * comparisons)

    def accuracy(self, chosen: Mask | None = None) -> float | None:
        """Return the paired accuracy of all the groups or of the `chosen` ones, or None if there is no such group."""
        if chosen is None:
            chosen = np.ones(len(self.groups), bool)
        if not chosen.any():
            return None
        return float(np.average(self.by_group[chosen], weights=self.groups.weight[chosen]))


def _difference(first: Floats, second: Floats) -> Floats:
    """Subtract, with 0 for two equal infinities. An adverb that a file of predictions does not list has one."""
    with np.errstate(over="ignore"):
        return np.subtract(first, second, out=np.zeros(len(first)), where=first != second)


def _count_below_and_at(level: Codes, on_side: Mask, side_rows: Codes, group: Codes) -> tuple[Codes, Codes]:
    """Count, for each member, the rows of one side of its group that are on a lower level, and those on its own."""
    at_level = np.bincount(level[on_side], minlength=len(level))
    on_earlier_levels = np.cumsum(at_level) - at_level
    in_earlier_groups = np.cumsum(side_rows) - side_rows
    return on_earlier_levels[level] - in_earlier_groups[group], at_level[level]
