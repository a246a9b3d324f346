"""A result on one part of a split, with intervals, beside the priors."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.labels import Labels
from adverb_mining.baseline.metrics import Floats, ScoredRows, bootstrap
from adverb_mining.baseline.priors import prior_scores
from adverb_mining.baseline.settings import METRICS, PRIORS
from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import encode
from adverb_mining.dataset.splits.split import Split
from adverb_mining.schema import TRAIN

_DRAWS = 400
_Z_95 = 1.96


@dataclass(frozen=True)
class MetricEstimates:
    """The four metrics, each with its interval.

    Attributes:
        antonym_accuracy: The share of rows whose adverb scores above its antonym, with ties counted as half.
        antonym_accuracy_macro: The same, averaged over adverbs. This is the paper's metric.
        map_weighted: The mean of the adverbs' average precision, weighted by their rows.
        map_macro: The plain mean of the adverbs' average precision.
        intervals: The two ends of each metric's 95% interval.
    """

    antonym_accuracy: float
    antonym_accuracy_macro: float
    map_weighted: float
    map_macro: float
    intervals: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class AdverbMetrics:
    """The result on the rows of one adverb.

    Attributes:
        adverb: The adverb.
        antonym: Its antonym.
        rows: The number of its rows.
        antonym_accuracy: The share of those in which it scores above its antonym, with ties counted as half.
        interval: The 95% Wilson interval of that share.
        average_precision: The average precision of all rows, ranked by this adverb's score.
        prior_accuracy: Each prior's antonym accuracy on the same rows.
    """

    adverb: str
    antonym: str
    rows: int
    antonym_accuracy: float
    interval: tuple[float, float]
    average_precision: float
    prior_accuracy: dict[str, float]


@dataclass(frozen=True)
class Evaluation(MetricEstimates):
    """The result of a run, a prior or a file of predictions on one part of a split.

    Attributes:
        antonym_accuracy: The share of rows whose adverb scores above its antonym, with ties counted as half.
        antonym_accuracy_macro: The same, averaged over adverbs. This is the paper's metric.
        map_weighted: The mean of the adverbs' average precision, weighted by their rows.
        map_macro: The plain mean of the adverbs' average precision.
        intervals: The two ends of each metric's 95% interval.
        subject: What was scored: a run's method, a prior, or a file's name.
        split: The split's name.
        part: The part that was scored.
        rows: The number of rows that were scored.
        priors: The metrics of each video-blind prior on the same rows.
        gains: The difference from each prior, with intervals from the same resamples.
        by_adverb: The result for each adverb that has rows.
        rows_without_features: The number of rows that were left out for having no features.
    """

    subject: str
    split: str
    part: str
    rows: int
    priors: dict[str, MetricEstimates]
    gains: dict[str, MetricEstimates]
    by_adverb: list[AdverbMetrics]
    rows_without_features: int = field(default=0, kw_only=True)

    def as_dict(self) -> dict[str, Any]:
        """Return the result as plain values, ready for JSON."""
        return asdict(self)


def evaluate_scores(
    subject: str, scores: Floats, split: Split, part: str, rows: pa.Table, rows_without_features: int = 0
) -> Evaluation:
    """Measure scores, and both priors beside them.

    Args:
        subject: The name of what gave the scores.
        scores: A line for each of `rows`, and a column for each of the split's adverbs.
        split: The split that the rows come from.
        part: The part that they come from.
        rows: The rows that were scored.
        rows_without_features: How many more rows the part has.
    """
    labels = Labels.of(split)
    truth = labels.adverb_codes(rows)
    scored = ScoredRows(scores, truth, labels.opposite)
    scored_priors: dict[str, ScoredRows] = {}
    for kind in PRIORS:
        scored_priors[kind] = ScoredRows(prior_scores(labels, split.parts[TRAIN], rows, kind), truth, labels.opposite)

    video_codes, _ = encode(videos(rows))
    draws, *draws_of_priors = bootstrap([scored, *scored_priors.values()], video_codes, _DRAWS, seed=0)
    values = _metric_table(scored, draws)
    priors = {}
    gains = {}
    for name, prior_draws in zip(scored_priors, draws_of_priors, strict=True):
        prior_values = _metric_table(scored_priors[name], prior_draws)
        priors[name] = _estimates(prior_values)
        gains[name] = _estimates(values - prior_values, lowest=-1)
    return Evaluation(
        **vars(_estimates(values)),
        subject=subject,
        split=split.name,
        part=part,
        rows=len(rows),
        priors=priors,
        gains=gains,
        by_adverb=_by_adverb(scored, scored_priors, labels),
        rows_without_features=rows_without_features,
    )


def _metric_table(scored: ScoredRows, draws: dict[str, Floats]) -> Floats:
    """Return a line for each metric: its value on the rows themselves, and then on each resample."""
    return np.column_stack([list(scored.metrics().values()), list(draws.values())])


def _estimates(metric_table: Floats, lowest: float = 0) -> MetricEstimates:
    estimates = metric_table[:, 0]
    # Repeated rows bias average precision upwards, so the resamples give only the interval's width.
    half_widths = _Z_95 * metric_table[:, 1:].std(1, ddof=1)
    lows = np.clip(estimates - half_widths, lowest, 1)
    highs = np.clip(estimates + half_widths, lowest, 1)
    metrics = {}
    intervals = {}
    for line, name in enumerate(METRICS):
        metrics[name] = float(estimates[line])
        intervals[name] = (float(lows[line]), float(highs[line]))
    return MetricEstimates(**metrics, intervals=intervals)


def _by_adverb(scored: ScoredRows, scored_priors: dict[str, ScoredRows], labels: Labels) -> list[AdverbMetrics]:
    figures = scored.by_adverb()
    prior_accuracies = {kind: prior.by_adverb().accuracy[0] for kind, prior in scored_priors.items()}
    results = []
    for column, code in enumerate(scored.adverbs):
        adverb = labels.adverbs[code]
        rows = int(figures.rows[0, column])
        accuracy = float(figures.accuracy[0, column])
        results.append(
            AdverbMetrics(
                adverb=adverb,
                antonym=labels.antonyms[adverb],
                rows=rows,
                antonym_accuracy=accuracy,
                interval=_wilson(accuracy, rows),
                average_precision=float(figures.average_precision[0, column]),
                prior_accuracy={kind: float(values[column]) for kind, values in prior_accuracies.items()},
            )
        )
    return results


def _wilson(share: float, rows: int) -> tuple[float, float]:
    """Return the 95% Wilson interval. SciPy's refuses a count that ties have made a fraction."""
    shrinkage = _Z_95**2 / rows
    centre = share + shrinkage / 2
    half_width = (shrinkage * share * (1 - share) + shrinkage**2 / 4) ** 0.5
    low = (centre - half_width) / (1 + shrinkage)
    high = (centre + half_width) / (1 + shrinkage)
    return max(0.0, low), min(1.0, high)
