"""Train in a run's folder: resume what is there, save checkpoints on the way, and save the result."""

import dataclasses
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from adverb_mining.baseline import run_folder
from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.learning_curve import CurvePoint, draw_curve, is_loss, write_curve
from adverb_mining.baseline.results import Evaluation
from adverb_mining.baseline.run_folder import RunManifest
from adverb_mining.baseline.settings import VALIDATION_METRICS, Settings
from adverb_mining.baseline.training_data import TrainingData
from adverb_mining.baseline.word_vectors import action_vectors
from adverb_mining.defaults import PAIRED_ACCURACY, PAPER_METRIC
from adverb_mining.errors import OutputError
from adverb_mining.io.locks import only_run
from adverb_mining.io.output_folder import WORK, check_writable, updating, write_json
from adverb_mining.progress import Progress
from adverb_mining.schema import TEST, VALIDATION

if TYPE_CHECKING:
    from adverb_mining.baseline.trainer import Trainer

CHECKPOINT_SECONDS = 30.0
Notify = Callable[[str], None]
"""Called with each line that the user should see."""


@dataclass(frozen=True)
class Trained:
    """The result of a training run.

    Attributes:
        folder: The run's folder.
        settings: The settings, with every default filled in.
        chosen_epoch: The epoch whose weights were kept.
        validation: The validation metrics at that epoch. It is empty if there were no validation rows, and lacks
            paired accuracy if they had no group.
        test: The result of those weights on the test part.
        carved_validation: Whether the validation rows were held out from the training part.
        resumed_epochs: How many epochs an earlier call had already trained.
    """

    folder: Path
    settings: Settings
    chosen_epoch: int
    validation: dict[str, float]
    test: Evaluation
    carved_validation: bool
    resumed_epochs: int


def ignore_line(line: str) -> None:
    """Show the line nowhere."""


def check_run_folder(folder: Path, split_folder: Path) -> None:
    """Refuse a folder that a run could not go to, such as the split's own folder."""
    if folder.resolve() == split_folder.resolve():
        raise OutputError(f"{folder}: is also the input. Give another `out`.")
    check_writable(folder, run_folder.KIND)


def with_released_start(given: Settings, folder: Path) -> Settings:
    """Return the settings that resume the folder's run, if its action-only clips started with its adverbs."""
    earlier = RunManifest.read(folder)
    if earlier is None or given.unlabelled_start is not None:
        return given
    start = earlier.settings.get("unlabelled_start")
    if start != earlier.settings.get("adverb_start"):
        return given
    return dataclasses.replace(given, unlabelled_start=start)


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
    with only_run(folder, folder / WORK / "training.lock", "training"):
        earlier = _run_to_resume(folder, manifest, replace)
        _announce(data, notify)
        trainer = _start_trainer(data, manifest, folder, earlier, device)
        resumed_epochs = trainer.epochs_done
        if resumed_epochs >= data.settings.epochs:
            notify("Already trained.")
        elif resumed_epochs:
            notify(f"Resumed after epoch {resumed_epochs:,}.")
        _run_epochs(trainer, manifest, folder, progress, notify)
        trained = _result(trainer, folder, resumed_epochs)
        if earlier is None or not earlier.is_finished:
            _save(trainer, manifest, folder, trained)
    return trained


def _run_to_resume(folder: Path, manifest: RunManifest, replace: bool) -> RunManifest | None:
    """Return the manifest to resume from. Whatever would stop the result from being saved is refused now."""
    with updating(folder, run_folder.KIND) as update:
        earlier = None if replace else RunManifest.read(folder)
        if earlier is not None:
            difference = earlier.difference_from(manifest)
            if difference:
                raise OutputError(f"{folder}: holds a run with {difference}. Give another `out`, or `replace=True`.")
            if earlier.is_finished:  # nothing will be written
                return earlier
        for name in run_folder.FILES:
            if os.path.lexists(folder / name) and not update.is_as_written(name):
                raise OutputError(f"{folder / name}: is not as training wrote it. Move it away, or give another `out`.")
    return earlier


