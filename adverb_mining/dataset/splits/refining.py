"""Search for a split of a corpus that has few, long videos.

There nearly every video holds the only row of some pair, so reserving videos leaves none for test. The search starts
from a plain draw instead, and keeps each small change that brings the parts nearer to their shares or loses fewer rows.
"""

import hashlib

import numpy as np
from numpy.random import RandomState

from adverb_mining.dataset.codes import Codes, Mask, occurring
from adverb_mining.dataset.splits.assignment import POOL, TESTING, VALIDATING, parts_of
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.cutting import unusable_rows
from adverb_mining.dataset.splits.definitions import Definition
from adverb_mining.dataset.splits.one_sided import one_sided_words
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION

_LONG_VIDEO_ROWS = 2
"""With fewer rows a video, on average, a search finds nothing better."""
_NEAR_ENOUGH = 0.03
_MOST_TRIALS = 4000
_FEWEST_TRIALS = 300
_TRIALS_BETWEEN_LOOKS = 20
_TRIAL_CELLS = 20_000_000
"""A trial's time grows with the cells, so a large corpus gets fewer trials."""
_CHANCE_OF_MOVING_UNITS = 0.7
_CHANCE_OF_MENDING = 0.5
"""How often a moved unit is one that has a word on one side only."""
_TEST_VIDEOS_PER_SHARE = 1.6
"""For unseen compositions a test video's rows of trained pairs are lost, so test starts with more videos."""

# What each fault costs, where losing all rows costs 1.
_COST_OF_TEST_SIZE = 4.0
_COST_OF_VALIDATION_SIZE = 1.0
_COST_OF_UNEVEN_SIDES = 0.3
_COST_OF_BROKEN_SURVIVAL = 20.0
_COST_OF_ONE_SIDED_PAIR = 0.05
_COST_OF_LOST_ADVERB = 0.005


def refined(
    coded: CodedRows, parts: dict[str, Mask], task: str, definition: Definition, rng: RandomState
) -> dict[str, Mask]:
    """Return the parts as they are if they serve, and otherwise the best that a search finds.

    Args:
        coded: The rows.
        parts: Which of them a first draw has put in each part.
        task: Seen or unseen compositions.
        definition: The sizes of the parts.
        rng: Decides the search.
    """
    if len(coded) < _LONG_VIDEO_ROWS * coded.video_count:
        return parts
    judge = _Judge(coded, np.ones(len(coded)), task, definition)
    if judge.serves(parts):
        return parts
    search = _Search(coded, task, definition, rng)
    search.run()
    return min(parts, search.parts(coded), key=judge.cost)


class _Judge:
    """Weighs parts against a definition. Each of the coded rows stands for as many as its weight."""

    def __init__(self, coded: CodedRows, weights: np.ndarray, task: str, definition: Definition) -> None:
        self._coded = coded
        self._weights = weights / weights.sum()
        self._task = task
        self._definition = definition

    def serves(self, parts: dict[str, Mask]) -> bool:
        """Whether the `parts` keep their promises, with a test of about its share."""
        kept = self._kept(parts)
        shares = self._shares(kept)
        surplus = shares[TEST] - self._definition.test_share
        is_sized = abs(surplus) <= _NEAR_ENOUGH or (surplus > 0 and self._task != SEEN)
        survives = sum(shares.values()) >= self._definition.min_survival
        return is_sized and survives and not len(self._one_sided_pairs(kept))

    def cost(self, parts: dict[str, Mask]) -> float:
        """How far the `parts` are from the ideal."""
        kept = self._kept(parts)
        shares = self._shares(kept)
        survival = sum(shares.values())
        training_side = shares[TRAIN] + shares[VALIDATION]
        cost = 1 - survival
        cost += _COST_OF_TEST_SIZE * abs(shares[TEST] - self._definition.test_share)
        cost += _COST_OF_VALIDATION_SIZE * abs(shares[VALIDATION] - self._definition.validation_share * training_side)
        cost += _COST_OF_BROKEN_SURVIVAL * max(self._definition.min_survival - survival + 0.001, 0)
        cost += _COST_OF_LOST_ADVERB * (~occurring(self._coded.adverb[kept[TRAIN]], self._coded.adverb_count)).sum()
        if self._task == UNSEEN_COMPOSITIONS:
            cost += _COST_OF_UNEVEN_SIDES * abs(training_side - shares[TEST] - shares[UNLABELLED])
            cost += _COST_OF_ONE_SIDED_PAIR * len(self._one_sided_pairs(kept))
        return cost

    def _kept(self, parts: dict[str, Mask]) -> dict[str, Mask]:
        is_dropped = np.any(list(unusable_rows(self._coded, parts, self._task).values()), axis=0)
        return {part: rows & ~is_dropped for part, rows in parts.items()}

    def _shares(self, parts: dict[str, Mask]) -> dict[str, float]:
        # Rounded, so that the order in which a machine adds cannot tip a trial.
        return {part: round(float(self._weights[rows].sum()), 9) for part, rows in parts.items()}

    def units_to_mend(self, parts: dict[str, Mask]) -> Codes:
        """The units that have a word which the `parts` needlessly have on one side only."""
        return self._coded.unit_of_pair[self._one_sided_pairs(self._kept(parts))]

    def _one_sided_pairs(self, parts: dict[str, Mask]) -> Codes:
        """Pairs are counted, and not words, since a word may need several moves and each has to pay."""
        if self._task != UNSEEN_COMPOSITIONS:
            return np.zeros(0, np.int64)
        coded = self._coded
        words = one_sided_words(coded, coded.pair[parts[TRAIN]], coded.pair[parts[TEST]])
        has_word = words.actions[coded.action_of_pair] | words.adverbs[coded.adverb_of_pair]
        return np.flatnonzero(has_word & occurring(coded.pair[parts[TRAIN] | parts[TEST]], coded.pair_count))


