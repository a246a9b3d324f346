"""The files of a run's folder. Its weights are safetensors, and nothing in it is ever unpickled."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import Field, ValidationError

from adverb_mining.baseline.model import Weights
from adverb_mining.baseline.stored_scores import SCORES
from adverb_mining.baseline.stores import extraction_of, file_hashes
from adverb_mining.baseline.training_data import TrainingData
from adverb_mining.dataset.annotations import videos
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import MANIFEST, read_manifest, version_of
from adverb_mining.provenance import StoredRecord
from adverb_mining.schema import TEST, TRAIN

KIND = "run"
_FORMAT_VERSION = version_of(KIND)
WEIGHTS = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"
VIDEOS = "videos.json"
CLIPS = "clips.json"
CURVE_TABLE = "curve.csv"
CURVE_PICTURE = "curve.png"
CURVE_JSON = "curve.json"
METRICS_JSON = "metrics.json"
FILES = (WEIGHTS, CHECKPOINT, VIDEOS, CLIPS, CURVE_TABLE, CURVE_PICTURE, METRICS_JSON, CURVE_JSON, SCORES)


class RunManifest(StoredRecord):
    """What a run was trained on, and with which settings."""

    format_version: int = _FORMAT_VERSION
    settings: dict[str, Any]
    split: str
    features: str
    target_features: str | None
    streams: dict[str, int]
    extraction: dict[str, Any] = Field(default_factory=dict)
    word_vectors: str
    rows: dict[str, int]
    rows_without_features: dict[str, int]
    carved_validation: bool
    checksums: dict[str, Any]
    """The hashes of the rows, of the stores' files and, after the first format, of the labelled clips' vectors."""
    actions: list[str]
    antonyms: dict[str, str]
    pairs: dict[str, list[str]]
    """The adverbs that each action has in the labelled rows."""
    files: dict[str, str] = Field(default_factory=dict)
    """The hash of each file, once the run has been saved."""

    @classmethod
    def of(cls, data: TrainingData, split_folder: Path, word_vectors: str, vectors_hash: str) -> Self:
        """Return the manifest of a new run on the data of a split's folder, with these word and clip vectors."""
        stores = data.stores.stores
        folders = [str(store.folder.resolve()) for store in stores]
        feature_hashes = [file_hashes(store) for store in stores]
        return cls(
            settings=data.settings.as_dict(),
            split=str(split_folder.resolve()),
            features=folders[0],
            target_features=folders[1] if len(folders) > 1 else None,
            streams=data.stores.source.streams,
            extraction=extraction_of(data.stores.source),
            word_vectors=word_vectors,
            rows={part: len(rows) for part, rows in data.parts.items()},
            rows_without_features=data.missing,
            carved_validation=data.carved,
            checksums={"rows": data.fingerprint(), "features": feature_hashes, "vectors": vectors_hash},
            actions=data.labels.actions,
            antonyms=dict(data.labels.antonyms),
            pairs=_labelled_pairs(data),
        )

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """Return the manifest of the run in a folder, or None if the folder holds no run."""
        stored = read_manifest(folder, KIND)
        if stored is None:
            return None
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            key = error.errors()[0]["loc"][0]
            raise InputError(
                f"{folder / MANIFEST}: {key} is not as training wrote it. Restore it, or train again."
            ) from None

    @property
    def is_finished(self) -> bool:
        """Whether training has ended. Until then the folder has a checkpoint in place of the weights."""
        return WEIGHTS in self.files

    @property
    def has_first_defaults(self) -> bool:
        """Whether the run was begun under the first format's defaults, with which it must be resumed."""
        return self.format_version == 1

    def difference_from(self, other: "RunManifest") -> str | None:
        """Name the first thing that this run has and the other does not, or return None if they are the same run.

        Paths do not count, so a run resumes after its inputs have moved, or its stores have gained clips.
        """
        for name, value in other.settings.items():
            if self.settings.get(name) != value:
                return f"`{name}={self.settings.get(name)!r}`"
        if Path(self.word_vectors).name != Path(other.word_vectors).name:
            return f'`word_vectors="{self.word_vectors}"`'
        if self.checksums["rows"] != other.checksums["rows"]:
            return "other rows"
        checksum = features_checksum([self, other])
        if self.checksums[checksum] != other.checksums[checksum]:
            return "other features"
        return None


def features_checksum(manifests: Iterable[RunManifest]) -> str:
    """Name the checksum that tells whether these runs have the same features. Only the newer one allows for growth."""
    return "vectors" if all("vectors" in manifest.checksums for manifest in manifests) else "features"


def _labelled_pairs(data: TrainingData) -> dict[str, list[str]]:
    labels = data.labels
    pairs = {}
    for action, counts in zip(labels.actions, labels.count_pairs(data.parts[TRAIN]), strict=True):
        pairs[action] = [labels.adverbs[adverb] for adverb in counts.nonzero()[0]]
    return pairs


def read_checked(folder: Path, name: str, manifest: RunManifest) -> bytes:
    """Return the content of the folder's file of this name, if it has the hash that the manifest gives."""
    path = folder / name
    if path.is_file():
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() == manifest.files.get(name):
            return content
    raise InputError(f"{path}: is missing, or is not as it was written. Restore it, or train into another folder.")


def read_json(folder: Path, name: str, manifest: RunManifest) -> Any:
    """Return the value in the folder's file of this name, if it has the hash that the manifest gives."""
    return json.loads(read_checked(folder, name, manifest))


def read_weights(folder: Path, name: str, manifest: RunManifest) -> Weights:
    """Return the arrays of the folder's file of this name, if it has the hash that the manifest gives."""
    from safetensors import SafetensorError
    from safetensors.numpy import load

    try:
        return load(read_checked(folder, name, manifest))
    except SafetensorError:
        raise InputError(f"{folder / name}: not a safetensors file. Restore it, or train again.") from None


def write_weights(weights: Weights, path: Path) -> None:
    """Write the weights to `path` as safetensors."""
    from safetensors.numpy import save

    in_row_order = {name: np.asarray(array, order="C") for name, array in weights.items()}
    # Through Python's own file, so that a full disk is an OSError.
    path.write_bytes(save(in_row_order))


def write_videos(parts: Mapping[str, pa.Table], path: Path) -> None:
    """Write to `path` the videos of the parts that a run trained and validated on."""
    used: set[str] = set()
    for rows in parts.values():
        used.update(videos(rows).to_pylist())
    # The published splits leak some of their own test videos, and must score as they are.
    used.difference_update(videos(parts[TEST]).to_pylist())
    path.write_text(json.dumps(sorted(used)), encoding="utf-8")
