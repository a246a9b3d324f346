"""Find finished runs, and read what each one scored on its test rows."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adverb_mining import defaults
from adverb_mining.baseline.run_folder import METRICS_JSON, RunManifest, read_checked, read_json
from adverb_mining.baseline.saved_run import load_run
from adverb_mining.baseline.stored_scores import SCORES, StoredScores
from adverb_mining.baseline.threads import limited_threads
from adverb_mining.errors import AdverbMiningError, InputError
from adverb_mining.schema import TEST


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

    def inputs(self, checksum: str) -> dict[str, Any]:
        """Return what two runs must share to stand in one table, with the features known by this `checksum`."""
        if self.scores is None:
            # The stored hash has the action-only rows of only some methods, so it cannot tell what differs.
            rows = {"rows": self.manifest.checksums["rows"]}
        else:
            rows = {"test rows": self.scores.test_hash(), "training rows": self.scores.training_hash}
        return rows | {"features": self.manifest.checksums[checksum]}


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
        test = read_json(folder, METRICS_JSON, manifest)[TEST]
        runs.append(FinishedRun(folder, manifest, test, _scores(folder, manifest, notes)))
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


def _scores(folder: Path, manifest: RunManifest, notes: list[str]) -> StoredScores | None:
    """Return the stored scores. A run from before they were stored is scored again, and must repeat its result."""
    if SCORES in manifest.files:
        return StoredScores.parse(read_checked(folder, SCORES, manifest))
    try:
        run = load_run(folder)
        with limited_threads(defaults.THREADS):
            scores = run.rescore_test()
        reason = "Its features have changed since it was trained."
    except AdverbMiningError as error:
        scores = None
        reason = f"It could not be scored again: {error}"
    if scores is None:
        notes.append(f"{folder}: gives only the figures that it stored, and is paired with nothing. {reason}")
    return scores
