"""A finished run, loaded for scoring and predicting."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from adverb_mining import defaults
from adverb_mining.baseline.run_folder import VIDEOS, WEIGHTS, RunManifest, read_checked, read_tensors
from adverb_mining.baseline.settings import Settings
from adverb_mining.baseline.stores import RunStores
from adverb_mining.baseline.word_vectors import action_vectors
from adverb_mining.corpora.video_ids import video_keys
from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.labels import Labels, codes
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.resources import Source

if TYPE_CHECKING:
    from torch import Tensor

    from adverb_mining.baseline.clip_features import FeatureLoader
    from adverb_mining.baseline.models.action_modifiers import ActionModifiers


@dataclass(frozen=True)
class SavedRun:
    """A trained model, with the labels and the settings that it was trained with."""

    folder: Path
    manifest: RunManifest
    settings: Settings
    labels: Labels
    model: "ActionModifiers"
    thresholds: "Tensor"
    """The confidence that a pseudo-label of each adverb had to pass."""

    @cached_property
    def known_pairs(self) -> tuple[Codes, Codes]:
        """The actions and the adverbs of the pairs that training had labels for, and of their antonyms."""
        labels = self.labels
        labelled = np.zeros((len(labels.actions), len(labels.adverbs)), bool)
        for action, its_adverbs in self.manifest.pairs.items():
            labelled[labels.actions.index(action), codes(its_adverbs, labels.adverbs)] = True
        actions, adverbs = np.nonzero(labelled | labelled[:, labels.opposite])
        return actions, adverbs

    def count_seen(self, rows: pa.Table) -> int:
        """Return how many of the rows are of a video that the run was trained or validated on."""
        stored = json.loads(read_checked(self.folder, VIDEOS, self.manifest))
        # A run of the first release holds its videos as the split wrote them, and not their keys.
        seen = {*stored, *video_keys(pa.array(stored, pa.string())).to_pylist()}
        return sum(video in seen for video in videos(rows).to_pylist())

    def open_features(
        self, features: Source | None, target_features: Source | None = None, split: Split | None = None
    ) -> "FeatureLoader":
        """Open feature stores, and refuse any that is unlike the run's.

        Args:
            features: A store, or None for the stores that the run was trained on.
            target_features: The target's store, if it is another.
            split: The split whose rows will be read, if there is one.
        """
        from adverb_mining.baseline.clip_features import FeatureLoader

        if features is None:
            features = self.manifest.features
            target_features = target_features or self.manifest.target_features
        stores = RunStores.open(features, target_features, split)
        stores.check_like(self.manifest.streams, self.manifest.extraction, f"the run {self.folder}")
        return FeatureLoader(stores, self.model.words.device, self.settings.window)

    def embed_actions(self, actions: list[str], word_vectors: Source | None = None) -> "Tensor":
        """Return the actions' vectors. Only new actions are read from `word_vectors`, by default the run's own."""
        action_codes = codes(actions, self.labels.actions)
        words = self.model.words[action_codes.tolist()]
        new = np.flatnonzero(action_codes < 0).tolist()
        if new:
            source = str(word_vectors or self.manifest.word_vectors)
            vectors = action_vectors([actions[position] for position in new], source)
            if vectors.shape[1] != len(self.model.projection):
                raise InputError(f"{source}: not the word vectors that the run was trained with. Give those.")
            words[new] = self.model.project(vectors)
        return words


def load_run(folder: Source, device: str = defaults.DEVICE) -> SavedRun:
    """Load the finished run in a folder onto a device."""
    folder = Path(folder).expanduser()
    manifest = RunManifest.read(folder)
    if manifest is None:
        raise InputError(f"{folder}: not a run. Give a folder that 'adverb-mining train' wrote.")
    if not manifest.is_finished:
        raise InputError(f"{folder}: training has not finished. Run the same 'adverb-mining train' again to resume it.")
    require_extra("train", "torch", "safetensors")
    from adverb_mining.baseline.models.action_modifiers import ActionModifiers
    from adverb_mining.video.devices import choose_device

    chosen_device = choose_device(device)
    weights = read_tensors(folder, WEIGHTS, manifest)
    labels = Labels(manifest.actions, manifest.antonyms)
    width = sum(manifest.streams.values())
    try:
        settings = Settings(**manifest.settings)
        model = ActionModifiers(settings, len(labels.actions), len(labels.adverbs), width, len(weights["projection"]))
        thresholds = weights.pop("thresholds")
        model.load_state_dict(weights)
    except (KeyError, TypeError, RuntimeError):
        raise InputError(f"{folder}: its manifest does not match its weights. Restore it, or train again.") from None
    model.requires_grad_(False).to(chosen_device)
    return SavedRun(folder, manifest, settings, labels, model, thresholds)
