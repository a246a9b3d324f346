"""A split and its features to a trained model."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from adverb_mining.baseline import curve, runs
from adverb_mining.baseline.data import Data, prepare
from adverb_mining.baseline.evaluation import Evaluation, assess
from adverb_mining.baseline.settings import METRICS, Settings, flag
from adverb_mining.baseline.stores import Stores
from adverb_mining.baseline.word_vectors import lasting_name
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import OutputError
from adverb_mining.extras import require_extra
from adverb_mining.io.output_folder import WORK, check_writable, read_manifest, updating, write_json
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source
from adverb_mining.schema import TEST, TRAIN, VALIDATION

if TYPE_CHECKING:
    from adverb_mining.baseline.trainer import Trainer

CHECKPOINT_SECONDS = 30.0
_CURVE, _PICTURE, _METRICS, _HISTORY = "curve.csv", "curve.png", "metrics.json", "curve.json"


@dataclass(frozen=True)
class Trained:
    folder: Path
    settings: Settings
    """With every default filled in."""
    chosen_epoch: int
    validation: dict[str, float]
    """At the chosen epoch. Empty if there were no validation rows."""
    test: Evaluation
    carved_validation: bool
    resumed_epochs: int


def train(
    split: Source,
    features: Source,
    out: Source,
    *,
    target_features: Source | None = None,
    word_vectors: Source | None = None,
    skip_missing: bool = False,
    replace: bool = False,
    device: str = "cpu",
    progress: Progress = silent,
    notify: Callable[[str], None] = lambda _: None,
    **settings: Any,
) -> Trained:
    """Train on a split, choose the checkpoint on validation, and score it on test.

    `settings` are the fields of `adverb_mining.baseline.settings.Settings`. The same call resumes a run that was cut
    short. `notify` gets a line for each validation, and for whatever else the user should know.
    """
    wanted, source, folder = Settings.given(settings), Path(split).expanduser(), Path(out).expanduser()
    require_extra("train", "torch", "safetensors", "matplotlib")
    if folder.resolve() == source.resolve():
        raise OutputError(f"{folder}: is also the input. Give another --out.")
    check_writable(folder, runs.KIND)
    found = read_split(source, join_back=False)
    stores = Stores.open(features, target_features, found)
    data = prepare(found, stores, wanted, skip_missing)
    record = _record(source, stores, lasting_name(word_vectors), data)
    with _only_trainer(folder):
        earlier = _earlier_run(folder, record, replace)
        _announce(data, notify)
        trainer = _start(data, stores, record, device, folder, earlier)
        if resumed := len(trainer.curve):
            notify(f"Resumed after epoch {resumed:,}." if resumed < data.settings.epochs else "Already trained.")
        _run_epochs(trainer, folder, record, progress, notify)
        best, test = trainer.best_point(), _test(trainer, found)
        validation = {name: best[name] for name in METRICS if name in best}
        trained = Trained(folder, data.settings, int(best["epoch"]), validation, test, data.carved, resumed)
        if runs.WEIGHTS not in earlier.get("files", ()):
            _save(trainer, folder, record, trained)
    return trained


def _record(split: Path, stores: Stores, word_vectors: str, data: Data) -> dict[str, Any]:
    labels, (source, *target) = data.labels, (str(store.folder.resolve()) for store in stores.stores)
    counts = labels.count_pairs(data.parts[TRAIN])
    return {
        "settings": asdict(data.settings),
        "split": str(split.resolve()),
        "features": source,
        "target_features": target[0] if target else None,
        **stores.kind,
        "word_vectors": word_vectors,
        "rows": {part: len(rows) for part, rows in data.parts.items()},
        "rows_without_features": data.missing,
        "carved_validation": data.carved,
        "checksums": {
            "rows": data.fingerprint(),
            "features": [(read_manifest(store.folder) or {}).get("files") for store in stores.stores],
        },
        "actions": labels.actions,
        "antonyms": labels.antonyms,
        "pairs": {
            action: [labels.adverbs[adverb] for adverb in line.nonzero()[0]]
            for action, line in zip(labels.actions, counts, strict=True)
        },
    }


@contextmanager
def _only_trainer(folder: Path) -> Iterator[None]:
    (folder / WORK).mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / WORK / "training.lock", blocking=False).acquire()
    except Timeout:
        raise OutputError(f"{folder}: another run is training here. Wait for it, or give another --out.") from None
    with held:
        yield


def _earlier_run(folder: Path, record: dict[str, Any], replace: bool) -> dict[str, Any]:
    """Return the manifest to resume from. Whatever would stop the result from being saved is refused now."""
    with updating(folder, runs.KIND) as update:
        earlier = update.earlier
        finished = runs.WEIGHTS in earlier.get("files", ())
        if earlier and not replace and (difference := _difference(earlier, record)):
            raise OutputError(f"{folder}: holds a run with {difference}. Give another --out, or --replace.")
        for name in (runs.WEIGHTS, runs.CHECKPOINT, runs.VIDEOS, _CURVE, _PICTURE, _METRICS, _HISTORY):
            if (replace or not finished) and os.path.lexists(folder / name) and not update.is_as_written(name):
                raise OutputError(f"{folder / name}: is not as `train` wrote it. Move it away, or give another --out.")
    return {} if replace else earlier


def _difference(earlier: dict[str, Any], record: dict[str, Any]) -> str | None:
    """Paths do not count, so a run resumes after its inputs have moved."""
    for name, value in record["settings"].items():
        if (before := earlier["settings"].get(name)) != value:
            return f"{flag(name)} {before}"
    if Path(earlier["word_vectors"]).name != Path(record["word_vectors"]).name:
        return f"--word-vectors {earlier['word_vectors']}"
    return next(
        (f"other {name}" for name, own in record["checksums"].items() if earlier["checksums"][name] != own), None
    )


def _announce(data: Data, notify: Callable[[str], None]) -> None:
    for part, count in data.missing.items():
        notify(f"Left out {count:,} {part} rows that have no features.")
    if data.carved:
        held = len(data.parts[VALIDATION])
        notify(f"The split has no validation part, so {held:,} training rows are held out for it, by video.")
    rows = ", ".join(f"{len(rows):,} {part}" for part, rows in data.parts.items() if len(rows))
    notify(f"Method {data.settings.method}, for {data.settings.epochs:,} epochs. Rows: {rows}.")


def _start(
    data: Data, stores: Stores, record: dict[str, Any], device: str, folder: Path, earlier: dict[str, Any]
) -> "Trainer":
    from adverb_mining.baseline.clips import Features
    from adverb_mining.baseline.trainer import Trainer
    from adverb_mining.video.devices import choose_device

    features = Features(stores, choose_device(device), data.settings.window)
    if not earlier:
        return Trainer.fresh(data, features, runs.action_vectors(data.labels.actions, record["word_vectors"]))
    state = runs.read_tensors(folder, runs.WEIGHTS if runs.WEIGHTS in earlier["files"] else runs.CHECKPOINT, earlier)
    return Trainer.resumed(data, features, state, json.loads(runs.read_file(folder, _HISTORY, earlier)))


def _run_epochs(
    trainer: "Trainer", folder: Path, record: dict[str, Any], progress: Progress, notify: Callable[[str], None]
) -> None:
    epochs, saved = trainer.settings.epochs, time.monotonic()
    progress("Training", len(trainer.curve), epochs)
    while len(trainer.curve) < epochs:
        point = trainer.run_epoch()
        if len(trainer.curve) < epochs and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            _save(trainer, folder, record)
            saved = time.monotonic()
        if len(trainer.curve) % trainer.settings.validate_every == 0:
            loss = sum(value for name, value in point.items() if name.endswith("_loss"))
            score = f", validation accuracy over adverbs {point[METRICS[1]]:.3f}" if METRICS[1] in point else ""
            notify(f"Epoch {len(trainer.curve):,}: loss {loss:.3f}{score}")
        progress("Training", len(trainer.curve), epochs)


def _test(trainer: "Trainer", split: Split) -> Evaluation:
    trainer.load_weights(trainer.best)
    data, scores = trainer.data, trainer.model.scores(trainer.clips[TEST], trainer.actions[TEST])
    return assess(data.settings.method, scores, split, TEST, data.parts[TEST], data.missing.get(TEST, 0))


def _save(trainer: "Trainer", folder: Path, record: dict[str, Any], trained: Trained | None = None) -> None:
    """Only a finished run has weights and metrics, so a checkpoint never passes for a result."""
    with updating(folder, runs.KIND) as update:
        curve.write_table(trainer.curve, update.stage(_CURVE))
        update.stage(_HISTORY).write_text(json.dumps(trainer.curve), encoding="utf-8")
        if trained is None:
            runs.write_tensors(trainer.state(), update.stage(runs.CHECKPOINT))
        else:
            runs.write_tensors(trainer.best, update.stage(runs.WEIGHTS))
            runs.write_videos(trainer.data.parts, update.stage(runs.VIDEOS))
            curve.draw(trainer.curve, trained.chosen_epoch, update.stage(_PICTURE))
            figures = {"chosen_epoch": trained.chosen_epoch, VALIDATION: trained.validation}
            write_json(update.stage(_METRICS), figures | {TEST: trained.test.as_dict()})
        update.publish({"epochs_done": len(trainer.curve)} | record)