def _announce(data: TrainingData, notify: Notify) -> None:
    for part, count in data.missing.items():
        notify(f"Left out {count:,} {part} rows that have no features.")
    if data.carved:
        held_out = len(data.parts[VALIDATION])
        notify(f"The split has no validation part, so {held_out:,} training rows are held out for it, by video.")
    counts = ", ".join(f"{len(rows):,} {part}" for part, rows in data.parts.items() if len(rows))
    notify(f"Method {data.settings.method}, for {data.settings.epochs:,} epochs. Rows: {counts}.")


def _start_trainer(
    data: TrainingData, manifest: RunManifest, folder: Path, earlier: RunManifest | None, device: str
) -> "Trainer":
    from adverb_mining.baseline.trainer import Trainer
    from adverb_mining.video.devices import choose_device

    chosen_device = choose_device(device)
    if earlier is None:
        return Trainer.fresh(data, chosen_device, action_vectors(data.labels.actions, manifest.word_vectors))
    state_file = run_folder.WEIGHTS if earlier.is_finished else run_folder.CHECKPOINT
    state = run_folder.read_tensors(folder, state_file, earlier)
    curve = json.loads(run_folder.read_checked(folder, run_folder.CURVE_JSON, earlier))
    return Trainer.resumed(data, chosen_device, state, curve)


def _run_epochs(trainer: "Trainer", manifest: RunManifest, folder: Path, progress: Progress, notify: Notify) -> None:
    epochs = trainer.settings.epochs
    saved_at = time.monotonic()
    progress("Training", trainer.epochs_done, epochs)
    while trainer.epochs_done < epochs:
        point = trainer.run_epoch()
        if trainer.epochs_done < epochs and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            _save(trainer, manifest, folder)
            saved_at = time.monotonic()
        if trainer.epochs_done % trainer.settings.validate_every == 0:
            notify(_epoch_line(point))
        progress("Training", trainer.epochs_done, epochs)


def _epoch_line(point: CurvePoint) -> str:
    loss = sum(value for name, value in point.items() if is_loss(name))
    line = f"Epoch {point['epoch']:,}: loss {loss:.3f}"
    if PAIRED_ACCURACY in point:
        line += f", validation paired accuracy {point[PAIRED_ACCURACY]:.3f}"
    if PAPER_METRIC in point:
        line += f", validation accuracy over adverbs {point[PAPER_METRIC]:.3f}"
    return line


def _result(trainer: "Trainer", folder: Path, resumed_epochs: int) -> Trained:
    """Go back to the best weights, and score them on the test part."""
    data = trainer.data
    best = trainer.best_point()
    trainer.load_weights(trainer.best_weights)
    test = evaluate_scores(
        data.settings.method, trainer.scores(TEST), data.split, TEST, data.parts[TEST], data.missing.get(TEST, 0)
    )
    return Trained(
        folder=folder,
        settings=data.settings,
        chosen_epoch=int(best["epoch"]),
        validation={name: best[name] for name in VALIDATION_METRICS if name in best},
        test=test,
        carved_validation=data.carved,
        resumed_epochs=resumed_epochs,
    )


def _save(trainer: "Trainer", manifest: RunManifest, folder: Path, trained: Trained | None = None) -> None:
    """Save the result, or else a checkpoint. That has no weights file or metrics, so it never passes for a result."""
    with updating(folder, run_folder.KIND) as update:
        write_curve(trainer.curve, update.stage(run_folder.CURVE_TABLE))
        update.stage(run_folder.CURVE_JSON).write_text(json.dumps(trainer.curve), encoding="utf-8")
        if trained is None:
            run_folder.write_tensors(trainer.state(), update.stage(run_folder.CHECKPOINT))
        else:
            run_folder.write_tensors(trainer.best_weights, update.stage(run_folder.WEIGHTS))
            run_folder.write_videos(trainer.data.parts, update.stage(run_folder.VIDEOS))
            draw_curve(trainer.curve, trained.chosen_epoch, update.stage(run_folder.CURVE_PICTURE))
            metrics = {
                "chosen_epoch": trained.chosen_epoch,
                VALIDATION: trained.validation,
                TEST: trained.test.as_dict(),
            }
            write_json(update.stage(run_folder.METRICS_JSON), metrics)
        update.publish({"epochs_done": trainer.epochs_done} | manifest.as_dict())
