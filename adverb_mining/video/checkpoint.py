"""Find a pretrained encoder's files, on Hugging Face or in a folder, without loading it."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from adverb_mining.errors import DownloadError, InputError
from adverb_mining.io.user_file import sha256
from adverb_mining.resources import Source

_SETTINGS = ("config.json", "preprocessor_config.json")
_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_FILES = (*_SETTINGS, *_WEIGHTS, "model.safetensors.index.json")


@dataclass(frozen=True)
class Checkpoint:
    name: str
    """A name on Hugging Face, or a folder's full path."""
    revision: str | None
    sha256: str

    def folder(self) -> Path:
        """Return where its files are on this machine, which may be a worker's."""
        folder = _locate(self.name, self.revision)
        if _digest(folder) != self.sha256:
            raise InputError(f"{self.name}: a worker has other files under this name. Give all the same encoder.")
        return folder


def find_checkpoint(encoder: Source) -> Checkpoint:
    path = Path(encoder).expanduser()
    local = path.is_dir()
    name = os.fspath(path.resolve() if local else encoder)
    folder = _locate(name, None)
    for setting in _SETTINGS:
        if not (folder / setting).is_file():
            raise InputError(f"{name}: has no {setting}. Give --encoder an image or video model of transformers.")
    if not any(any(folder.glob(pattern)) for pattern in _WEIGHTS):
        raise InputError(f"{name}: has no model.safetensors. Save its weights so, since pickled ones are not loaded.")
    return Checkpoint(name, None if local else folder.name, _digest(folder))


def _locate(name: str, revision: str | None) -> Path:
    if Path(name).is_absolute():
        if not Path(name).is_dir():
            raise InputError(f"{name}: no such folder. Give --encoder a model's folder, or its name on Hugging Face.")
        return Path(name)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(_FILES)))
    except Exception as error:  # its HTTP library's errors have no common base with its own
        raise DownloadError(
            f"{name}: not a folder, and Hugging Face did not give it ({type(error).__name__}). "
            "Check the name and the network, or give --streams motion."
        ) from None


def _digest(folder: Path) -> str:
    files = sorted(path for pattern in _FILES for path in folder.glob(pattern))
    return hashlib.sha256(" ".join(map(sha256, files)).encode()).hexdigest()
