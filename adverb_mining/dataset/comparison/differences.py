"""Find the annotations that two sets share. Rows are one annotation if their clip, action and adverb clusters agree."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import counted, joined

LABEL = ("clip_id", "clustered_action", "clustered_adverb")


@dataclass(frozen=True)
class Difference:
    """The annotations that are in both of two tables, and those in only one."""

    shared: pa.Table
    only_a: pa.Table
    only_b: pa.Table

    def by_adverb(self) -> dict[str, dict[str, int]]:
        """Return the three counts of each adverb, the commonest adverb first."""
        shared = counted(self.shared["clustered_adverb"])
        only_a = counted(self.only_a["clustered_adverb"])
        only_b = counted(self.only_b["clustered_adverb"])
        totals = shared + only_a + only_b
        counts = {}
        for adverb in sorted(totals, key=lambda adverb: (-totals[adverb], adverb)):
            counts[adverb] = {"shared": shared[adverb], "only_a": only_a[adverb], "only_b": only_b[adverb]}
        return counts


def find_difference(a: pa.Table, b: pa.Table) -> Difference:
    """Compare the tables `a` and `b`. An annotation that a table repeats counts once, as its first row."""
    keys = pa.chunked_array(joined(a, *LABEL).chunks + joined(b, *LABEL).chunks, pa.string())
    codes = pc.index_in(keys, pc.unique(keys)).to_numpy()
    codes_a, first_rows_a = np.unique(codes[: len(a)], return_index=True)
    codes_b, first_rows_b = np.unique(codes[len(a) :], return_index=True)
    also_in_b = np.isin(codes_a, codes_b)
    also_in_a = np.isin(codes_b, codes_a)
    return Difference(
        shared=a.take(np.sort(first_rows_a[also_in_b])),
        only_a=a.take(np.sort(first_rows_a[~also_in_b])),
        only_b=b.take(np.sort(first_rows_b[~also_in_a])),
    )
