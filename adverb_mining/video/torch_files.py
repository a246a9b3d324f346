"""Read the S3D features of dmoltisanti/air-cvpr23 and ExplainableML/ReGaDa, without running anything in the files.

A file such as `train.pth` holds `features` and `metadata`, each by clip id. A clip's features are a tensor, or a
dictionary that has one as `s3d_features`. The ids are NumPy's scalars and the metadata its arrays, which `weights_only`
refuses. NumPy's own constructors can be made to read any memory, so inert stand-ins take their place.
"""

import logging
import pickle
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import numpy as np
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.video.broken_clip import BrokenClip
from adverb_mining.video.numpy_files import check_size

_log = logging.getLogger(__name__)
_S3D = "s3d_features"
_LAYOUT = "Give train.pth and test.pth as the code of dmoltisanti/air-cvpr23 writes them"
_SAME_CLIP = 0.01
"""How far apart the mean vectors of two extractions of one clip may be, as a share of their length."""


@dataclass(frozen=True)
class ClipInFile:
    """One clip's entry in a file of many."""

    path: Path
    clip_id: str
    entry: Any

    def __str__(self) -> str:
        return f"{self.path}, clip {self.clip_id}"

    def array(self) -> NDArray[Any]:
        """Return the clip's features, or raise `BrokenClip`."""
        import torch

        tensor = self.entry.get(_S3D) if isinstance(self.entry, dict) else self.entry
        if not isinstance(tensor, torch.Tensor) or tensor.layout != torch.strided or not tensor.is_floating_point():
            raise BrokenClip(f"has no tensor of {_S3D}")
        check_size(tensor.numel() * tensor.element_size())
        return tensor.detach().float().numpy()


def clips_in_files(paths: Iterable[Path]) -> dict[str, ClipInFile]:
    """Return the clips of the files at `paths`. Their values stay on the disk until they are read."""
    require_extra("train", "torch")
    clips: dict[str, ClipInFile] = {}
    unlike = []
    other_files = []
    # Where a clip is in both parts, ReGaDa takes the one in test.pth.
    for path in sorted(paths, key=lambda path: path.stem == "test"):
        content = _load(path)
        entries = content.get("features") if isinstance(content, dict) else None
        if not isinstance(entries, dict) or not entries:
            other_files.append(path)
            continue
        for key, entry in entries.items():
            clip = ClipInFile(path, str(key), entry)
            earlier = clips.get(clip.clip_id)
            if earlier is not None and not _are_alike(earlier, clip):
                if earlier.path.parent != path.parent:
                    raise InputError(f"{earlier.path} and {clip}: two different files are for one clip. Import one.")
                unlike.append(clip)
            clips[clip.clip_id] = clip
    if not clips:
        raise InputError(f"{other_files[0]}: has no clips under the key features. {_LAYOUT}.")
    for path in other_files:
        _log.warning("%s: not read, as it has no clips under the key features", path)
    if unlike:
        _log.warning("%s: differs in another file, and is taken from this. Clips like it: %d", unlike[0], len(unlike))
    return clips


def _are_alike(first: ClipInFile, second: ClipInFile) -> bool:
    """Their code repeats a clip's seconds for each row that it has in the part, so only the means must agree."""
    try:
        first_mean = np.atleast_2d(first.array()).mean(0)
        second_mean = np.atleast_2d(second.array()).mean(0)
    except BrokenClip:
        return False
    if first_mean.shape != second_mean.shape:
        return False
    return bool(np.linalg.norm(first_mean - second_mean) <= _SAME_CLIP * np.linalg.norm(first_mean))


class _UnreadArray:
    """Takes the place of a NumPy array."""

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


class _TypeCode(_UnreadArray):
    """Takes the place of a NumPy type, of which it keeps the code, such as U19 or i8."""

    def __init__(self, code: str, *flags: Any) -> None:
        self.code = code


def _scalar(kind: _TypeCode, content: bytes) -> Any:
    """Return a NumPy scalar as Python's own. `frombuffer` refuses any type that holds objects."""
    return np.frombuffer(content, kind.code).item() if content else ""


def _stand_ins() -> list[Any]:
    stand_ins: list[Any] = [(_UnreadArray, "numpy.ndarray"), (_TypeCode, "numpy.dtype")]
    for module in ("numpy.core.multiarray", "numpy._core.multiarray"):  # NumPy 1 and 2
        stand_ins += [(_UnreadArray, f"{module}._reconstruct"), (_scalar, f"{module}.scalar")]
    return stand_ins


def _load(path: Path) -> Any:
    import torch

    try:
        with torch.serialization.safe_globals(_stand_ins()), warnings.catch_warnings(action="ignore"):
            return torch.load(path, map_location="cpu", weights_only=True, mmap=is_zipfile(path))
    except pickle.UnpicklingError:
        raise InputError(f"{path}: is damaged, or holds objects that are never loaded. {_LAYOUT}.") from None
    except (FileNotFoundError, PermissionError, MemoryError):
        raise
    except Exception:  # damage shows as almost any error, from deep in torch
        raise InputError(f"{path}: is not a whole PyTorch file. Download it again.") from None
