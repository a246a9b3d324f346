"""What summarising runs gives."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from adverb_mining.io.reprs import Records, Result, data_frame

if TYPE_CHECKING:
    import pandas as pd

_FIGURES = pa.schema(
    [(name, pa.string()) for name in ("split", "method", "against", "metric")]
    + [("seeds", pa.int64())]
    + [(name, pa.float64()) for name in ("mean", "sd", "low", "high")]
)


@dataclass(frozen=True)
class MethodResult(Result):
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
class MethodDifference(Result):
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
class SplitResults(Result):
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

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each mean and each difference, in each metric."""
        return data_frame(figures_of([self]))

    def _tables(self) -> dict[str, Records]:
        methods = [{"method": result.method, "seeds": len(result.seeds)} | result.mean for result in self.methods]
        differences = [{"method": pair.method, "against": pair.against} | pair.difference for pair in self.differences]
        return {"methods": methods, "differences": differences}


@dataclass(frozen=True)
class ResultTables(Result):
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

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each mean and each difference, as in the CSV."""
        return data_frame(figures_of(self.splits, self.metric))

    def _facts(self) -> dict[str, Any]:
        return super()._facts() | {"splits": [split.split for split in self.splits]}

    def _tables(self) -> dict[str, Records]:
        from adverb_mining.baseline.summary.grids import grids

        tables: dict[str, Records] = {}
        for grid in grids(self):
            tables[grid.title] = [dict(zip(grid.header, row, strict=True)) for row in grid.rows]
        return tables


def figures_of(splits: list[SplitResults], metric: str | None = None) -> pa.Table:
    """Return the means and the differences of some `splits`, in one `metric` or in all."""
    records = []
    for split in splits:
        records += [record for record in _records(split) if metric in (None, record["metric"])]
    return pa.Table.from_pylist(records, _FIGURES)


def _records(split: SplitResults) -> Iterator[dict[str, Any]]:
    """A record for each mean, and then for each difference."""
    for result in split.methods:
        line = {"split": split.split, "method": result.method, "seeds": len(result.seeds)}
        for metric, mean in result.mean.items():
            yield line | {"metric": metric, "mean": mean, "sd": result.sd.get(metric)}
    for pair in split.differences:
        line = {"split": split.split, "method": pair.method, "against": pair.against}
        for metric, (low, high) in pair.intervals.items():
            yield line | {"metric": metric, "mean": pair.difference[metric], "low": low, "high": high}
