"""Train in a run's folder: resume what is there, and save the result."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adverb_mining.baseline import run_folder
from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.learning_curve import draw_curve
from adverb_mining.baseline.model import Model, ModelSpec, finite, score_rows
from adverb_mining.baseline.models import model_class
from adverb_mining.baseline.results import Evaluation
from adverb_mining.baseline.run_folder import RunManifest
from adverb_mining.baseline.run_monitor import Notify, RunMonitor
from adverb_mining.baseline.settings import Settings
from adverb_mining.baseline.stored_scores import SCORES, StoredScores
from adverb_mining.baseline.training_data import TrainingData
from adverb_mining.errors import OutputError
from adverb_mining.extras import require_extra
from adverb_mining.io.locks import only_run
from adverb_mining.io.output_folder import WORK, updating, write_json
from adverb_mining.io.reprs import FolderResult, Records
from adverb_mining.progress import Progress
from adverb_mining.schema import TEST, VALIDATION

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Trained(FolderResult):
    """The result of a training run.

    Attributes:
        folder: The run's folder.
        settings: The settings, with every default filled in. Those that the method does not take are None.
        chosen: What the method chose for itself, such as its epoch or its shrinkage.
        chosen_epoch: The epoch whose weights were kept, or None for a method that has no epochs.
        validation: The validation metrics of the weights. It is empty if there were no validation rows, and lacks
            paired accuracy if they had no group.
        test: The result of the weights on the test part.
        carved_validation: Whether the validation rows were held out from the training part.
        resumed_epochs: How many epochs an earlier call had already trained.
    """

    folder: Path
    settings: Settings
    chosen: dict[str, Any]
    chosen_epoch: int | None
    validation: dict[str, float]
    test: Evaluation
    carved_validation: bool
    resumed_epochs: int

    def to_pandas(self) -> "pd.DataFrame":
        """Return the test metrics, as `test.to_pandas()` does."""
        return self.test.to_pandas()

    def _facts(self) -> dict[str, Any]:
        return {"folder": self.folder, "chosen": self.chosen} | self.test._facts()

    def _tables(self) -> dict[str, Records]:
        return self.test._tables()


def train_in_folder(
    data: TrainingData,
    manifest: RunManifest,
    folder: Path,
    *,
    replace: bool,
    device: str,
    progress: Progress,
    notify: Notify,
) -> Trained:
    """Train a run to its end, score it on the test part, and save it.

    Args:
        data: The rows and the settings.
        manifest: The description of the run.
        folder: Where the run goes. If it holds the same run, that is resumed.
        replace: Whether to start afresh, in place of the run that is there.
        device: Where to train.
        progress: Is told of each epoch.
        notify: Gets a line for each validation, and for whatever else the user should know.
    """
    settings = data.settings
    if settings.epochs:
        require_extra("train", "matplotlib")
    with only_run(folder, folder / WORK / "training.lock", "training"):
        manifest = _resumed(folder, manifest, replace)
        _announce(data, notify)
        spec = ModelSpec(settings, data.labels, data.stores.source.width, manifest.word_vectors, device)
        model = model_class(settings.method)(spec)
        monitor = RunMonitor(folder, manifest, progress, notify)
        if manifest.is_finished:
            notify("Already trained.")
            model.load_weights(run_folder.read_weights(folder, run_folder.WEIGHTS, manifest))
            metrics = run_folder.read_json(folder, run_folder.METRICS_JSON, manifest)
            resumed_epochs = settings.epochs or 0
        else:
            resumed_epochs = len(monitor.curve)
            if resumed_epochs:
                notify(f"Resumed after epoch {resumed_epochs:,}.")
            progress("Training", resumed_epochs, settings.epochs or 1)
            metrics = _fit(model, data, monitor)
            progress("Training", settings.epochs or 1, settings.epochs or 1)

        rows = data.parts[TEST]
        scores, without_action = score_rows(model, data.loader, rows, TEST)
        missing = data.missing.get(TEST, 0)
        test = evaluate_scores(settings.method, scores, data.split, TEST, rows, missing, without_action)
        if not manifest.is_finished:
            stored_scores = StoredScores.of(data.split, rows, scores, without_action)
            _save(model, data, folder, monitor, metrics | {TEST: test.as_dict()}, stored_scores)
    return Trained(
        folder=folder,
        settings=settings,
        chosen=metrics.get("chosen", {"epoch": metrics["chosen_epoch"]}),  # the first format has only the epoch
        chosen_epoch=metrics["chosen_epoch"],
        validation=metrics[VALIDATION],
        test=test,
        carved_validation=data.carved,
        resumed_epochs=resumed_epochs,
    )


def check_same_run(folder: Path, manifest: RunManifest) -> RunManifest | None:
    """Return the run that is in a folder, if there is one, and refuse it unless it is that of the manifest."""
    earlier = RunManifest.read(folder)
    difference = earlier and earlier.difference_from(manifest)
    if difference:
        raise OutputError(f"{folder}: holds a run with {difference}. Give another `out`, or `replace=True`.")
    return earlier


def _resumed(folder: Path, manifest: RunManifest, replace: bool) -> RunManifest:
    """Return the manifest with the files that the run has so far. Whatever would stop it being saved is refused now."""
    with updating(folder, run_folder.KIND) as update:
        earlier = None if replace else check_same_run(folder, manifest)
        if earlier is not None:
            manifest = manifest.updated(files=earlier.files, format_version=earlier.format_version)
        if manifest.is_finished:  # nothing will be written
            return manifest
        for name in run_folder.FILES:
            if os.path.lexists(folder / name) and not update.is_as_written(name):
                raise OutputError(f"{folder / name}: is not as training wrote it. Move it away, or give another `out`.")
    return manifest


def _announce(data: TrainingData, notify: Notify) -> None:
    for part, count in data.missing.items():
        notify(f"Left out {count:,} {part} rows that have no features.")
    if data.carved:
        held_out = len(data.parts[VALIDATION])
        notify(f"The split has no validation part, so {held_out:,} training rows are held out for it, by video.")
    settings = data.settings
    length = f", for {settings.epochs:,} epochs" if settings.epochs else ""
    counts = ", ".join(f"{len(rows):,} {part}" for part, rows in data.parts.items() if len(rows))
    notify(f"Method {settings.method}, seed {settings.seed}{length}. Rows: {counts}.")


def _fit(model: Model, data: TrainingData, monitor: RunMonitor) -> dict[str, Any]:
    """Fit the model, and return what metrics.json says before the test figures."""
    examples = data.examples()
    chosen = model.fit(examples, monitor)
    validation = {}
    if len(examples.validation):
        validation = examples.validate(finite(model.scores(examples.validation.clips, examples.validation_actions)))
    return {"chosen_epoch": chosen.get("epoch"), "chosen": chosen, VALIDATION: validation}


def _save(
    model: Model, data: TrainingData, folder: Path, monitor: RunMonitor, metrics: dict[str, Any], scores: StoredScores
) -> None:
    with updating(folder, run_folder.KIND) as update:
        run_folder.write_weights(model.weights(), update.stage(run_folder.WEIGHTS))
        run_folder.write_videos(data.parts, update.stage(run_folder.VIDEOS))
        write_json(update.stage(run_folder.CLIPS), data.stores.clip_checksums(data.parts))
        scores.write(update.stage(SCORES))
        write_json(update.stage(run_folder.METRICS_JSON), metrics)
        if monitor.curve:
            draw_curve(monitor.curve, metrics["chosen_epoch"], update.stage(run_folder.CURVE_PICTURE))
        monitor.publish(update)
