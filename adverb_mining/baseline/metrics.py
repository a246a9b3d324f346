"""Antonym accuracy and mean average precision of a score for each row and adverb, with intervals."""

import numpy as np
from numpy.typing import NDArray

from adverb_mining.baseline.settings import METRICS
from adverb_mining.dataset.codes import Codes

Floats = NDArray[np.floating]
_CELLS_AT_ONCE = 1 << 22


class Scored:
    """The scores of some rows. Each figure takes a matrix of row weights, one resample of the rows a line."""

    def __init__(self, scores: Floats, truth: Codes, opposite: Codes) -> None:
        own, other = (np.take_along_axis(scores, adverb[:, None], 1)[:, 0] for adverb in (truth, opposite[truth]))
        self.right = (own > other) + 0.5 * (own == other)
        self.adverbs = np.unique(truth)
        self._rankings = [_Ranking(scores[:, adverb], np.flatnonzero(truth == adverb)) for adverb in self.adverbs]

    def by_adverb(self, weights: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """Return the rows, antonym accuracy and average precision of each adverb that has rows."""
        weights = np.ones((1, len(self.right))) if weights is None else weights
        by_row = np.ascontiguousarray(weights.T)
        rows = np.stack([by_row[one.own].sum(0) for one in self._rankings], 1)
        right = np.stack([self.right[one.own] @ by_row[one.own] for one in self._rankings], 1)
        precision = np.stack([one.summed_precision(by_row) for one in self._rankings], 1)
        with np.errstate(invalid="ignore"):  # a resample can lack a rare adverb
            return rows, right / rows, precision / rows

    def figures(self, weights: Floats | None = None) -> dict[str, Floats]:
        rows, *figures = self.by_adverb(weights)
        means = [mean for one in figures for mean in (np.nansum(one * rows, 1) / rows.sum(1), np.nanmean(one, 1))]
        return dict(zip(METRICS, means, strict=True))

    def metrics(self) -> dict[str, float]:
        return {name: float(value[0]) for name, value in self.figures().items()}


class _Ranking:
    """All rows in order of one adverb's score. Rows that tie are reached together, as in scikit-learn."""

    def __init__(self, scores: Floats, own: Codes) -> None:
        self.own = own[np.argsort(-scores[own])]
        descending = -scores[self.own]
        self._last_own = np.searchsorted(descending, descending, "right") - 1
        self._first_reached = np.searchsorted(descending, -scores, "left")

    def summed_precision(self, by_row: Floats) -> Floats:
        places = len(self.own) + 1
        if by_row.shape[1] == 1:
            arriving = np.bincount(self._first_reached, by_row[:, 0], places)[:, None]
        else:
            from scipy.sparse import csc_array  # training scores every few epochs, and never needs it

            count = len(by_row)
            arriving = csc_array((np.ones(count), self._first_reached, np.arange(count + 1)), (places, count)) @ by_row
        own = by_row[self.own]
        reached, hits = arriving.cumsum(0)[self._last_own], own.cumsum(0)[self._last_own]
        return (own * hits / np.maximum(reached, 1)).sum(0)


def resample(scored: list[Scored], videos: Codes, draws: int, seed: int) -> list[dict[str, Floats]]:
    """Return each one's figures on the same bootstrap resamples. A video's rows are drawn together."""
    generator, count = np.random.default_rng(seed), int(videos.max()) + 1
    step = max(1, _CELLS_AT_ONCE // len(videos))
    found: list[list[dict[str, Floats]]] = [[] for _ in scored]
    for done in range(0, draws, step):
        drawn = generator.integers(count, size=(min(step, draws - done), count))
        weights = np.stack([np.bincount(line, minlength=count) for line in drawn])[:, videos].astype(np.float64)
        for one, batches in zip(scored, found, strict=True):
            batches.append(one.figures(weights))
    return [{name: np.concatenate([batch[name] for batch in batches]) for name in METRICS} for batches in found]
