"""Antonym accuracy and mean average precision of a score for each row and adverb, and their bootstrap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adverb_mining.dataset.codes import Codes, Mask

Floats = NDArray[np.floating]
_DRAWS = 400
_CELLS_AT_ONCE = 1 << 22


class PerAdverb(NamedTuple):
    """The figures of each adverb that has rows. Each is [resamples, adverbs]."""

    rows: Floats
    accuracy: Floats
    """The antonym accuracy. An unpaired adverb has NaN."""
    average_precision: Floats

    def metrics(self, chosen: Mask | None = None) -> dict[str, Floats]:
        """Return the four metrics of all the adverbs or of the `chosen` ones. One that no row counts for is NaN."""
        columns = slice(None) if chosen is None else chosen
        rows = self.rows[:, columns]
        accuracy, accuracy_macro = _means(self.accuracy[:, columns], rows)
        map_weighted, map_macro = _means(self.average_precision[:, columns], rows)
        return {
            "antonym_accuracy": accuracy,
            "antonym_accuracy_macro": accuracy_macro,
            "map_weighted": map_weighted,
            "map_macro": map_macro,
        }


def _means(figures: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The mean of the adverbs' figures, weighted by their rows and then plain. A figure that is NaN does not count."""
    counted_rows = np.where(np.isnan(figures), 0, rows)
    with np.errstate(invalid="ignore"):
        weighted = np.nansum(figures * rows, 1) / counted_rows.sum(1)
        plain = np.nansum(figures, 1) / np.count_nonzero(counted_rows, axis=1)
    return weighted, plain


def antonym_credit(true_scores: Floats, antonym_scores: Floats) -> Floats:
    """Return 1 where the `true_scores` are above the `antonym_scores`, a half where they tie, and otherwise 0."""
    return np.select([true_scores > antonym_scores, true_scores == antonym_scores], [1.0, 0.5], 0.0)


class ScoredRows:
    """Rows with a score for every adverb, ranked once so that they can be resampled cheaply.

    The methods take `weights`, as [resamples, rows], which says how often each resample holds each row. Without
    them, there is one resample, of every row once.

    Args:
        scores: Each row's score for each adverb, where higher is likelier.
        truth: Each row's true adverb.
        opposite: The code of each adverb's antonym, which for an unpaired adverb is its own.
        ranked: Whether to work out average precision, which takes most of the time. Otherwise it is NaN.
    """

    def __init__(self, scores: Floats, truth: Codes, opposite: Codes, ranked: bool = True) -> None:
        rows = np.arange(len(truth))
        true_scores = scores[rows, truth]
        antonym_scores = scores[rows, opposite[truth]]
        self._credit = antonym_credit(true_scores, antonym_scores)
        self._credit[opposite[truth] == truth] = np.nan
        self.adverbs, self._columns = np.unique(truth, return_inverse=True)
        self._rankings = []
        if ranked:
            for adverb in self.adverbs:
                self._rankings.append(_AdverbRanking(scores[:, adverb], np.flatnonzero(truth == adverb)))

    def by_adverb(self, weights: Floats | None = None) -> PerAdverb:
        """Return the figures of each of `self.adverbs`, on each resample of the weights."""
        if weights is None:
            weights = np.ones((1, len(self._credit)))
        row_weights = np.ascontiguousarray(weights.T)
        rows = _sums(self._columns, np.ones(len(self._columns)), len(self.adverbs), row_weights).T
        correct = _sums(self._columns, self._credit, len(self.adverbs), row_weights).T
        summed_precision = np.full(rows.shape, np.nan)
        for column, ranking in enumerate(self._rankings):
            summed_precision[:, column] = ranking.summed_precision(row_weights)
        with np.errstate(invalid="ignore"):  # a resample can lack a rare adverb
            return PerAdverb(rows, correct / rows, summed_precision / rows)

    def metrics(self) -> dict[str, float]:
        """Return the metrics of the rows as they are. Rows of unpaired adverbs alone have no antonym accuracy."""
        metrics = self.by_adverb().metrics()
        return {name: float(values[0]) for name, values in metrics.items() if not np.isnan(values[0])}


class _AdverbRanking:
    """All rows in order of one adverb's score. Rows that tie are reached together, as in scikit-learn."""

    def __init__(self, scores: Floats, positives: Codes) -> None:
        self.positives = positives[np.argsort(-scores[positives])]
        negated = -scores[self.positives]
        # For each positive, the last positive that ties with it.
        self._last_tied = np.searchsorted(negated, negated, "right") - 1
        # For each row, the first positive that does not score higher.
        self._reached_at = np.searchsorted(negated, -scores, "left")

    def summed_precision(self, row_weights: Floats) -> Floats:
        """Return the sum of the precision at every positive, for each column of [rows, resamples]."""
        newly_reached = _sums(self._reached_at, np.ones(len(row_weights)), len(self.positives) + 1, row_weights)
        positive_weights = row_weights[self.positives]
        reached = newly_reached.cumsum(0)[self._last_tied]
        hits = positive_weights.cumsum(0)[self._last_tied]
        return (positive_weights * hits / np.maximum(reached, 1)).sum(0)


def _sums(groups: Codes, values: Floats, group_count: int, row_weights: Floats) -> Floats:
    """The sum of each group's weighted values, as [groups, resamples], from weights of [rows, resamples]."""
    row_count, resamples = row_weights.shape
    if resamples == 1:
        return np.bincount(groups, values * row_weights[:, 0], group_count)[:, None]  # type: ignore[return-value]
    from scipy.sparse import csc_array  # training scores every few epochs, and never needs it

    return csc_array((values, groups, np.arange(row_count + 1)), (group_count, row_count)) @ row_weights


def bootstrap(scorings: list[ScoredRows], videos: Codes, draws: int = _DRAWS, seed: int = 0) -> list[PerAdverb]:
    """Return each adverb's figures for several scorings of the same rows, on the same resamples.

    Args:
        scorings: The scorings to measure.
        videos: The code of each row's video. A video's rows are drawn together.
        draws: The number of resamples.
        seed: Decides the resamples.
    """
    rng = np.random.default_rng(seed)
    video_count = int(videos.max()) + 1
    results = []
    for scored in scorings:
        results.append(PerAdverb(*np.empty((len(PerAdverb._fields), draws, len(scored.adverbs)))))
    draws_at_once = max(1, _CELLS_AT_ONCE // len(videos))
    for start in range(0, draws, draws_at_once):
        end = min(start + draws_at_once, draws)
        resamples = rng.integers(video_count, size=(end - start, video_count))
        times_drawn = np.stack([np.bincount(resample, minlength=video_count) for resample in resamples])
        weights = times_drawn[:, videos].astype(np.float64)
        for scored, result in zip(scorings, results, strict=True):
            for figures, drawn in zip(result, scored.by_adverb(weights), strict=True):
                figures[start:end] = drawn
    return results
