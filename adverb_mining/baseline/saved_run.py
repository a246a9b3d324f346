"""A finished run, loaded for scoring and predicting."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from adverb_mining import defaults
from adverb_mining.baseline.clip_features import FeatureLoader
from adverb_mining.baseline.model import Model, ModelSpec, score_rows
from adverb_mining.baseline.models import model_class
from adverb_mining.baseline.run_folder import CLIPS, METRICS_JSON, VIDEOS, WEIGHTS, RunManifest, read_json, read_weights
from adverb_mining.baseline.settings import Settings
from adverb_mining.baseline.stored_scores import StoredScores
from adverb_mining.baseline.stores import RunStores, checksums_of, file_hashes
from adverb_mining.baseline.training_data import TrainingData, prepare_data
from adverb_mining.corpora.video_ids import video_keys
from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.labels import Labels, codes
from adverb_mining.dataset.scoring.metrics import ScoredRows
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.resources import Source
from adverb_mining.schema import TEST
from adverb_mining.video.store import FeatureStore

_DEVICE_TOLERANCE = 1e-3
"""How far a metric may move when a run is scored again, perhaps on another device."""


@dataclass(frozen=True)
class SavedRun:
    """A trained model, with the labels and the settings that it was trained with."""

    folder: Path
    manifest: RunManifest
    settings: Settings
    labels: Labels
    model: Model

    @cached_property
    def known_pairs(self) -> tuple[Codes, Codes]:
        """The actions and the adverbs of the pairs that training had labels for, and of their antonyms."""
        labels = self.labels
        labelled = np.zeros((len(labels.actions), len(labels.adverbs)), bool)
        for action, its_adverbs in self.manifest.pairs.items():
            labelled[labels.actions.index(action), codes(its_adverbs, labels.adverbs)] = True
        actions, adverbs = np.nonzero(labelled | labelled[:, labels.opposite])
        return actions, adverbs

    @cached_property
    def known_pair_names(self) -> list[str]:
        """Each of the known pairs, as "action adverb"."""
        pairs = zip(*self.known_pairs, strict=True)
        return [f"{self.labels.actions[action]} {self.labels.adverbs[adverb]}" for action, adverb in pairs]

    def count_seen(self, rows: pa.Table) -> int:
        """Return how many of the rows are of a video that the run was trained or validated on."""
        stored = read_json(self.folder, VIDEOS, self.manifest)
        # A run of the first release holds its videos as the split wrote them, and not their keys.
        seen = {*stored, *video_keys(pa.array(stored, pa.string())).to_pylist()}
        return sum(video in seen for video in videos(rows).to_pylist())

    def own_data(self, split: Split, stores: RunStores) -> TrainingData | None:
        """Return the rows that the run was trained on, if the split and the stores still give exactly those."""
        try:
            data = prepare_data(split, stores, self.settings, skip_missing=True)
        except InputError:
            return None
        return data if data.fingerprint() == self.manifest.checksums["rows"] else None

    def open_features(
        self, features: Source | None, target_features: Source | None = None, split: Split | None = None
    ) -> FeatureLoader:
        """Open feature stores, and refuse any that is unlike the run's, or that has taken the place of its own.

        Args:
            features: A store, or None for the stores that the run was trained on.
            target_features: The target's store, if it is another.
            split: The split whose rows will be read, if there is one.
        """
        named = [features, target_features]
        own = [self.manifest.features, self.manifest.target_features]
        if features is None:
            features = self.manifest.features
            target_features = target_features or self.manifest.target_features
        stores = RunStores.open(features, target_features, split)
        stores.check_like(self.manifest.streams, self.manifest.extraction, f"the run {self.folder}")
        for store, name in zip(stores.stores, named, strict=False):
            path = str(store.folder.resolve())
            if path in own:
                self._refuse_replaced(store, own.index(path), is_named=name is not None)
        return FeatureLoader(stores, self.settings.window)

    def _refuse_replaced(self, store: FeatureStore, number: int, is_named: bool) -> None:
        """Raise an error if the run's store of this number has changed. One that was named is trusted in doubt."""
        is_intact = self._is_intact(store, number)
        if is_intact is None and not is_named:
            raise InputError(
                f"{store.folder}: has changed since {self.folder} was trained on it. To use it as it is now, name it "
                "with `features`."
            )
        if is_intact is False:
            raise InputError(
                f"{store.folder}: no longer has the vectors that {self.folder} was trained on. Restore it, or train "
                "again. To use these vectors all the same, move them to another folder and name that with `features`."
            )

    def _is_intact(self, store: FeatureStore, number: int) -> bool | None:
        """Whether the run's store of this number has the vectors that the run read, or None if nothing can tell."""
        if file_hashes(store) == self.manifest.checksums["features"][number]:
            return True
        if CLIPS not in self.manifest.files:  # of the first format, but other vectors would change its test figures
            try:
                return self.rescore_test() is not None
            except InputError:
                return None
        recorded = read_json(self.folder, CLIPS, self.manifest)[number]
        current = checksums_of(store, store.find(recorded))
        if recorded and not current:
            return None
        return current.items() <= recorded.items()

    def rescore_test(self) -> StoredScores | None:
        """Score the run's own test rows from its own stores again, and return None if that gives other figures.

        Raises:
            InputError: If its split or its stores have gone, or no longer give its rows.
        """
        split = read_split(Path(self.manifest.split))
        stores = RunStores.open(self.manifest.features, self.manifest.target_features, split)
        data = self.own_data(split, stores)
        if data is None:
            raise InputError(f"{self.manifest.split}: has changed since {self.folder} was trained on it. Train again.")
        if stores.source.streams != self.manifest.streams:
            return None
        rows = data.parts[TEST]
        scores, without_action = score_rows(self.model, data.loader, rows, TEST)
        metrics = ScoredRows(scores, self.labels.adverb_codes(rows), self.labels.opposite).metrics()
        recorded = read_json(self.folder, METRICS_JSON, self.manifest)[TEST]
        if any(abs(value - recorded[name]) > _DEVICE_TOLERANCE for name, value in metrics.items()):
            return None
        return StoredScores.of(split, rows, scores, without_action)


def load_run(folder: Source, device: str = defaults.DEVICE, word_vectors: Source | None = None) -> SavedRun:
    """Load the finished run in a folder onto a device, with its own `word_vectors` unless they have moved."""
    folder = Path(folder).expanduser()
    manifest = RunManifest.read(folder)
    if manifest is None:
        raise InputError(f"{folder}: not a run. Give a folder that 'adverb-mining train' wrote.")
    if not manifest.is_finished:
        raise InputError(f"{folder}: training has not finished. Run the same 'adverb-mining train' again to resume it.")
    require_extra("train", "safetensors")
    weights = read_weights(folder, WEIGHTS, manifest)
    labels = Labels(manifest.actions, manifest.antonyms)
    width = sum(manifest.streams.values())
    try:
        settings = Settings(**manifest.settings)
        spec = ModelSpec(settings, labels, width, str(word_vectors or manifest.word_vectors), device)
        model = model_class(settings.method)(spec)
        model.load_weights(weights)
    except (KeyError, TypeError, AttributeError, RuntimeError):
        raise InputError(f"{folder}: its manifest does not match its weights. Restore it, or train again.") from None
    return SavedRun(folder, manifest, settings, labels, model)
