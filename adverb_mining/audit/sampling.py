"""Draw the rows to audit."""

import hashlib
from bisect import bisect_left

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining import defaults
from adverb_mining.audit.audit_manifest import Design
from adverb_mining.audit.score_interval import estimate
from adverb_mining.dataset.annotations import KEY
from adverb_mining.dataset.codes import places_in_groups
from adverb_mining.errors import InputError

Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]

_ALLOCATION_POWERS = {"equal": 0.0, "square-root": 0.5, "proportional": 1.0}
"""An adverb's share of a stratified sample follows this power of its size."""
_HASHED_COLUMNS = [*KEY, "youtube_id", "start_time", "end_time", "caption"]
"""What a reviewer is asked about. An item's id is the hash of these, so it must not change between releases."""


class Population:
    """The rows to draw from. A draw depends on what the rows say and on the seed, never on their order."""

    def __init__(self, rows: pa.Table) -> None:
        self._rows = rows
        self._hashes = _row_hashes(rows)
        self._adverb_codes, _ = pd.factorize(rows["clustered_adverb"].to_pandas(), sort=True)

    def sizes(self) -> dict[str, dict[str, int]]:
        """For each corpus, the number of its rows of each adverb."""
        groups = self._rows.group_by(["corpus", "clustered_adverb"]).aggregate([([], "count_all")])
        groups = groups.sort_by([("corpus", "ascending"), ("clustered_adverb", "ascending")])
        sizes: dict[str, dict[str, int]] = {}
        for group in groups.to_pylist():
            adverb_sizes = sizes.setdefault(group["corpus"], {})
            adverb_sizes[group["clustered_adverb"]] = group["count_all"]
        return sizes

    def draw(self, design: Design) -> tuple[pa.Table, float]:
        """Return the sample of a design, with an `item` column, and the margin to expect of it.

        With the same seed and allocation, a larger sample holds every smaller one.
        """
        strata = self._adverb_codes if design.stratify else np.zeros_like(self._adverb_codes)
        sizes = np.bincount(strata)
        queue = self._queue(strata, sizes, design)

        def margin_of(count: int) -> float:
            """Half the width of the interval that the first `count` rows of the queue would give."""
            drawn = np.bincount(strata[queue[:count]], minlength=len(sizes))
            interval = estimate(drawn * design.expected_precision, drawn, sizes)
            return (interval.high - interval.low) / 2

        wanted_margin = design.margin
        if wanted_margin is None:
            count = min(design.count or defaults.AUDIT_ROWS, len(queue))
        else:
            # The first count that is enough, from one row for each stratum upwards.
            count = bisect_left(range(len(queue)), True, lo=len(sizes), key=lambda n: margin_of(n) <= wanted_margin)
        if count < len(sizes):
            raise InputError(f"{count} rows cannot cover {len(sizes)} adverbs. Raise `count`, or drop `stratify`.")
        return self._sample(queue[:count], design.seed), margin_of(count)

    def _queue(self, strata: Indices, sizes: Indices, design: Design) -> Indices:
        """All rows in the order in which they join the sample: the stratum furthest behind its share goes next."""
        by_stratum = np.lexsort((_random_ranks(self._hashes, f"draw {design.seed}"), strata))
        stratum_sizes = np.repeat(sizes, sizes)
        shares = stratum_sizes ** _ALLOCATION_POWERS[design.allocation or defaults.ALLOCATION]
        turns = places_in_groups(sizes) / shares
        return by_stratum[np.lexsort((-stratum_sizes, turns))]  # a tie goes to the larger stratum

    def _sample(self, chosen: Indices, seed: int) -> pa.Table:
        """The chosen rows in the order of review, with their ids."""
        # They are shuffled anew, so that a review that stops early has still seen a random sample.
        ranks = _random_ranks(self._hashes[chosen], f"review {seed}")
        shuffled = chosen[np.argsort(ranks)]
        # The prefix keeps a spreadsheet from reading an id such as 12e4 as a number.
        items = [f"row-{digest:016x}" for digest in self._hashes[shuffled].tolist()]
        return self._rows.take(shuffled).append_column("item", pa.array(items))


def _row_hashes(rows: pa.Table) -> Hashes:
    """A hash of what each row says. Rows that say the same are numbered, so that their hashes differ."""
    columns = [rows[name].cast(pa.string()).fill_null("") for name in _HASHED_COLUMNS]
    texts = pd.Series(pc.binary_join_element_wise(*columns, "\t").to_pandas())
    repeats = texts.groupby(texts, sort=False).cumcount()
    digests = []
    for text, repeat in zip(texts.tolist(), repeats.tolist(), strict=True):
        digests.append(_digest(f"{text}\t{repeat}"))
    return np.frombuffer(b"".join(digests), ">u8").astype(np.uint64)


def _random_ranks(hashes: Hashes, salt: str) -> Hashes:
    """A random rank for each row, by the finaliser of SplitMix64."""
    ranks = hashes ^ np.uint64(int.from_bytes(_digest(salt)))
    ranks = (ranks ^ (ranks >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    ranks = (ranks ^ (ranks >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ranks ^ (ranks >> np.uint64(31))


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
