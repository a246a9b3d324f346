"""Estimate the precision of a whole dataset, of each adverb and of each corpus, from the verdicts on a sample."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.score_interval import Floats, estimate
from adverb_mining.audit.verdicts import CREDIT, VERDICTS


@dataclass(frozen=True)
class Precision:
    """The estimated precision of a dataset, or of a part of it.

    Attributes:
        precision: The share of its rows that are right, or None if no row was judged.
        low: The lower end of the 95% interval, or None likewise.
        high: The upper end.
        population: Its number of rows in the dataset.
        sampled: Its number of rows in the sample.
        judged: How many of those were judged right or wrong, or are disputed.
        counts: The number of sampled rows with each verdict, unweighted.
    """

    precision: float | None
    low: float | None
    high: float | None
    population: int
    sampled: int
    judged: int
    counts: dict[str, int]


class Estimator:
    """Estimates of precision, which take the rows that were not judged to be like the judged rows of their stratum.

    Args:
        audit: The sample.
        verdicts: The verdict on each of its rows.

    Attributes:
        corpora: The corpora of the dataset.
        adverbs: Its adverbs, in alphabetical order.
    """

    def __init__(self, audit: Audit, verdicts: pd.Series) -> None:
        self._stratified = audit.stratified
        self.corpora = list(audit.population)
        self.adverbs = sorted(set().union(*audit.population.values()))

        # These have one entry for each row of the sample.
        self._corpus_of_row = pd.Index(self.corpora).get_indexer(audit.rows["corpus"].to_pylist())
        self._adverb_of_row = pd.Index(self.adverbs).get_indexer(audit.rows["clustered_adverb"].to_pylist())
        self._verdicts = verdicts.to_numpy(object)
        credit = verdicts.map(CREDIT).to_numpy(float)
        self._is_judged = ~np.isnan(credit)

        # These are tables of corpora by adverbs.
        sizes = []
        for adverb_sizes in audit.population.values():
            sizes.append([adverb_sizes.get(adverb, 0) for adverb in self.adverbs])
        self._sizes = np.array(sizes)
        self._right = self._sum_by_cell(np.nan_to_num(credit))
        self._judged = self._sum_by_cell(self._is_judged)

    def overall(self) -> Precision:
        """The precision of the whole dataset."""
        return self._precision(
            right=self._right.sum(axis=0),
            judged=self._judged.sum(axis=0),
            sizes=self._sizes.sum(axis=0),
            verdicts=self._verdicts,
            population=self._sizes.sum(),
        )

    def of_adverb(self, adverb: str) -> Precision:
        """The precision of one adverb, over all corpora."""
        column = self.adverbs.index(adverb)
        return self._precision(
            right=self._right[:, column].sum(keepdims=True),
            judged=self._judged[:, column].sum(keepdims=True),
            sizes=self._sizes[:, column].sum(keepdims=True),
            verdicts=self._verdicts[self._adverb_of_row == column],
            population=self._sizes[:, column].sum(),
        )

    def of_corpus(self, corpus: str) -> Precision:
        """The precision of one corpus."""
        row = self.corpora.index(corpus)
        sizes = self._sizes[row]
        if self._stratified:
            # Corpora cut across the strata, so their rows keep the weights that they have overall.
            adverb_is_judged = self._judged.any(axis=0)
            sizes = np.where(adverb_is_judged, self._judged[row] * self._adverb_weights(), sizes)
        return self._precision(
            right=self._right[row],
            judged=self._judged[row],
            sizes=sizes,
            verdicts=self._verdicts[self._corpus_of_row == row],
            population=self._sizes[row].sum(),
        )

    def weights(self) -> Floats:
        """How many rows of the dataset each row of the sample stands for. It is 0 for a row that was not judged."""
        if self._stratified:
            weights = self._adverb_weights()[self._adverb_of_row]
        else:
            weights = self._sizes.sum() / max(self._judged.sum(), 1)
        return np.where(self._is_judged, weights, 0.0)

    def _adverb_weights(self) -> Floats:
        return self._sizes.sum(axis=0) / np.maximum(self._judged.sum(axis=0), 1)

    def _sum_by_cell(self, row_values: NDArray) -> Floats:
        totals = np.zeros(self._sizes.shape)
        np.add.at(totals, (self._corpus_of_row, self._adverb_of_row), row_values)
        return totals

    def _precision(
        self, right: Floats, judged: Floats, sizes: NDArray, verdicts: NDArray, population: int
    ) -> Precision:
        """The precision of a part of the dataset. The first three arguments have one number for each of its adverbs."""
        value = low = high = None
        if judged.any():
            if self._stratified:
                value, low, high = estimate(right, judged, sizes)
            else:
                value, low, high = estimate([right.sum()], [judged.sum()], [sizes.sum()])
        counts = Counter(verdicts)
        return Precision(
            precision=value,
            low=low,
            high=high,
            population=int(population),
            sampled=len(verdicts),
            judged=int(judged.sum()),
            counts={verdict: counts[verdict] for verdict in VERDICTS},
        )
