"""The numbers behind one corpus's charts, and its examples. None grows with the number of rows."""

from typing import Any, NamedTuple

import numpy as np

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.codes import Codes, encode, places_in_groups
from adverb_mining.dataset.report.examples import example_lists, shortened

MOST_ACTIONS = 150
MOST_ADVERBS = 40
MOST_POINTS = 200
FEW_ROWS = 5
_SMALL_TICKS = [1, 2, 5, 10, 20, 50]
_LARGE_TICKS = [10**power for power in range(9)]


class Balance(NamedTuple):
    """An adverb and its antonym with their numbers of rows, the commoner first."""

    adverb: str
    rows: int
    antonym: str
    antonym_rows: int


class Charts:
    """Counts a corpus's actions, adverbs and pairs once, and gives the data of each chart."""

    def __init__(self, annotations: Annotations) -> None:
        self._annotations = annotations
        action, action_names = encode(annotations.rows["clustered_action"])
        adverb, adverb_names = encode(annotations.rows["clustered_adverb"])
        self._actions = action_names.to_pylist()
        self._adverbs = adverb_names.to_pylist()
        self._action_rows = np.bincount(action)
        self._adverb_rows = np.bincount(adverb)
        pair_keys = action * len(adverb_names) + adverb
        pairs, self._pair, self._pair_rows = np.unique(pair_keys, return_inverse=True, return_counts=True)
        self._pair_action, self._pair_adverb = np.divmod(pairs, len(adverb_names))

    def grid(self) -> dict[str, Any]:
        """Return the commonest actions and adverbs, commonest first, and a cell [column, line, rows] for each pair."""
        actions, column_of_action = _commonest(self._action_rows, MOST_ACTIONS)
        adverbs, line_of_adverb = _commonest(self._adverb_rows, MOST_ADVERBS)
        columns = column_of_action[self._pair_action]
        lines = line_of_adverb[self._pair_adverb]
        cells = np.column_stack([columns, lines, self._pair_rows])
        shown = (columns >= 0) & (lines >= 0)
        return {
            "actions": [shortened(self._actions[action]) for action in actions],
            "adverbs": [shortened(self._adverbs[adverb]) for adverb in adverbs],
            "cells": cells[shown].tolist(),
            "cut": len(self._actions) > MOST_ACTIONS or len(self._adverbs) > MOST_ADVERBS,
        }

    def tail(self) -> dict[str, Any]:
        """Return the pairs' row counts by rank, as the corners of a staircase, with the figures for its caption."""
        counts = np.sort(self._pair_rows)[::-1]
        most = int(counts[0])
        corners = np.flatnonzero(np.diff(counts, append=0))
        evenly_spread = np.linspace(0, len(corners) - 1, MOST_POINTS).astype(int)
        corners = corners[np.unique(evenly_spread)]
        pairs_with_half = int(np.searchsorted(np.cumsum(counts), counts.sum() / 2)) + 1
        ticks = _SMALL_TICKS if most < 100 else _LARGE_TICKS
        return {
            "steps": np.column_stack([corners + 1, counts[corners]]).tolist(),
            "most": most,
            "pairs": len(counts),
            "half": pairs_with_half,
            "few": int((counts < FEW_ROWS).sum()),
            "ticks": [tick for tick in ticks if tick <= most],
        }

    def balance(self) -> list[Balance]:
        """Return the commonest adverbs, each beside its antonym."""
        rows = dict(zip(self._adverbs, self._adverb_rows.tolist(), strict=True))
        balances = {}
        for adverb in sorted(rows, key=lambda adverb: (-rows[adverb], adverb)):
            antonym = self._annotations.antonyms.get(adverb)
            if antonym and antonym != adverb and antonym not in balances:
                antonym_rows = rows.get(antonym, 0)
                balances[adverb] = Balance(shortened(adverb), rows[adverb], shortened(antonym), antonym_rows)
        return list(balances.values())[: MOST_ADVERBS // 2]

    def examples(self, most: int) -> list[list[Any]]:
        """Return at `most` this many rows: one of each pair, commonest pair first, then a second of each, and so on."""
        rows = self._annotations.rows.take(self._example_rows(most))
        return example_lists(rows, self._annotations.other_captions)

    def pair_rows(self, most: int) -> list[int]:
        """Return the rows of at `most` this many pairs, in the order of their first examples."""
        return np.sort(self._pair_rows)[::-1][:most].tolist()

    def _example_rows(self, most: int) -> Codes:
        rows = np.argsort(self._pair, kind="stable")
        turn = places_in_groups(self._pair_rows)
        # Leaving out the turns that are never reached keeps the sort small.
        last_turn = np.searchsorted(np.cumsum(np.bincount(turn)), most)
        reached = turn <= last_turn
        rows = rows[reached]
        pair_sizes = self._pair_rows[self._pair[rows]]
        order = np.lexsort((-pair_sizes, turn[reached]))
        return rows[order[:most]]


def _commonest(counts: Codes, most: int) -> tuple[Codes, Codes]:
    """The commonest codes in order, and each code's place among them, which is -1 for the others."""
    commonest = np.argsort(-counts, kind="stable")[:most]
    places = np.full(len(counts), -1)
    places[commonest] = np.arange(len(commonest))
    return commonest, places
