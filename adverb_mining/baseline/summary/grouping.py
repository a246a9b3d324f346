"""Sort runs into tables and lines, so that only like runs are averaged or paired."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from adverb_mining.baseline.run_folder import features_checksum
from adverb_mining.baseline.summary.finished_runs import FinishedRun


def by_table(runs: Sequence[FinishedRun], notes: list[str]) -> dict[str, list[FinishedRun]]:
    """Group the `runs` by their split's name, rows and features. A name that several tables have goes to `notes`."""
    tables = {}
    for namesakes in _grouped(runs, lambda run: run.test["split"]):
        name = namesakes[0].test["split"]
        checksum = features_checksum([run.manifest for run in namesakes])
        groups = _grouped(namesakes, partial(FinishedRun.inputs, checksum=checksum))
        if len(groups) == 1:
            tables[name] = namesakes
            continue
        first = namesakes[0]
        for number, group in enumerate(groups, 1):
            tables[f"{name} #{number}"] = group
            if number > 1:
                reason = _why_apart(first, group[0], checksum)
                notes.append(f"{name} #{number} ({group[0].folder}) is kept apart from #1 ({first.folder}): {reason}.")
    return tables


def _why_apart(first: FinishedRun, second: FinishedRun, checksum: str) -> str:
    if first.scores is None or second.scores is None:
        return "they are not known to have the same rows and features"
    return f"they have other {' and '.join(_differing([first.inputs(checksum), second.inputs(checksum)]))}"


def by_method(runs: Sequence[FinishedRun], notes: list[str]) -> dict[str, dict[int, FinishedRun]]:
    """Group one table's `runs` by their settings, and then by seed. A seed that comes twice goes to `notes`."""
    lines = {}
    for of_method in _grouped(runs, lambda run: run.test["subject"]):
        groups = _grouped(of_method, _experiment)
        differing = _differing([_experiment(group[0]) for group in groups])
        for group in groups:
            lines[_line_name(group[0], differing)] = _by_seed(group, notes)
    return lines


def _experiment(run: FinishedRun) -> dict[str, Any]:
    """The settings, and a short hash of the rows, as the validation and action-only rows can differ in one table."""
    return run.settings() | {"rows": run.manifest.checksums["rows"][:8]}


def _line_name(run: FinishedRun, differing: Sequence[str]) -> str:
    method = str(run.test["subject"])
    experiment = _experiment(run)
    settings = ", ".join(f"{name}={experiment.get(name)}" for name in differing)
    return f"{method} ({settings})" if settings else method


def _by_seed(runs: Sequence[FinishedRun], notes: list[str]) -> dict[int, FinishedRun]:
    by_seed: dict[int, FinishedRun] = {}
    for run in sorted(runs, key=lambda run: run.seed):
        first = by_seed.setdefault(run.seed, run)
        if first is not run:
            notes.append(f"{run.folder}: is left out, as it has the settings and the seed of {first.folder}.")
    return by_seed


def _grouped(runs: Iterable[FinishedRun], key: Callable[[FinishedRun], Any]) -> list[list[FinishedRun]]:
    groups = defaultdict(list)
    for run in runs:
        groups[json.dumps(key(run), sort_keys=True)].append(run)
    return list(groups.values())


def _differing(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """The keys whose values are not the same in all the records."""
    names: dict[str, None] = {}
    for record in records:
        names.update(dict.fromkeys(record))
    differing = []
    for name in names:
        if any(record.get(name) != records[0].get(name) for record in records):
            differing.append(name)
    return differing
