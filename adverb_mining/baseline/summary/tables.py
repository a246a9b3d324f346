"""What summarising runs gives."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class MethodResult:
    """A method's metrics over its seeds, or a prior's.

    Attributes:
        method: Its name. Where runs of one method differ in more than their seed, those settings follow it.
        seeds: The seeds of its runs, in ascending order. A prior has none.
        runs: The folders of those runs.
        values: The value of each run, for each metric that the test rows have.
        mean: The mean of each metric.
        sd: The sample standard deviation of each metric. It is empty with fewer than two seeds.
    """

    method: str
    seeds: list[int]
    runs: list[str]
    values: dict[str, list[float]]
    mean: dict[str, float]
    sd: dict[str, float]


@dataclass(frozen=True)
class MethodDifference:
    """One method's mean less another's, on the same test rows.

    Attributes:
        method: The first method.
        against: The method or the prior whose mean is subtracted.
        difference: The difference in each metric.
        intervals: The two ends of each difference's 95% interval, over both test videos and seeds.
    """

    method: str
    against: str
    difference: dict[str, float]
    intervals: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class SplitResults:
    """The runs that share their training rows, their test rows and their features.

    Attributes:
        split: The split's name. Where several tables have one name, each gets a number after it.
        features: The folder of the features.
        rows: The number of test rows.
        methods: The result of each method, and then of each prior.
        differences: The paired differences.
    """

    split: str
    features: str
    rows: int
    methods: list[MethodResult]
    differences: list[MethodDifference]


@dataclass(frozen=True)
class ResultTables:
    """The test results of some runs, by split and method.

    Attributes:
        splits: A table for each split, and for each set of features.
        metric: The one metric to show, with a column for each split, or None for all the metrics.
        without_action: Whether the metrics are those with no action label.
        notes: What a reader has to know, such as which runs were kept apart and why.
    """

    splits: list[SplitResults]
    metric: str | None
    without_action: bool
    notes: list[str]

    def as_dict(self) -> dict[str, Any]:
        """Return the results as plain values, ready for JSON."""
        return asdict(self)

    def as_text(self, format: str) -> str:
        """Return the tables as text.

        Args:
            format: "markdown", "csv" or "latex".
        """
        from adverb_mining.baseline.summary.formats import as_text

        return as_text(self, format)
