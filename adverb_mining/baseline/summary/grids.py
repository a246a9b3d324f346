"""Lay results out as grids of text, which the terminal, Markdown and LaTeX then show alike."""

from collections import defaultdict
from typing import NamedTuple

from adverb_mining.baseline.metric_headings import METRIC_HEADINGS
from adverb_mining.baseline.summary.tables import MethodDifference, MethodResult, ResultTables, SplitResults

_NO_FIGURE = "n/a"
_INTERVALS = "with 95% intervals over test videos and seeds"


class TextGrid(NamedTuple):
    """One table. Its first `label_columns` hold names, and the others figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    label_columns: int = 1


def grids(results: ResultTables) -> list[TextGrid]:
    """Return the means and the differences of the `results`: of all the splits for one metric, or split by split."""
    if results.metric is not None:
        laid_out = _of_metric(results.splits, results.metric)
    else:
        laid_out = []
        for split in results.splits:
            laid_out += _of_split(split)
    if results.without_action:
        laid_out = [grid._replace(title=f"{grid.title}. No action label is given") for grid in laid_out]
    return [grid for grid in laid_out if grid.rows]


def _of_split(split: SplitResults) -> list[TextGrid]:
    means = []
    for result in split.methods:
        cells = [_mean_cell(result, metric) for metric in METRIC_HEADINGS]
        means.append([result.method, str(len(result.seeds) or ""), *cells])
    differences = []
    for pair in split.differences:
        cells = [_difference_cell(pair, metric) for metric in METRIC_HEADINGS]
        differences.append([pair.method, pair.against, *cells])
    headings = METRIC_HEADINGS.values()
    return [
        TextGrid(
            f"{split.split}: mean ± SD over seeds, on {split.rows:,} test rows", ["Method", "Seeds", *headings], means
        ),
        TextGrid(f"{split.split}: paired differences, {_INTERVALS}", ["Method", "Against", *headings], differences, 2),
    ]


def _of_metric(splits: list[SplitResults], metric: str) -> list[TextGrid]:
    means: dict[str, list[str]] = defaultdict(lambda: [""] * len(splits))
    priors: dict[str, list[str]] = defaultdict(lambda: [""] * len(splits))
    differences: dict[tuple[str, str], list[str]] = defaultdict(lambda: [""] * len(splits))
    seed_counts = set()
    for column, split in enumerate(splits):
        for result in split.methods:
            lines = means if result.seeds else priors
            lines[result.method][column] = _mean_cell(result, metric)
            seed_counts.add(len(result.seeds))
        for pair in split.differences:
            differences[pair.method, pair.against][column] = _difference_cell(pair, metric)

    heading = METRIC_HEADINGS[metric]
    names = [split.split for split in splits]
    seeds = " or ".join(map(str, sorted(seed_counts - {0})))
    mean_rows = [[method, *cells] for method, cells in (means | priors).items()]
    difference_rows = [[*pair, *cells] for pair, cells in differences.items()]
    return [
        TextGrid(f"{heading}: mean ± SD over seeds (n = {seeds})", ["Method", *names], mean_rows),
        TextGrid(f"{heading}: paired differences, {_INTERVALS}", ["Method", "Against", *names], difference_rows, 2),
    ]


def _mean_cell(result: MethodResult, metric: str) -> str:
    if metric not in result.mean:
        return _NO_FIGURE
    if metric not in result.sd:
        return f"{result.mean[metric]:.3f}"
    return f"{result.mean[metric]:.3f} ± {result.sd[metric]:.3f}"


def _difference_cell(pair: MethodDifference, metric: str) -> str:
    if metric not in pair.difference:
        return _NO_FIGURE
    low, high = pair.intervals[metric]
    return f"{pair.difference[metric]:+.3f} ({low:+.3f}, {high:+.3f})"