class _Search:
    """The role of each video and, for unseen compositions, the side of each unit."""

    def __init__(self, coded: CodedRows, task: str, definition: Definition, rng: RandomState) -> None:
        self._task = task
        self._rng = rng
        # The rows of one video and pair always move together, so one of them stands for the cell.
        _, first_rows, sizes = np.unique(
            coded.video * coded.pair_count + coded.pair, return_index=True, return_counts=True
        )
        self._cells = coded.at(first_rows)
        self._judge = _Judge(self._cells, sizes, task, definition)
        self._role = np.full(coded.video_count, POOL)
        if task == SEEN:
            self._role[coded.video[coded.own_validation()]] = VALIDATING
        self._movable = np.flatnonzero(self._role == POOL)
        self._deal_videos(coded, definition)
        self._is_held = self._units_mostly_in_test(coded, definition.test_share)

    def parts(self, coded: CodedRows) -> dict[str, Mask]:
        """Which of the `coded` rows are in each part, as things stand."""
        role = self._role[coded.video]
        return parts_of(role, role == TESTING if self._task == SEEN else self._is_held[coded.unit])

    def run(self) -> None:
        """Make trial changes, and undo each that costs more."""
        if not len(self._movable):
            return
        cost = self._judge.cost(self.parts(self._cells))
        # A small corpus has few different parts to try, and meets each many times.
        known_costs: dict[bytes, float] = {}
        for trial in range(np.clip(_TRIAL_CELLS // len(self._cells), _FEWEST_TRIALS, _MOST_TRIALS)):
            if trial % _TRIALS_BETWEEN_LOOKS == 0:
                to_mend = self._judge.units_to_mend(self.parts(self._cells))
            role = self._role.copy()
            is_held = self._is_held.copy()
            self._change(to_mend)
            parts = self.parts(self._cells)
            key = hashlib.sha256(np.packbits(list(parts.values())).tobytes()).digest()
            if key not in known_costs:
                known_costs[key] = self._judge.cost(parts)
            if known_costs[key] <= cost:
                cost = known_costs[key]
            else:
                self._role = role
                self._is_held = is_held

    def _change(self, units_to_mend: Codes) -> None:
        """Move one or two units to the other side, swap the roles of two videos, or give one video another role."""
        if self._task == UNSEEN_COMPOSITIONS and self._rng.rand() < _CHANCE_OF_MOVING_UNITS:
            units = self._rng.randint(len(self._is_held), size=self._rng.randint(1, 3))
            if len(units_to_mend) and self._rng.rand() < _CHANCE_OF_MENDING:
                units[0] = self._rng.choice(units_to_mend)
            self._is_held[units] = ~self._is_held[units]
            return
        first, second = self._rng.choice(self._movable, 2)
        if self._role[first] != self._role[second]:
            self._role[[first, second]] = self._role[[second, first]]
        else:
            self._role[first] = (self._role[first] + self._rng.randint(1, 3)) % 3

    def _deal_videos(self, coded: CodedRows, definition: Definition) -> None:
        """Fill test and then validation with videos in random order."""
        shares = np.bincount(coded.video) / len(coded)
        test_share = definition.test_share * (1 if self._task == SEEN else _TEST_VIDEOS_PER_SHARE)
        validation_share = definition.validation_share * (1 - test_share) - shares[self._role == VALIDATING].sum()
        videos = self._rng.permutation(self._movable)
        middles = np.cumsum(shares[videos]) - shares[videos] / 2
        self._role[videos[middles < test_share + validation_share]] = VALIDATING
        self._role[videos[middles < test_share]] = TESTING

    def _units_mostly_in_test(self, coded: CodedRows, test_share: float) -> Mask:
        """Hold the units that have most of their rows in test videos, until test has its share."""
        tested: Codes = np.bincount(coded.unit[self._role[coded.video] == TESTING], minlength=coded.unit_count)
        units = np.argsort(-tested / np.bincount(coded.unit), kind="stable")
        is_held = np.zeros(coded.unit_count, bool)
        is_held[units[np.cumsum(tested[units]) - tested[units] < test_share * len(coded)]] = True
        return is_held
