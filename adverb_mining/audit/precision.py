"""Precision of a whole dataset, of each adverb and of each corpus, from the verdicts on a sample."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adverb_mining.audit.answers import ANSWERS
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.intervals import estimate
from adverb_mining.audit.verdicts import CREDIT, DISPUTED, UNANSWERED

VERDICTS = (*ANSWERS, DISPUTED, UNANSWERED)


@dataclass(frozen=True)
class Precision:
    precision: float | None
    """None where no row was judged."""
    low: float | None
    high: float | None
    """The ends of the 95% interval."""
    population: int
    sampled: int
    judged: int
    counts: dict[str, int]
    """Sampled rows by verdict, unweighted."""


class Estimator:
    """Rows that were not judged are taken to be like the judged rows of their stratum."""

    def __init__(self, audit: Audit, verdicts: pd.Series) -> None:
        self._stratified = audit.stratified
        self.corpora = list(audit.population)
        self.adverbs = sorted({adverb for adverbs in audit.population.values() for adverb in adverbs})
        self._sizes = np.array([[one.get(name, 0) for name in self.adverbs] for one in audit.population.values()])
        self._corpus_of = pd.Index(self.corpora).get_indexer(audit.rows["corpus"].to_pylist())
        self._adverb_of = pd.Index(self.adverbs).get_indexer(audit.rows["clustered_adverb"].to_pylist())
        self._verdicts = verdicts.to_numpy(object)
        credit = verdicts.map(CREDIT).to_numpy(float)
        self._is_judged = ~np.isnan(credit)
        self._right, self._judged = self._by_cell(np.nan_to_num(credit)), self._by_cell(self._is_judged)

    def overall(self) -> Precision:
        right, judged, sizes = (cells.sum(axis=0) for cells in (self._right, self._judged, self._sizes))
        return self._precision(right, judged, sizes, self._verdicts, sizes.sum())

    def of_adverb(self, adverb: str) -> Precision:
        place = self.adverbs.index(adverb)
        right, judged, size = (cells[:, place].sum(keepdims=True) for cells in (self._right, self._judged, self._sizes))
        return self._precision(right, judged, size, self._verdicts[self._adverb_of == place], size.sum())

    def of_corpus(self, corpus: str) -> Precision:
        place = self.corpora.index(corpus)
        judged, sizes = self._judged[place], self._sizes[place]
        if self._stratified:  # corpora cut across the strata, so their rows keep the weights that they have overall
            sizes = np.where(self._judged.any(axis=0), judged * self._adverb_weights(), sizes)
        verdicts = self._verdicts[self._corpus_of == place]
        return self._precision(self._right[place], judged, sizes, verdicts, self._sizes[place].sum())

    def weights(self) -> NDArray[np.float64]:
        """How many rows of the dataset each judged row stands for."""
        uniform = self._sizes.sum() / max(self._judged.sum(), 1)
        return self._is_judged * (self._adverb_weights()[self._adverb_of] if self._stratified else uniform)

    def _adverb_weights(self) -> NDArray[np.float64]:
        return self._sizes.sum(axis=0) / np.maximum(self._judged.sum(axis=0), 1)

    def _by_cell(self, values: NDArray) -> NDArray[np.float64]:
        totals = np.zeros(self._sizes.shape)
        np.add.at(totals, (self._corpus_of, self._adverb_of), values)
        return totals

    def _precision(
        self, right: NDArray, judged: NDArray, sizes: NDArray, verdicts: NDArray, population: int
    ) -> Precision:
        strata = (right, judged, sizes) if self._stratified else ([right.sum()], [judged.sum()], [sizes.sum()])
        value, low, high = estimate(*strata) if judged.any() else (None, None, None)
        counts = Counter(verdicts)
        tally = {verdict: counts[verdict] for verdict in VERDICTS}
        return Precision(value, low, high, int(population), len(verdicts), int(judged.sum()), tally)
