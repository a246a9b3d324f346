"""Work out the means and the paired differences of each table of runs."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any

from adverb_mining.baseline.stored_scores import StoredScores
from adverb_mining.baseline.summary.differences import SeedMetrics, SharedTest
from adverb_mining.baseline.summary.finished_runs import FinishedRun
from adverb_mining.baseline.summary.grouping import by_method, by_table
from adverb_mining.baseline.summary.tables import MethodDifference, MethodResult, ResultTables, SplitResults
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.scoring.priors import prior_table, prior_without_action
from adverb_mining.defaults import METRICS, PAIRED_ACCURACY, PAPER_METRIC, PRIORS
from adverb_mining.errors import InputError

Lines = Mapping[str, Mapping[int, FinishedRun]]
"""The runs of each method, by their seeds."""


def summarise(
    runs: Sequence[FinishedRun], notes: list[str], *, metric: str | None, against: str | None, without_action: bool
) -> ResultTables:
    """Return the tables of some runs.

    Args:
        runs: The runs.
        notes: What is already known to be amiss. More is added.
        metric: The metric that decides which method is the best, and the only one to be shown.
        against: The method or prior that the others are compared with. By default, the best is compared with all.
        without_action: Whether to measure the scores that are given no action.
    """
    splits = []
    for name, table_runs in by_table(runs, notes).items():
        lines = by_method(table_runs, notes)
        first = table_runs[0]
        if first.scores is None:
            methods = _stored_results(lines, first.test, without_action)
            differences = []
        else:
            measured = _measure(lines, first.scores, without_action)
            methods = [_result(method, lines.get(method, {}), measured[method].values) for method in measured]
            pairs = _pairs_to_compare(methods, metric, against)
            differences = [_difference(measured, *pair) for pair in pairs]
        splits.append(SplitResults(name, first.manifest.features, first.test["rows"], methods, differences))
    if against is not None:
        _check_against(splits, against, notes)
    if any(map(_compares_one_seed, splits)):
        notes.append("A method with one seed has no SD, and its intervals leave out how it varies with the seed.")
    return ResultTables(splits, metric, without_action, notes)


def _compares_one_seed(split: SplitResults) -> bool:
    return bool(split.differences) and any(len(result.seeds) == 1 for result in split.methods)


def _measure(lines: Lines, shared: StoredScores, without_action: bool) -> dict[str, SeedMetrics]:
    test = SharedTest(shared.rows, shared.labels)
    measured = {}
    for method, runs in lines.items():
        scores = {}
        for seed, run in runs.items():
            assert run.scores is not None  # a table's runs all have scores, or none has
            scores[seed] = run.scores.without_action if without_action else run.scores.scores
        measured[method] = SeedMetrics(test, scores)
    for prior in PRIORS:
        if without_action:
            prior_scores = prior_without_action(shared.training_counts, prior, len(shared.rows))
        else:
            prior_scores = prior_table(shared.training_counts, prior)[shared.labels.action_codes(shared.rows)]
        measured[f"{prior} prior"] = SeedMetrics(test, {0: prior_scores})
    return measured


def _stored_results(lines: Lines, test: dict[str, Any], without_action: bool) -> list[MethodResult]:
    """The results of runs that have no scores. Such runs never stored any figure without the action."""
    names = () if without_action else (PAIRED_ACCURACY, *METRICS)
    results = []
    for method, runs in lines.items():
        results.append(_result(method, runs, _stored_values([run.test for run in runs.values()], names)))
    for prior in PRIORS:
        results.append(_result(f"{prior} prior", {}, _stored_values([test["priors"][prior]], names)))
    return results


def _stored_values(records: Sequence[dict[str, Any]], names: Sequence[str]) -> dict[str, list[float]]:
    values = {}
    for name in names:
        if all(record.get(name) is not None for record in records):
            values[name] = [record[name] for record in records]
    return values


def _result(method: str, runs: Mapping[int, FinishedRun], values: Mapping[str, Floats | list[float]]) -> MethodResult:
    lists = {name: list(map(float, of_seeds)) for name, of_seeds in values.items()}
    return MethodResult(
        method=method,
        seeds=list(runs),
        runs=[str(run.folder) for run in runs.values()],
        values=lists,
        mean={name: statistics.fmean(of_seeds) for name, of_seeds in lists.items()},
        sd={name: statistics.stdev(of_seeds) for name, of_seeds in lists.items() if len(of_seeds) > 1},
    )


def _pairs_to_compare(results: list[MethodResult], metric: str | None, against: str | None) -> list[tuple[str, str]]:
    names = [result.method for result in results]
    trained = [result for result in results if result.seeds]
    if against is None:
        deciding = next(name for name in (metric, PAPER_METRIC, "map_macro") if name in results[0].mean)
        best = max(trained, key=lambda result: result.mean[deciding]).method
        return [(best, other) for other in names if other != best]
    if against not in names:
        return []
    return [(result.method, against) for result in trained if result.method != against]


def _difference(measured: Mapping[str, SeedMetrics], method: str, against: str) -> MethodDifference:
    leads = {}
    intervals = {}
    for metric in measured[method].values:
        leads[metric], intervals[metric] = measured[method].lead_over(measured[against], metric)
    return MethodDifference(method, against, leads, intervals)


def _check_against(splits: Sequence[SplitResults], against: str, notes: list[str]) -> None:
    known: dict[str, None] = {}
    for split in splits:
        names = [result.method for result in split.methods]
        known.update(dict.fromkeys(names))
        if against not in names:
            notes.append(f"{split.split}: has no run of {against}, and so no differences.")
    if against not in known:
        raise InputError(f"`against` cannot be {against!r}. Choose from {'; '.join(known)}.")
