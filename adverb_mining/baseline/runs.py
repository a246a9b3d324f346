"""A run's folder: its manifest, and its weights as safetensors. Nothing in it is ever unpickled."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.labels import Labels, codes
from adverb_mining.baseline.settings import Settings
from adverb_mining.baseline.stores import Stores
from adverb_mining.baseline.word_vectors import embed
from adverb_mining.dataset.annotations import videos
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.resources import Source
from adverb_mining.schema import TEST

if TYPE_CHECKING:
    from torch import Tensor

    from adverb_mining.baseline.clips import Features
    from adverb_mining.baseline.model import ActionModifiers

KIND = "run"
WEIGHTS, CHECKPOINT = "model.safetensors", "checkpoint.safetensors"
VIDEOS = "videos.json"


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: dict[str, Any]
    settings: Settings
    labels: Labels
    model: "ActionModifiers"
    thresholds: "Tensor"

    @property
    def word_vectors(self) -> str:
        return self.manifest["word_vectors"]

    @cached_property
    def pairs(self) -> tuple[Codes, Codes]:
        """The actions and adverbs of the pairs that training had labels for, and of their antonyms."""
        trained = np.zeros((len(self.labels.actions), len(self.labels.adverbs)), bool)
        for action, adverbs in self.manifest["pairs"].items():
            trained[self.labels.actions.index(action), codes(adverbs, self.labels.adverbs)] = True
        actions, adverbs = np.nonzero(trained | trained[:, self.labels.opposite])
        return actions, adverbs

    def saw(self, rows: pa.Table) -> int:
        """How many of the rows are of a video that was trained or validated on."""
        seen = set(json.loads(read_file(self.folder, VIDEOS, self.manifest)))
        return sum(video in seen for video in videos(rows).to_pylist())

    def features(self, folder: Source | None, target: Source | None = None, split: Split | None = None) -> "Features":
        """Open these stores, or else those that the run was trained on."""
        from adverb_mining.baseline.clips import Features

        if folder is None:
            folder, target = self.manifest["features"], target or self.manifest["target_features"]
        stores = Stores.open(folder, target, split)
        stores.check_like(self.manifest, f"the run {self.folder}")
        return Features(stores, self.model.words.device, self.settings.window)

    def words(self, actions: list[str], word_vectors: Source | None = None) -> "Tensor":
        """Return the actions' vectors. Only an action that the run does not know needs the word vectors' source."""
        places = codes(actions, self.labels.actions)
        words = self.model.words[places.tolist()]
        if new := np.flatnonzero(places < 0).tolist():
            source = str(word_vectors or self.word_vectors)
            vectors = action_vectors([actions[place] for place in new], source)
            if vectors.shape[1] != len(self.model.projection):
                raise InputError(f"{source}: not the word vectors that the run was trained with. Give those.")
            words[new] = self.model.project(vectors)
        return words


def action_vectors(actions: list[str], source: str) -> np.ndarray:
    vectors = embed(actions, source)
    if unknown := [action for action, vector in zip(actions, vectors, strict=True) if not vector.any()]:
        named = ", ".join(map(repr, unknown[:5]))
        raise InputError(f"{source}: has no vector for {named}. Add a line for each, or give other --word-vectors.")
    return vectors


def write_videos(parts: dict[str, pa.Table], path: Path) -> None:
    """Leave out the split's own test videos: the published splits leak some, and must score as they are."""
    used = {video for rows in parts.values() for video in videos(rows).to_pylist()}
    path.write_text(json.dumps(sorted(used - set(videos(parts[TEST]).to_pylist()))), encoding="utf-8")


def load_run(folder: Source, device_name: str = "cpu") -> Run:
    folder = Path(folder).expanduser()
    if (manifest := read_manifest(folder, KIND)) is None:
        raise InputError(f"{folder}: not a run. Give a folder that `adverb-mining train` wrote.")
    if WEIGHTS not in manifest["files"]:
        raise InputError(f"{folder}: training has not finished. Give the same `train` command again to resume it.")
    require_extra("train", "torch", "safetensors")
    from adverb_mining.baseline.model import ActionModifiers
    from adverb_mining.video.devices import choose_device

    device, weights = choose_device(device_name), read_tensors(folder, WEIGHTS, manifest)
    try:
        settings, labels = Settings(**manifest["settings"]), Labels(manifest["actions"], manifest["antonyms"])
        sizes = len(labels.actions), len(labels.adverbs), sum(manifest["streams"].values()), len(weights["projection"])
        model, thresholds = ActionModifiers(settings, *sizes), weights.pop("thresholds")
        model.load_state_dict(weights)
    except (KeyError, TypeError, AttributeError, RuntimeError):
        raise InputError(f"{folder}: its manifest does not match its weights. Restore it, or train again.") from None
    return Run(folder, manifest, settings, labels, model.requires_grad_(False).to(device), thresholds)


def read_file(folder: Path, name: str, manifest: dict[str, Any]) -> bytes:
    path = folder / name
    if path.is_file() and hashlib.sha256(content := path.read_bytes()).hexdigest() == manifest["files"].get(name):
        return content
    raise InputError(f"{path}: is missing, or is not as it was written. Restore it, or train into another folder.")


def read_tensors(folder: Path, name: str, manifest: dict[str, Any]) -> dict[str, "Tensor"]:
    from safetensors import SafetensorError
    from safetensors.torch import load

    try:
        return load(read_file(folder, name, manifest))
    except SafetensorError:
        raise InputError(f"{folder / name}: not a safetensors file. Restore it, or train again.") from None


def write_tensors(tensors: dict[str, "Tensor"], path: Path) -> None:
    from safetensors.torch import save

    # Through Python's own file, so that a full disk is an OSError.
    path.write_bytes(save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}))
