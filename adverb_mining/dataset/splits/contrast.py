"""Choose the test rows of a contrast split.

A group is the rows of one corpus, one action and one antonym pair. In test, each group has as many rows of the adverb
as of its antonym, so the action says nothing of which it is.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.random import RandomState
from numpy.typing import NDArray

from adverb_mining.dataset.codes import Codes, Mask, encode, grouped, occurring, renumber
from adverb_mining.dataset.splits.assignment import Assignment
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.filling import adverbs_in_train_and_validation
from adverb_mining.dataset.splits.split import TooSmall
from adverb_mining.schema import TEST, TRAIN, VALIDATION

UNMATCHED = "it is held out of training, and test has no row of the antonym to set against it"
_WORTH_OF_TWICE_THE_CAPTIONS = 0.1
"""A partner with twice the captions may differ by this share more in length."""
_WORTH_OF_A_HELD_VIDEO = 100.0
_WORTH_OF_A_PREFERRED_ROW = 100.0
_NO_LENGTH = -10.0
"""The logarithm that stands for an unknown length, so that such clips are matched with each other."""
_MOST_CANDIDATES = 1000

Floats = NDArray[np.float64]


class ContrastSides(NamedTuple):
    """Which rows are on the training side and which are the test rows, and how many test rows were aimed at."""

    training: Mask
    test: Mask
    wanted_rows: float


def contrast_sides(coded: CodedRows, share: float, rng: RandomState) -> ContrastSides:
    """Choose the training side and the test rows. Any other rows go unused.

    Args:
        coded: The rows.
        share: For a corpus with no divisions, the share of each group's rarer side to test on.
        rng: Breaks ties.
    """
    groups = _Groups(coded, rng)
    trained = coded.in_division(TRAIN)
    held_out = coded.in_division(VALIDATION) | coded.in_division(TEST)
    if held_out.all():  # something has to train, and no encoder has seen any of it
        held_out = np.zeros(len(coded), bool)
    undivided = ~trained & ~held_out
    # Pretrained encoders have seen the whole video, whichever of its clips a corpus trains on.
    testable = groups.is_clear & ~coded.in_videos_of(trained)
    candidates = held_out & testable
    if undivided.any():
        candidates |= _drawn_by_video(coded, groups, undivided & testable, share, rng)
    test = groups.balanced(candidates)
    if not test.any():
        place = "outside its training division " if trained.any() else ""
        raise TooSmall(f"no action {place}has rows of both an adverb and its antonym to spare")
    matchable = sum(2 * len(rarer) for rarer, _ in groups.sides(undivided & testable))
    wanted_rows = (test & held_out).sum() + share * matchable
    return ContrastSides(trained | (undivided & ~coded.in_videos_of(test)), test, wanted_rows)


def balanced_again(coded: CodedRows, preferred: Mask, rng: RandomState) -> Mask:
    """Choose the most rows of a test part that leave each group balanced.

    Args:
        coded: The test rows, after some were dropped or given other labels.
        preferred: The rows to keep first, where one side of a group has too many.
        rng: Breaks ties.
    """
    groups = _Groups(coded, rng)
    groups.worth += np.where(preferred, _WORTH_OF_A_PREFERRED_ROW, 0)
    return groups.balanced(groups.is_clear)


class _Groups:
    """The rows by group, and what makes one a good partner for another."""

    def __init__(self, coded: CodedRows, rng: RandomState) -> None:
        self._coded = coded
        corpus, _ = encode(coded.rows["corpus"])
        self._group = renumber(corpus * coded.unit_count + coded.unit)
        self._rank = rng.permutation(len(coded))
        seconds = np.asarray(pc.subtract(coded.rows["end_time"], coded.rows["start_time"]).fill_null(0))
        is_timed = np.isfinite(seconds) & (seconds > 0)
        self._length = np.full(len(coded), _NO_LENGTH)
        self._length[is_timed] = np.log(seconds[is_timed]).round(6)
        captions = np.maximum(np.asarray(coded.rows["caption_count"].fill_null(1)), 1)
        self.worth: Floats = (_WORTH_OF_TWICE_THE_CAPTIONS * np.log2(captions)).round(6)
        self.is_clear = self._says_one_thing()

    def sides(self, rows: Mask) -> Iterator[tuple[Codes, Codes]]:
        """Yield the rarer and the commoner side of each group that has both among these `rows`, in random order."""
        places = np.flatnonzero(rows)
        for members in grouped(self._group[places], places).values():
            members = members[np.argsort(self._rank[members])]
            is_first = self._coded.adverb[members] == self._coded.adverb[members[0]]
            if not is_first.all():
                rarer, commoner = sorted((members[is_first], members[~is_first]), key=len)
                yield rarer, commoner

    def balanced(self, rows: Mask) -> Mask:
        """Of each group among these `rows`, the rarer side and as many partners."""
        chosen = np.zeros(len(rows), bool)
        for rarer, commoner in self.sides(rows):
            chosen[rarer] = True
            chosen[self.partners(rarer, commoner, self.worth)] = True
        return chosen

    def partners(self, rows: Codes, candidates: Codes, worth: Floats) -> Codes:
        """For each of the `rows` another of the `candidates`: near in length, and of high `worth`."""
        if len(rows) == len(candidates):
            return candidates
        chosen = []
        # A large group is dealt into smaller ones, since each row looks at every candidate.
        hands = min(len(rows), len(candidates) // _MOST_CANDIDATES + 1)
        for hand in range(hands):
            offered = candidates[hand::hands]
            lengths = self._length[offered]
            costs = -worth[offered]
            for length in self._length[rows[hand::hands]].tolist():
                best = (np.abs(lengths - length) + costs).argmin()
                costs[best] = np.inf
                chosen.append(offered[best])
        return np.array(chosen, np.int64)

    def _says_one_thing(self) -> Mask:
        """One row for each clip of a group, and none for a clip that has both the adverb and its antonym."""
        clip, _ = encode(self._coded.rows["clip_id"])
        question = self._group * (clip.max() + 1) + clip
        _, first_rows, numbers = np.unique(question, return_index=True, return_inverse=True)
        disagrees = self._coded.adverb != self._coded.adverb[first_rows][numbers]
        is_clear = np.zeros(len(question), bool)
        is_clear[first_rows] = ~occurring(numbers[disagrees], len(first_rows))
        return is_clear


def _drawn_by_video(coded: CodedRows, groups: _Groups, rows: Mask, share: float, rng: RandomState) -> Mask:
    """Hold out the videos of a share of each group's rarer side and of its partners, up to that share of all rows."""
    assignment = Assignment(coded, np.zeros(len(coded), bool), rng)
    assignment.reserve(adverbs_in_train_and_validation(assignment))
    budget = share * rows.sum()
    rows = rows & assignment.free_videos()[coded.video]
    sides = list(groups.sides(rows))

    wanted = np.zeros(len(coded), bool)
    for rarer, _ in sides:
        best_first = rarer[np.argsort(-groups.worth[rarer], kind="stable")]
        wanted[best_first[: max(round(share * len(rarer)), 1)]] = True
    held = _richest_videos(coded, wanted, budget, rng)

    wanted = np.zeros(len(coded), bool)
    worth = groups.worth + np.where(held, _WORTH_OF_A_HELD_VIDEO, 0)
    for rarer, commoner in sides:
        wanted[groups.partners(rarer[held[rarer]], commoner, worth)] = True
    held |= _richest_videos(coded, wanted & ~held, budget - held.sum(), rng)
    return held & rows


def _richest_videos(coded: CodedRows, wanted: Mask, budget: float, rng: RandomState) -> Mask:
    """The rows of the videos that have the most wanted rows for their size, up to about a budget of rows."""
    sizes = np.bincount(coded.video)
    gains = np.bincount(coded.video[wanted], minlength=len(sizes))
    videos = rng.permutation(np.flatnonzero(gains))
    videos = videos[np.argsort(-gains[videos] / sizes[videos], kind="stable")]
    fits = np.cumsum(sizes[videos]) - sizes[videos] / 2 <= budget
    return occurring(videos[fits], len(sizes))[coded.video]
