"""Divide the pairs into a training side and a held side, for the task of unseen compositions.

The rows move in units. A unit is an action with an adverb and its antonym, such as "cut slowly" with "cut quickly".
The aim is two sides of about equal size, with every word on both. A word is an action or an adverb.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from adverb_mining.dataset.codes import Mask
from adverb_mining.dataset.splits.coded_rows import CodedRows

_TRAINING = 0
_HELD = 1

# A row that training lacks costs more, since a word that is never trained cannot be tested either.
_COST_IN_TRAINING = 3
_COST_IN_HELD = 1
_ROUNDS_OF_EVEN_TRADES = 20


class _Minimum(NamedTuple):
    """How many rows of a word each side needs."""

    training: int
    held: int


_ACTION_MINIMUM = _Minimum(training=1, held=1)
_ADVERB_MINIMUM = _Minimum(training=2, held=1)  # validation takes one of the two


def held_side(coded: CodedRows, rng: RandomState) -> Mask:
    """Return which of the `coded` rows are on the held side, in a division that `rng` draws."""
    sizes = np.bincount(coded.unit)
    minimums = [_ACTION_MINIMUM] * coded.action_count + [_ADVERB_MINIMUM] * coded.adverb_count
    sides = _Sides(_words_of_units(coded), sizes.tolist(), minimums)

    # Large units are dealt first, so that small ones can even out the sides. The noise makes each draw differ.
    noisy_sizes = sizes * rng.uniform(0.5, 1.5, len(sizes))
    largest_first = np.argsort(-noisy_sizes, kind="stable")
    sides.deal(largest_first.tolist())

    smallest_first = np.argsort(sizes, kind="stable")
    sides.improve(smallest_first.tolist(), rng)
    return np.array(sides.side_of_unit)[coded.unit] == _HELD


def _words_of_units(coded: CodedRows) -> list[Counter[int]]:
    """Count each unit's rows of each word. The actions are numbered first, and the adverbs after them."""
    units: list[Counter[int]] = [Counter() for _ in range(coded.unit_count)]
    _, first_rows, pair_sizes = np.unique(coded.pair, return_index=True, return_counts=True)
    for row, size in zip(first_rows, pair_sizes.tolist(), strict=True):
        action_word = int(coded.action[row])
        adverb_word = coded.action_count + int(coded.adverb[row])
        words = units[coded.unit[row]]
        words[action_word] += size
        words[adverb_word] += size
    return units


class _Sides:
    """The side of each unit, and how many rows of each word that gives each side."""

    def __init__(self, words_of_unit: list[Counter[int]], sizes: list[int], minimums: list[_Minimum]) -> None:
        self._words_of_unit = words_of_unit
        self._sizes = sizes
        self._minimums = minimums
        self._rows = {_TRAINING: [0] * len(minimums), _HELD: [0] * len(minimums)}
        self.side_of_unit = [_TRAINING] * len(sizes)

    def deal(self, units: list[int]) -> None:
        """Give each of the `units` in turn to the side that has fewer rows so far, of its words and in all."""
        training_surplus = 0
        for unit in units:
            surplus = training_surplus
            for word in self._words_of_unit[unit]:
                surplus += self._rows[_TRAINING][word] - self._rows[_HELD][word]
            if surplus > 0:
                self._add(unit, _HELD)
                training_surplus -= self._sizes[unit]
            else:
                self._add(unit, _TRAINING)
                training_surplus += self._sizes[unit]

    def improve(self, units: list[int], rng: RandomState) -> None:
        """Move `units` to the other side until no single move brings the words nearer to their minimums.

        The early rounds also make half of the moves that neither gain nor lose, as chosen by `rng`,
        since such an even trade can open the way to a gain.
        """
        for _ in range(_ROUNDS_OF_EVEN_TRADES - 1):
            self._try_moves(units, rng, even_trades=True)
        moved = True
        while moved:
            moved = self._try_moves(units, rng, even_trades=False)

    def _try_moves(self, units: list[int], rng: RandomState, *, even_trades: bool) -> bool:
        """Try each unit on the other side, and return whether any stayed there."""
        moved = False
        for unit in units:
            before = self._shortfall(unit)
            if before == 0:
                continue
            self._move(unit)
            after = self._shortfall(unit)
            trade = even_trades and after == before and rng.rand() < 0.5
            if after < before or trade:
                moved = True
            else:
                self._move(unit)
        return moved

    def _shortfall(self, unit: int) -> int:
        """The cost of the rows that the unit's words lack, on both sides."""
        cost = 0
        for word in self._words_of_unit[unit]:
            minimum = self._minimums[word]
            cost += _COST_IN_TRAINING * max(minimum.training - self._rows[_TRAINING][word], 0)
            cost += _COST_IN_HELD * max(minimum.held - self._rows[_HELD][word], 0)
        return cost

    def _add(self, unit: int, side: int) -> None:
        self.side_of_unit[unit] = side
        for word, rows in self._words_of_unit[unit].items():
            self._rows[side][word] += rows

    def _move(self, unit: int) -> None:
        side = self.side_of_unit[unit]
        for word, rows in self._words_of_unit[unit].items():
            self._rows[side][word] -= rows
        self._add(unit, _HELD if side == _TRAINING else _TRAINING)
