"""Report a run's epochs, and save a checkpoint now and then."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from adverb_mining.baseline import run_folder
from adverb_mining.baseline.learning_curve import CurvePoint, is_loss, write_curve
from adverb_mining.baseline.model import Weights
from adverb_mining.baseline.run_folder import RunManifest
from adverb_mining.defaults import PAIRED_ACCURACY, PAPER_METRIC
from adverb_mining.io.output_folder import Update, updating
from adverb_mining.progress import Progress

CHECKPOINT_SECONDS = 30.0
Notify = Callable[[str], None]
"""Called with each line that the user should see."""


def ignore_line(line: str) -> None:
    """Show the line nowhere."""


class RunMonitor:
    """The `Monitor` of a run in a folder.

    Args:
        folder: The run's folder.
        manifest: The run. If it has been saved, its curve and its checkpoint are read.
        progress: Is told of each epoch.
        notify: Gets a line for each validation.
    """

    def __init__(self, folder: Path, manifest: RunManifest, progress: Progress, notify: Notify) -> None:
        self.curve: list[CurvePoint] = []
        self.checkpoint: Weights | None = None
        if run_folder.CHECKPOINT in manifest.files:
            self.curve = run_folder.read_json(folder, run_folder.CURVE_JSON, manifest)
            self.checkpoint = run_folder.read_weights(folder, run_folder.CHECKPOINT, manifest)
        self._folder = folder
        self._manifest = manifest
        self._progress = progress
        self._notify = notify
        self._saved_at = time.monotonic()

    def epoch_done(self, state: Callable[[], Weights]) -> None:
        """Report the curve's new point, and save `state()` if a checkpoint is due."""
        done = len(self.curve)
        epochs = self._manifest.settings["epochs"]
        if done < epochs and time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            # A checkpoint has no weights file or metrics, so it never passes for a result.
            with updating(self._folder, run_folder.KIND) as update:
                run_folder.write_weights(state(), update.stage(run_folder.CHECKPOINT))
                self.publish(update)
            self._saved_at = time.monotonic()
        if done % self._manifest.settings["validate_every"] == 0:
            self._notify(_epoch_line(self.curve[-1]))
        self._progress("Training", done, epochs)

    def publish(self, update: Update) -> None:
        """Add the curve, if there is one, and the manifest to an update of the folder, and put it in place."""
        if self.curve:
            write_curve(self.curve, update.stage(run_folder.CURVE_TABLE))
            update.stage(run_folder.CURVE_JSON).write_text(json.dumps(self.curve), encoding="utf-8")
        update.publish({"epochs_done": len(self.curve)} | self._manifest.as_dict())


def _epoch_line(point: CurvePoint) -> str:
    loss = sum(value for name, value in point.items() if is_loss(name))
    line = f"Epoch {point['epoch']:,}: loss {loss:.3f}"
    if PAIRED_ACCURACY in point:
        line += f", validation paired accuracy {point[PAIRED_ACCURACY]:.3f}"
    if PAPER_METRIC in point:
        line += f", validation accuracy over adverbs {point[PAPER_METRIC]:.3f}"
    return line
