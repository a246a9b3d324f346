"""The numbers behind one corpus's charts, and its examples. None grows with the number of rows."""

import math
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.codes import encode

MOST_ACTIONS, MOST_ADVERBS = 150, 40
MOST_POINTS = 200
LONGEST_CAPTION, LONGEST_NAME = 300, 80
FEW_ROWS = 5
_SMALL_TICKS, _LARGE_TICKS = (1, 2, 5, 10, 20, 50), [10**power for power in range(9)]
_SHOWN = ["clustered_action", "clustered_adverb", "action", "adverb", "caption", "clip_id", "youtube_id"]


class Balance(NamedTuple):
    """An adverb and its antonym, the commoner first."""

    adverb: str
    rows: int
    antonym: str
    antonym_rows: int


class Charts:
    def __init__(self, annotations: Annotations) -> None:
        self._annotations = annotations
        (action, actions), (adverb, adverbs) = (encode(annotations.rows[name]) for name in _SHOWN[:2])
        self._actions, self._adverbs = actions.to_pylist(), adverbs.to_pylist()
        self._action_rows, self._adverb_rows = np.bincount(action), np.bincount(adverb)
        pairs, self._pair, self._pair_rows = np.unique(
            action.astype(np.int64) * len(adverbs) + adverb, return_inverse=True, return_counts=True
        )
        self._pair_action, self._pair_adverb = np.divmod(pairs, len(adverbs))

    def grid(self) -> dict[str, Any]:
        """The rows of each pair, for the commonest actions and adverbs, commonest first."""
        actions = np.argsort(-self._action_rows, kind="stable")[:MOST_ACTIONS]
        adverbs = np.argsort(-self._adverb_rows, kind="stable")[:MOST_ADVERBS]
        column, line = np.full(len(self._actions), -1), np.full(len(self._adverbs), -1)
        column[actions], line[adverbs] = np.arange(len(actions)), np.arange(len(adverbs))
        cells = np.c_[column[self._pair_action], line[self._pair_adverb], self._pair_rows]
        return {
            "actions": [self._actions[place][:LONGEST_NAME] for place in actions],
            "adverbs": [self._adverbs[place][:LONGEST_NAME] for place in adverbs],
            "cells": cells[(cells >= 0).all(1)].tolist(),
            "cut": len(self._actions) > MOST_ACTIONS or len(self._adverbs) > MOST_ADVERBS,
        }

    def tail(self) -> dict[str, Any]:
        """The pairs' row counts by rank, as the corners of a staircase."""
        counts = np.sort(self._pair_rows)[::-1]
        ends = np.flatnonzero(np.diff(counts, append=0))
        ends = ends[np.unique(np.linspace(0, len(ends) - 1, MOST_POINTS).astype(int))]
        return {
            "steps": np.c_[ends + 1, counts[ends]].tolist(),
            "most": int(counts[0]),
            "pairs": len(counts),
            "half": int(np.searchsorted(np.cumsum(counts), counts.sum() / 2)) + 1,
            "few": int((counts < FEW_ROWS).sum()),
            "ticks": [rows for rows in (_SMALL_TICKS if counts[0] < 100 else _LARGE_TICKS) if rows <= counts[0]],
        }

    def balance(self) -> list[Balance]:
        rows = dict(zip(self._adverbs, self._adverb_rows.tolist(), strict=True))
        pairs = {}
        for adverb in sorted(rows, key=lambda adverb: (-rows[adverb], adverb)):
            if (antonym := self._annotations.antonyms.get(adverb)) and antonym not in pairs:
                pairs[adverb] = Balance(
                    adverb[:LONGEST_NAME], rows[adverb], antonym[:LONGEST_NAME], rows.get(antonym, 0)
                )
        return list(pairs.values())[: MOST_ADVERBS // 2]

    def examples(self, most: int) -> list[list[Any]]:
        """A row of each pair, commonest pair first, then a second of each, and so on."""
        by_pair = np.argsort(self._pair, kind="stable")
        turn = np.arange(len(by_pair)) - np.repeat(np.cumsum(self._pair_rows) - self._pair_rows, self._pair_rows)
        needed = turn <= np.searchsorted(np.cumsum(np.bincount(turn)), most)
        by_pair, turn = by_pair[needed], turn[needed]
        chosen = by_pair[np.lexsort((-self._pair_rows[self._pair[by_pair]], turn))[:most]]
        rows = self._annotations.rows.take(chosen)
        texts = [_cut(rows[name], LONGEST_CAPTION if name == "caption" else LONGEST_NAME) for name in _SHOWN]
        starts = [int(time) if time and math.isfinite(time) else 0 for time in rows["start_time"].to_pylist()]
        return [list(row) for row in zip(*texts, starts, strict=True)]


def _cut(cells: pa.ChunkedArray, longest: int) -> list[str]:
    texts = pc.utf8_slice_codeunits(cells.fill_null(""), 0, longest + 1).to_pylist()
    return [text if len(text) <= longest else f"{text[: longest - 1]}…" for text in texts]
