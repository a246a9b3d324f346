"""Find finished runs, and read what each one scored on its test rows."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adverb_mining.baseline import scoring
from adverb_mining.baseline.run_folder import METRICS_JSON, RunManifest, read_checked
from adverb_mining.baseline.stored_scores import SCORES, StoredScores
from adverb_mining.dataset.scoring.metrics import ScoredRows
from adverb_mining.errors import AdverbMiningError, InputError
from adverb_mining.schema import TEST

_DEVICE_TOLERANCE = 1e-3
"""How far a metric may move when a run is scored again, perhaps on another device."""


@dataclass(frozen=True)
class FinishedRun:
    """A run's manifest, its stored test result, and its scores if they can be had."""

    folder: Path
    manifest: RunManifest
    test: dict[str, Any]
    scores: StoredScores | None

    @property
    def seed(self) -> int:
        """The seed that it was trained with."""
        return int(self.manifest.settings["seed"])

    def settings(self) -> dict[str, Any]:
        """Return what two runs must share to be seeds of one experiment, beside their rows and features."""
        settings = self.manifest.settings | {"word_vectors": Path(self.manifest.word_vectors).name}
        del settings["seed"]
        return settings

    def inputs(self) -> dict[str, Any]:
        """Return what two runs must share to stand in one table, each under the words that a note uses for it."""
        if self.scores is None:
            # The stored hash has the action-only rows of only some methods, so it cannot tell what differs.
            rows = {"rows": self.manifest.checksums["rows"]}
        else:
            rows = {"test rows": self.scores.test_hash(), "training rows": self.scores.training_hash}
        return rows | {"features": self.manifest.checksums["features"]}


def read_runs(paths: Sequence[Path], notes: list[str]) -> list[FinishedRun]:
    """Return the finished runs at or under the `paths`, each once. What is amiss with one goes to `notes`."""
    found: dict[Path, tuple[Path, RunManifest]] = {}
    for path in paths:
        under_path = list(_runs_under(path))
        if not under_path:
            raise InputError(f"{path}: no run here. Give what 'adverb-mining train' wrote, or a folder that holds it.")
        for folder, manifest in under_path:
            found.setdefault(folder.resolve(), (folder, manifest))

    runs = []
    for folder, manifest in found.values():
        if not manifest.is_finished:
            notes.append(f"{folder}: is left out, as its training has not finished.")
            continue
        test = json.loads(read_checked(folder, METRICS_JSON, manifest))[TEST]
        try:
            scores = _scores(folder, manifest, test)
        except _NotRescored as error:
            notes.append(f"{folder}: gives only the figures that it stored, and is paired with nothing. {error}")
            scores = None
        runs.append(FinishedRun(folder, manifest, test, scores))
    if not runs:
        raise InputError(f"{paths[0]}: training has not finished. Run the same 'adverb-mining train' to resume it.")
    return runs


def _runs_under(path: Path) -> Iterator[tuple[Path, RunManifest]]:
    visited = set()
    for name, inner_names, _ in os.walk(path, followlinks=True):
        folder = Path(name)
        if folder.resolve() in visited:  # links can form a loop
            inner_names.clear()
            continue
        visited.add(folder.resolve())
        inner_names[:] = sorted(inner for inner in inner_names if not inner.startswith("."))
        manifest = RunManifest.read(folder)
        if manifest is not None:
            yield folder, manifest


class _NotRescored(Exception):
    """A run that stored no scores cannot give them again. The message says why."""


def _scores(folder: Path, manifest: RunManifest, test: dict[str, Any]) -> StoredScores:
    """Return the stored scores. A run from before they were stored is scored again, and must repeat its result."""
    if SCORES in manifest.files:
        return StoredScores.parse(read_checked(folder, SCORES, manifest))
    try:
        scores = scoring.rescore_test(folder)
    except AdverbMiningError as error:
        raise _NotRescored(f"It could not be scored again: {error}") from None
    labels = scores.labels
    metrics = ScoredRows(scores.scores, labels.adverb_codes(scores.rows), labels.opposite).metrics()
    repeats = [math.isclose(value, test[name], abs_tol=_DEVICE_TOLERANCE) for name, value in metrics.items()]
    if len(scores.rows) != test["rows"] or not all(repeats):
        raise _NotRescored("Its split or its features have changed since it was trained.")
    return scores
