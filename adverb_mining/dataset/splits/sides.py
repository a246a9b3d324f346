"""Cut the pairs into a training side and a held side, for unseen compositions.

What moves is a unit: an action with an adverb and its antonym. A word is an action or an adverb.
"""

from collections import Counter

import numpy as np
from numpy.random import RandomState

from adverb_mining.dataset.codes import Mask, renumber
from adverb_mining.dataset.splits.coded_rows import Coded

_COST_OF_LACK = (3, 1)
"""On the training side and on the held side. A word that is never trained cannot be tested either."""
_ROUNDS_OF_EVEN_TRADES = 20


def held_side(coded: Coded, chance: RandomState) -> Mask:
    unit = renumber(coded.action * (coded.axis.max() + 1) + coded.axis)
    sizes, actions = np.bincount(unit), int(coded.action.max()) + 1
    rows_of: list[Counter[int]] = [Counter() for _ in sizes]
    _, firsts, counts = np.unique(coded.pair, return_index=True, return_counts=True)
    for row, count in zip(firsts, counts.tolist(), strict=True):
        rows_of[unit[row]].update({int(coded.action[row]): count, actions + int(coded.adverb[row]): count})
    # Training needs two rows of an adverb, since validation takes one.
    sides = _Sides(rows_of, needs=[(1, 1)] * actions + [(2, 1)] * len(coded.adverb_names))
    sides.deal(np.argsort(-sizes * chance.uniform(0.5, 1.5, len(sizes)), kind="stable").tolist())
    sides.improve(np.argsort(sizes, kind="stable").tolist(), chance)
    return np.array(sides.side, bool)[unit]


class _Sides:
    def __init__(self, rows_of: list[Counter[int]], needs: list[tuple[int, int]]) -> None:
        self._rows_of, self._needs = rows_of, needs
        self._rows = [[0, 0] for _ in needs]
        self.side = [0] * len(rows_of)

    def deal(self, order: list[int]) -> None:
        """Give each unit to the side that has fewer rows so far, of its words and in all."""
        total = 0
        for unit in order:
            excess = total + sum(self._rows[word][0] - self._rows[word][1] for word in self._rows_of[unit])
            self.side[unit] = int(excess > 0)
            self._count(unit, 1)
            total += self._rows_of[unit].total() // 2 * (-1 if excess > 0 else 1)

    def improve(self, order: list[int], chance: RandomState) -> None:
        """Move units while that leaves fewer words lacking. An even trade can open the way to a gain."""
        rounds, moved = 0, True
        while moved or rounds < _ROUNDS_OF_EVEN_TRADES:
            rounds, moved = rounds + 1, False
            for unit in order:
                if before := self._lack(unit):
                    self._move(unit)
                    after = self._lack(unit)
                    if after < before or (after == before and rounds < _ROUNDS_OF_EVEN_TRADES and chance.rand() < 0.5):
                        moved = True
                    else:
                        self._move(unit)

    def _lack(self, unit: int) -> int:
        return sum(
            cost * max(need - rows, 0)
            for word in self._rows_of[unit]
            for cost, need, rows in zip(_COST_OF_LACK, self._needs[word], self._rows[word], strict=True)
        )

    def _move(self, unit: int) -> None:
        self._count(unit, -1)
        self.side[unit] ^= 1
        self._count(unit, 1)

    def _count(self, unit: int, sign: int) -> None:
        for word, rows in self._rows_of[unit].items():
            self._rows[word][self.side[unit]] += sign * rows
