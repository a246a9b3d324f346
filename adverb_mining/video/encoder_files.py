"""Find a pretrained encoder's files, on Hugging Face or in a folder, without loading it."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adverb_mining.errors import DownloadError, InputError
from adverb_mining.io.user_file import sha256
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source

_CONFIGS = ("config.json", "preprocessor_config.json")
_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_FILES = (*_CONFIGS, *_WEIGHTS, "model.safetensors.index.json")


@dataclass(frozen=True)
class EncoderFiles:
    """Where an encoder's files come from, and the checksum that identifies them."""

    name: str
    """A name on Hugging Face, or a folder's full path."""
    revision: str | None
    """The commit on Hugging Face, or None for a folder."""
    sha256: str

    def folder(self) -> Path:
        """Return where the files are on this machine, which may be a worker's."""
        folder = _locate(self.name, self.revision)
        if _checksum(folder) != self.sha256:
            raise InputError(
                f"{self.name}: has changed since the features were begun, or a worker has other files under this name. "
                "Give `encoder` the same model everywhere."
            )
        return folder


def find_encoder(encoder: Source, progress: Progress = silent) -> EncoderFiles:
    """Find an encoder's files, and download them if need be.

    Args:
        encoder: A folder, or a name on Hugging Face.
        progress: Told when the search starts and ends.
    """
    progress("Fetching the encoder", 0, None)
    path = Path(encoder).expanduser()
    is_local = path.is_dir()
    name = os.fspath(path.resolve() if is_local else encoder)
    folder = _locate(name, None)
    for config in _CONFIGS:
        if not (folder / config).is_file():
            raise InputError(f"{name}: has no {config}. Give `encoder` an image or video model of transformers.")
    if not _matching(folder, _WEIGHTS):
        raise InputError(f"{name}: has no model.safetensors. Save its weights so, since pickled ones are not loaded.")
    revision = None if is_local else folder.name
    files = EncoderFiles(name, revision, _checksum(folder))
    progress("Fetching the encoder", 1, 1)
    return files


def recorded_encoder(record: Mapping[str, Any]) -> EncoderFiles | None:
    """Return the encoder in a feature store's `record`. Imported and users' own features have none."""
    if record.get("settings", {}).get("command") != "features" or not record["encoder"]:
        return None
    return EncoderFiles(**record["encoder"])


def _locate(name: str, revision: str | None) -> Path:
    if Path(name).is_absolute():
        if not Path(name).is_dir():
            raise InputError(f"{name}: no such folder. Give `encoder` a model's folder, or its name on Hugging Face.")
        return Path(name)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(_FILES)))
    except Exception as error:  # its HTTP library's errors have no common base with its own
        raise DownloadError(
            f"{name}: not a folder, and Hugging Face did not give it ({type(error).__name__}). "
            'Check the name and the network. Features can do without an encoder, with `streams="motion"`.'
        ) from None


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    paths: list[Path] = []
    for pattern in patterns:
        paths.extend(folder.glob(pattern))
    return sorted(paths)


def _checksum(folder: Path) -> str:
    checksums = map(sha256, _matching(folder, _FILES))
    return hashlib.sha256(" ".join(checksums).encode()).hexdigest()
