"""What scoring one part of a split gives."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class MetricEstimates:
    """Paired accuracy and the literature's four metrics, each with its interval.

    Attributes:
        paired_accuracy: How often a clip of an adverb leans more to it than a clip of its antonym does, among clips of
            one corpus and action. A model that ignores the video gets 0.5. It is None if no such clips exist.
        antonym_accuracy: The share of rows whose adverb scores above its antonym, with ties counted as half.
            Rows of unpaired adverbs do not count, and it is None if there are no others.
        antonym_accuracy_macro: The same, averaged over adverbs. This is the paper's metric.
        map_weighted: The mean of the adverbs' average precision, weighted by their rows.
        map_macro: The plain mean of the adverbs' average precision.
        intervals: The two ends of each metric's 95% interval, or None for a metric that is None.
    """

    paired_accuracy: float | None
    antonym_accuracy: float | None
    antonym_accuracy_macro: float | None
    map_weighted: float
    map_macro: float
    intervals: dict[str, tuple[float, float] | None]


@dataclass(frozen=True)
class AdverbMetrics:
    """The result on the rows of one adverb.

    Attributes:
        adverb: The adverb.
        antonym: Its antonym. An unpaired adverb has None here, and for its accuracy and that interval.
        rows: The number of its rows.
        antonym_accuracy: The share of those in which it scores above its antonym, with ties counted as half.
        interval: The 95% Wilson interval of that share.
        average_precision: The average precision of all rows, ranked by this adverb's score.
        prior_accuracy: Each prior's antonym accuracy on the same rows.
    """

    adverb: str
    antonym: str | None
    rows: int
    antonym_accuracy: float | None
    interval: tuple[float, float] | None
    average_precision: float
    prior_accuracy: dict[str, float | None]


@dataclass(frozen=True)
class PairMetrics:
    """Paired accuracy on the rows of an adverb and its antonym.

    Attributes:
        adverb: The first of the two, in alphabetical order.
        antonym: The second.
        kind: Their kind, or None if they have none.
        paired_accuracy: Their paired accuracy, or None if they have no group.
        interval: Its 95% interval, or None.
        rows: The number of their rows.
        paired_rows: How many of those are in a group.
        paired_groups: The number of their groups.
    """

    adverb: str
    antonym: str
    kind: str | None
    paired_accuracy: float | None
    interval: tuple[float, float] | None
    rows: int
    paired_rows: int
    paired_groups: int


@dataclass(frozen=True)
class KindMetrics(MetricEstimates):
    """The result on the adverbs of one kind. Their average precision still ranks the rows of every kind.

    Attributes:
        paired_accuracy: How often a clip of an adverb leans more to it than a clip of its antonym does, among clips of
            one corpus and action. A model that ignores the video gets 0.5. It is None if no such clips exist.
        antonym_accuracy: The share of rows whose adverb scores above its antonym, with ties counted as half.
            Rows of unpaired adverbs do not count, and it is None if there are no others.
        antonym_accuracy_macro: The same, averaged over adverbs. This is the paper's metric.
        map_weighted: The mean of the adverbs' average precision, weighted by their rows.
        map_macro: The plain mean of the adverbs' average precision.
        intervals: The two ends of each metric's 95% interval, or None for a metric that is None.
        kind: "manner", "direction" or "place", or None for the adverbs that have no kind.
        rows: The number of its rows.
        paired_rows: How many of those are in a group.
        paired_groups: The number of its groups.
        priors: The metrics of each video-blind prior on the same adverbs.
    """

    kind: str | None
    rows: int
    paired_rows: int
    paired_groups: int
    priors: dict[str, MetricEstimates]


@dataclass(frozen=True)
class Evaluation(MetricEstimates):
    """The result of a run, a prior or a file of predictions on one part of a split.

    Attributes:
        paired_accuracy: How often a clip of an adverb leans more to it than a clip of its antonym does, among clips of
            one corpus and action. A model that ignores the video gets 0.5. It is None if no such clips exist.
        antonym_accuracy: The share of rows whose adverb scores above its antonym, with ties counted as half.
            Rows of unpaired adverbs do not count, and it is None if there are no others.
        antonym_accuracy_macro: The same, averaged over adverbs. This is the paper's metric.
        map_weighted: The mean of the adverbs' average precision, weighted by their rows.
        map_macro: The plain mean of the adverbs' average precision.
        intervals: The two ends of each metric's 95% interval, or None for a metric that is None.
        subject: What was scored: a run's method, a prior, or a file's name.
        split: The split's name.
        part: The part that was scored.
        rows: The number of rows that were scored.
        paired_rows: How many of those are in a group, and so count for paired accuracy.
        paired_groups: The number of groups. Each is one corpus, action and antonym pair, with rows of both sides.
        priors: The metrics of each video-blind prior on the same rows.
        gains: The difference from each prior, with intervals from the same resamples.
        by_kind: The result for each kind of adverb that has rows.
        by_pair: The paired accuracy of each antonym pair that has rows.
        by_adverb: The result for each adverb that has rows.
        rows_without_features: The number of rows that were left out for having no features.
        without_action: The metrics with no action label. It is None for a file of predictions that does not score
            every action.
    """

    subject: str
    split: str
    part: str
    rows: int
    paired_rows: int
    paired_groups: int
    priors: dict[str, MetricEstimates]
    gains: dict[str, MetricEstimates]
    by_kind: list[KindMetrics]
    by_pair: list[PairMetrics]
    by_adverb: list[AdverbMetrics]
    rows_without_features: int = field(default=0, kw_only=True)
    without_action: MetricEstimates | None = field(default=None, kw_only=True)

    def as_dict(self) -> dict[str, Any]:
        """Return the result as plain values, ready for JSON."""
        return asdict(self)
