"""Which annotations two sets share. Rows are one annotation if their clip, action and adverb clusters agree."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import Annotations, joined

LABEL = ("clip_id", "clustered_action", "clustered_adverb")


@dataclass(frozen=True)
class Difference:
    shared: pa.Table
    only_a: pa.Table
    only_b: pa.Table

    def by_adverb(self) -> dict[str, dict[str, int]]:
        """The three counts for each adverb, the commonest first."""
        counts = {name: _adverb_counts(rows) for name, rows in vars(self).items()}
        totals = sum(counts.values(), Counter[str]())
        ordered = sorted(totals, key=lambda adverb: (-totals[adverb], adverb))
        return {adverb: {name: counts[name][adverb] for name in counts} for adverb in ordered}


def _adverb_counts(rows: pa.Table) -> Counter[str]:
    return Counter({one["values"]: one["counts"] for one in pc.value_counts(rows["clustered_adverb"]).to_pylist()})


def difference(a: pa.Table, b: pa.Table) -> Difference:
    """An annotation that a set repeats counts once, as its first row."""
    keys = pa.chunked_array([*joined(a, *LABEL).chunks, *joined(b, *LABEL).chunks], pa.string())
    codes = pc.index_in(keys, pc.unique(keys)).to_numpy()
    (in_a, first_a), (in_b, first_b) = (np.unique(side, return_index=True) for side in np.split(codes, [len(a)]))
    both = np.isin(in_a, in_b)
    return Difference(
        a.take(np.sort(first_a[both])), a.take(np.sort(first_a[~both])), b.take(np.sort(first_b[~np.isin(in_b, in_a)]))
    )


def pair_corpora(a: list[Annotations], b: list[Annotations]) -> list[tuple[Annotations, Annotations]]:
    """Pair by name, and the rest by shared clips, since a file's name need not be its corpus's."""
    if len(a) == len(b) == 1:
        return [(a[0], b[0])]
    names = {one.corpus for one in a}
    namesakes, spare = {one.corpus: one for one in b}, [one for one in b if one.corpus not in names]
    pairs = []
    for one in a:
        if one.corpus in namesakes:
            pairs.append((one, namesakes[one.corpus]))
        elif any(overlaps := [_shared_clips(one, other) for other in spare]):
            pairs.append((one, spare.pop(overlaps.index(max(overlaps)))))
    return pairs


def _shared_clips(one: Annotations, other: Annotations) -> int:
    return pc.sum(pc.is_in(one.rows["clip_id"], pc.unique(other.rows["clip_id"]))).as_py() or 0
