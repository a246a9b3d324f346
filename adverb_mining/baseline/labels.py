"""The actions and adverbs of a split or a run, as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.schema import TEST, TRAIN, VALIDATION

ACTION, ADVERB = "clustered_action", "clustered_adverb"


@dataclass(frozen=True)
class Labels:
    actions: list[str]
    antonyms: Mapping[str, str]
    """Holds each adverb and its antonym as keys."""

    @classmethod
    def of(cls, split: Split) -> "Labels":
        """The action-only part adds its actions, and never its adverbs."""
        actions = {action for part in split.parts.values() for action in _distinct(part, ACTION)}
        adverbs = {adverb for part in (TRAIN, VALIDATION, TEST) for adverb in _distinct(split.parts[part], ADVERB)}
        for adverb in sorted(adverbs):
            antonym = split.antonyms.get(adverb)
            if antonym in (None, adverb) or split.antonyms.get(antonym or "") != adverb:
                raise InputError(
                    f"{split.name}: the adverb {adverb!r} has no antonym of its own. "
                    "Give it one in an antonyms.csv in the split's folder, with the columns adverb and antonym."
                )
        adverbs |= {split.antonyms[adverb] for adverb in adverbs}
        return cls(sorted(actions), {adverb: split.antonyms[adverb] for adverb in sorted(adverbs)})

    @cached_property
    def adverbs(self) -> list[str]:
        return sorted(self.antonyms)

    @cached_property
    def opposite(self) -> Codes:
        """The number of each adverb's antonym."""
        return codes([self.antonyms[adverb] for adverb in self.adverbs], self.adverbs)

    def action_codes(self, rows: pa.Table) -> Codes:
        return codes(rows[ACTION], self.actions)

    def adverb_codes(self, rows: pa.Table) -> Codes:
        return codes(rows[ADVERB], self.adverbs)

    def count_pairs(self, rows: pa.Table) -> Codes:
        """Return the rows of each action and adverb, as a matrix."""
        counts = np.zeros((len(self.actions), len(self.adverbs)), np.int64)
        np.add.at(counts, (self.action_codes(rows), self.adverb_codes(rows)), 1)
        return counts


def codes(words: Sequence[str] | pa.Array | pa.ChunkedArray, known: Sequence[str] | pa.Array) -> Codes:
    """Return each word's place among the known ones, or -1."""
    words, known = (pa.array(one, pa.string()) if isinstance(one, Sequence) else one for one in (words, known))
    return np.array(pc.index_in(words, known).fill_null(-1), np.int64)


def _distinct(rows: pa.Table, column: str) -> list[str]:
    return pc.unique(rows[column]).to_pylist()
