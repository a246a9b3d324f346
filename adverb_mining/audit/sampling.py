"""Draw the rows to audit."""

import hashlib
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.audit.intervals import estimate
from adverb_mining.dataset.annotations import KEY
from adverb_mining.errors import InputError

DEFAULT_COUNT = 200
ALLOCATIONS = {"equal": 0.0, "square-root": 0.5, "proportional": 1.0}
"""An adverb's share of a stratified sample follows this power of its size."""
_QUESTION = [*KEY, "youtube_id", "start_time", "end_time", "caption"]


@dataclass(frozen=True)
class Design:
    count: int | None = None
    margin: float | None = None
    expected_precision: float = 0.5
    stratify: bool = False
    allocation: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.count is not None and self.margin is not None:
            raise InputError("Both --count and --margin set the size of the sample. Give one.")
        if self.count is not None and self.count < 1:
            raise InputError(f"--count is {self.count}. Give 1 or more.")
        if self.margin is not None and not 0 < self.margin < 0.5:
            raise InputError(f"--margin is {self.margin:g}. Give a fraction under 0.5, such as 0.05 for five points.")
        if not 0 < self.expected_precision < 1:
            raise InputError(f"--expected-precision is {self.expected_precision:g}. Give a fraction, such as 0.9.")
        if self.allocation is not None and self.allocation not in ALLOCATIONS:
            raise InputError(f"No allocation is named {self.allocation!r}. Choose from {', '.join(ALLOCATIONS)}.")
        if self.allocation and not self.stratify:
            raise InputError("--allocation shares out a stratified sample. Add --stratify.")


class Population:
    """Rows to draw from. A draw depends on what the rows say and on the seed, never on their order."""

    def __init__(self, rows: pa.Table) -> None:
        self._rows = rows
        cells = (rows[name].cast(pa.string()).fill_null("") for name in _QUESTION)
        questions = pd.Series(pc.binary_join_element_wise(*cells, "\t").to_pandas())
        repeats = questions.groupby(questions, sort=False).cumcount().to_numpy()
        digests = b"".join(
            hashlib.blake2b(f"{question}\t{repeat}".encode(), digest_size=8).digest()
            for question, repeat in zip(questions.tolist(), repeats.tolist(), strict=True)
        )
        self._hashes = np.frombuffer(digests, ">u8").astype(np.uint64)
        self._adverbs = pd.factorize(rows["clustered_adverb"].to_pandas(), sort=True)[0]

    def sizes(self) -> dict[str, dict[str, int]]:
        """The number of rows of each adverb in each corpus."""
        sizes: dict[str, dict[str, int]] = {}
        counts = self._rows.group_by(["corpus", "clustered_adverb"]).aggregate([([], "count_all")])
        for corpus, adverb, count in sorted(tuple(row.values()) for row in counts.to_pylist()):
            sizes.setdefault(corpus, {})[adverb] = count
        return sizes

    def draw(self, design: Design) -> tuple[pa.Table, float]:
        """Return the sample, with an `item` column, and the margin to expect. A larger draw holds every smaller one."""
        strata = self._adverbs if design.stratify else np.zeros_like(self._adverbs)
        sizes = np.bincount(strata)
        queue = self._queue(strata, sizes, design)

        def margin(count: int) -> float:
            drawn = np.bincount(strata[queue[:count]], minlength=len(sizes))
            _, low, high = estimate(drawn * design.expected_precision, drawn, sizes)
            return (high - low) / 2

        if wanted := design.margin:
            count = bisect_left(range(len(queue)), True, lo=len(sizes), key=lambda count: margin(count) <= wanted)
        else:
            count = min(design.count or DEFAULT_COUNT, len(queue))
        if count < len(sizes):
            raise InputError(f"{count} rows cannot cover {len(sizes)} adverbs. Raise --count, or drop --stratify.")
        # Shuffled anew, so that a review that stops early has still seen a random sample.
        chosen = queue[:count][np.argsort(_shuffled(self._hashes[queue[:count]], f"review {design.seed}"))]
        # The prefix keeps a spreadsheet from reading an id such as 12e4 as a number.
        items = pa.array([f"row-{digest:016x}" for digest in self._hashes[chosen].tolist()])
        return self._rows.take(chosen).append_column("item", items), margin(count)

    def _queue(self, strata: NDArray[np.intp], sizes: NDArray[np.intp], design: Design) -> NDArray[np.intp]:
        """All rows in the order in which they join the sample: the stratum furthest behind its share goes next."""
        by_stratum = np.lexsort((_shuffled(self._hashes, f"draw {design.seed}"), strata))
        places = np.arange(len(strata)) - np.repeat(sizes.cumsum() - sizes, sizes)
        size_of = np.repeat(sizes, sizes)
        return by_stratum[np.lexsort((-size_of, places / size_of ** ALLOCATIONS[design.allocation or "equal"]))]


def _shuffled(hashes: NDArray[np.uint64], salt: str) -> NDArray[np.uint64]:
    """A random rank for each row, by the finaliser of SplitMix64."""
    ranks = hashes ^ np.uint64(int.from_bytes(hashlib.blake2b(salt.encode(), digest_size=8).digest()))
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        ranks = (ranks ^ (ranks >> np.uint64(shift))) * np.uint64(multiplier)
    return ranks ^ (ranks >> np.uint64(31))
