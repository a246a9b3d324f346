"""The actions and adverbs of a split or a run, and their numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import counted
from adverb_mining.dataset.codes import Codes, Mask
from adverb_mining.dataset.splits.split import Split
from adverb_mining.defaults import KINDS
from adverb_mining.errors import InputError
from adverb_mining.schema import TEST, TRAIN, VALIDATION

ACTION = "clustered_action"
ADVERB = "clustered_adverb"
NO_KIND = "no kind"


@dataclass(frozen=True)
class Labels:
    """The actions and adverbs that a model tells apart. A word's code is its position in the sorted list."""

    actions: list[str]
    antonyms: Mapping[str, str]
    """Each adverb's antonym. Both sides of a pair are keys, and an unpaired adverb is its own antonym."""

    @classmethod
    def of(cls, split: Split) -> "Labels":
        """Return the labels of a split. Its action-only part adds actions, and never adverbs."""
        actions: set[str] = set()
        for rows in split.parts.values():
            actions.update(pc.unique(rows[ACTION]).to_pylist())
        adverbs: set[str] = set()
        for part in (TRAIN, VALIDATION, TEST):
            adverbs.update(pc.unique(split.parts[part][ADVERB]).to_pylist())

        antonyms = {}
        for adverb in sorted(adverbs):
            antonym = split.antonyms.get(adverb)
            if antonym is None or split.antonyms.get(antonym) != adverb:
                raise InputError(
                    f"{split.name}: the adverb {adverb!r} has no antonym of its own. "
                    "Give it one in an antonyms.csv in the split's folder, with the columns adverb and antonym. "
                    f"If it has no opposite, declare it unpaired there with the line {adverb},{adverb}."
                )
            antonyms[adverb] = antonym
            antonyms[antonym] = adverb
        return cls(sorted(actions), dict(sorted(antonyms.items())))

    @cached_property
    def adverbs(self) -> list[str]:
        """The adverbs, in the order of their codes."""
        return sorted(self.antonyms)

    @cached_property
    def opposite(self) -> Codes:
        """The code of each adverb's antonym, which for an unpaired adverb is its own."""
        return codes([self.antonyms[adverb] for adverb in self.adverbs], self.adverbs)

    @cached_property
    def has_antonym(self) -> Mask:
        """Which adverbs are one of a pair."""
        return self.opposite != np.arange(len(self.adverbs))

    def action_codes(self, rows: pa.Table) -> Codes:
        """Return the code of each row's action, or -1 for an unknown one."""
        return codes(rows[ACTION], self.actions)

    def adverb_codes(self, rows: pa.Table) -> Codes:
        """Return the code of each row's adverb, or -1 for an unknown one."""
        return codes(rows[ADVERB], self.adverbs)

    def pair_codes(self, rows: pa.Table) -> Codes:
        """Return the place of each row's pair in a flattened table of [actions, adverbs]."""
        return self.action_codes(rows) * len(self.adverbs) + self.adverb_codes(rows)

    def count_pairs(self, rows: pa.Table) -> Codes:
        """Return how many of the rows each pair has, as [actions, adverbs]."""
        counts = np.bincount(self.pair_codes(rows), minlength=len(self.actions) * len(self.adverbs))
        return counts.reshape(len(self.actions), len(self.adverbs))


def rows_by_kind(rows: pa.Table, kinds: Mapping[str, str]) -> dict[str, int]:
    """Count the `rows` of each kind that has any, by the adverbs' `kinds`. Those of no kind come last."""
    totals = dict.fromkeys([*KINDS, *kinds.values(), NO_KIND], 0)
    for adverb, count in counted(rows[ADVERB]).items():
        totals[kinds.get(adverb, NO_KIND)] += count
    return {kind: count for kind, count in totals.items() if count}


def codes(words: Sequence[str] | pa.Array | pa.ChunkedArray, known: Sequence[str] | pa.Array) -> Codes:
    """Return the position of each of the words among the known ones, or -1."""
    if isinstance(words, Sequence):
        words = pa.array(words, pa.string())
    if isinstance(known, Sequence):
        known = pa.array(known, pa.string())
    return np.array(pc.index_in(words, known).fill_null(-1), np.int64)
