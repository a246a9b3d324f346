"""What scoring one part of a split gives."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from adverb_mining.errors import InputError
from adverb_mining.io.reprs import Records, Result, data_frame

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class MetricEstimates(Result):
    """Paired accuracy and the literature's four metrics, each with its interval.

    Attributes:
        paired_accuracy: How often a clip of an adverb leans more to it than a clip of its antonym does, among clips of
            one corpus and action. A model that ignores the video gets 0.5. It is None if no such clips exist.
        antonym_accuracy: The share of rows whose adverb scores above its antonym, with ties counted as half.
            Rows of unpaired adverbs do not count, and it is None if there are no others.
        antonym_accuracy_macro: The same, averaged over adverbs. This is the paper's metric.
        map_weighted: The mean of the adverbs' average precision, weighted by their rows. Answers to questions
            rank nothing, and have None here and in the next.
        map_macro: The plain mean of the adverbs' average precision.
        intervals: The two ends of each metric's 95% interval, or None for a metric that is None.
    """

    paired_accuracy: float | None
    antonym_accuracy: float | None
    antonym_accuracy_macro: float | None
    map_weighted: float | None
    map_macro: float | None
    intervals: dict[str, tuple[float, float] | None]

    def _values(self) -> dict[str, Any]:
        return {metric: getattr(self, metric) for metric in self.intervals}

    def _estimates(self) -> dict[str, Any]:
        """The metrics, and then the ends of their intervals."""
        estimates = self._values()
        for metric, interval in self.intervals.items():
            estimates[f"{metric}_low"], estimates[f"{metric}_high"] = interval or (None, None)
        return estimates

    def _facts(self) -> dict[str, Any]:
        return self._values() | {"paired_interval": self.intervals["paired_accuracy"]}


@dataclass(frozen=True)
class AdverbMetrics(Result):
    """The result on the rows of one adverb.

    Attributes:
        adverb: The adverb.
        antonym: Its antonym. An unpaired adverb has None here, and for its accuracy and that interval.
        rows: The number of its rows.
        antonym_accuracy: The share of those in which it scores above its antonym, with ties counted as half.
        interval: The 95% Wilson interval of that share.
        average_precision: The average precision of all rows, ranked by this adverb's score. It is None for answers.
        prior_accuracy: Each prior's antonym accuracy on the same rows.
    """

    adverb: str
    antonym: str | None
    rows: int
    antonym_accuracy: float | None
    interval: tuple[float, float] | None
    average_precision: float | None
    prior_accuracy: dict[str, float | None]


@dataclass(frozen=True)
class PairMetrics(Result):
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
        map_weighted: The mean of the adverbs' average precision, weighted by their rows. Answers to questions
            rank nothing, and have None here and in the next.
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

    def _counts(self) -> dict[str, Any]:
        return {"kind": self.kind, "rows": self.rows, "paired_rows": self.paired_rows}

    def _facts(self) -> dict[str, Any]:
        return self._counts() | super()._facts()


@dataclass(frozen=True)
class UnreadableReply(Result):
    """A reply that chooses neither option, or both.

    Attributes:
        id: One question that got it.
        reply: What the model said.
        count: How many questions got it.
    """

    id: str
    reply: str
    count: int


@dataclass(frozen=True)
class ReplyCounts(Result):
    """How a model answered the questions of the rows that were scored. Each row is asked in both orders.

    Attributes:
        questions: The number of questions.
        chose_a: How many replies chose the first option.
        chose_b: How many chose the second.
        unreadable: How many chose neither or both. Their rows are ties.
        commonest_unreadable: Up to ten of those replies, with the commonest first.
        rows_disagreeing: The number of rows whose two orders got different adverbs. They are ties too.
        rows_unanswered: The number of rows that were left out for lacking an answer.
    """

    questions: int
    chose_a: int
    chose_b: int
    unreadable: int
    commonest_unreadable: list[UnreadableReply]
    rows_disagreeing: int
    rows_unanswered: int


@dataclass(frozen=True)
class Evaluation(MetricEstimates):
    """The result of a run, a prior, an encoder, predictions or answers on one part of a split.

    Attributes:
        paired_accuracy: How often a clip of an adverb leans more to it than a clip of its antonym does, among clips of
            one corpus and action. A model that ignores the video gets 0.5. It is None if no such clips exist.
        antonym_accuracy: The share of rows whose adverb scores above its antonym, with ties counted as half.
            Rows of unpaired adverbs do not count, and it is None if there are no others.
        antonym_accuracy_macro: The same, averaged over adverbs. This is the paper's metric.
        map_weighted: The mean of the adverbs' average precision, weighted by their rows. Answers to questions
            rank nothing, and have None here and in the next.
        map_macro: The plain mean of the adverbs' average precision.
        intervals: The two ends of each metric's 95% interval, or None for a metric that is None.
        subject: What was scored: a run's method, a prior, an encoder, or a table's name.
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
        rows_without_features: The number of rows that were left out for having no features or no scores.
        without_action: The metrics with no action label. It is None for an encoder, for answers, and for predictions
            that do not score every action.
        replies: How a model answered the questions. It is None for anything but answers.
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
    replies: ReplyCounts | None = field(default=None, kw_only=True)

    def as_dict(self) -> dict[str, Any]:
        """Return the result as plain values, ready for JSON."""
        return asdict(self)

    def to_pandas(self, by: str = "subject") -> "pd.DataFrame":
        """Return the metrics and their intervals as a DataFrame.

        Args:
            by: What a row is: "subject", for what was scored and each prior, or "kind", "pair" or "adverb".
        """
        tables: dict[str, Records] = {
            "subject": [{"subject": name} | metrics._estimates() for name, metrics in self._subjects().items()],
            "kind": [metrics._counts() | metrics._estimates() for metrics in self.by_kind],
            "pair": self.by_pair,
            "adverb": self.by_adverb,
        }
        if by not in tables:
            raise InputError(f"`by` cannot be {by!r}. Choose from {', '.join(tables)}.")
        return data_frame(tables[by])

    def _subjects(self) -> dict[str, MetricEstimates]:
        subjects: dict[str, MetricEstimates] = {self.subject: self}
        if self.without_action is not None:
            subjects[f"{self.subject}, no action label"] = self.without_action
        for kind, prior in self.priors.items():
            subjects.setdefault(f"{kind} prior", prior)
        return subjects

    def _facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"subject": self.subject, "split": self.split, "part": self.part, "rows": self.rows}
        if self.rows_without_features:
            facts["rows_without_features"] = self.rows_without_features
        if self.replies:
            facts["unreadable_replies"] = self.replies.unreadable
        return facts | super()._facts()

    def _tables(self) -> dict[str, Records]:
        return {
            "beside the priors": [{"subject": name} | metrics._values() for name, metrics in self._subjects().items()],
            "by kind": [metrics._counts() | metrics._values() for metrics in self.by_kind],
            "by antonym pair": self.by_pair,
            "commonest unreadable replies": self.replies.commonest_unreadable if self.replies else [],
        }
