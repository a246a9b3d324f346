"""Import features made elsewhere: the authors' I3D files, later papers' S3D files, or one NumPy file for each clip."""

import filecmp
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from adverb_mining.defaults import EXTRA_AXES
from adverb_mining.errors import InputError, OutputError
from adverb_mining.progress import Progress
from adverb_mining.resources import Source, as_paths
from adverb_mining.video.append import appending
from adverb_mining.video.broken_clip import BrokenClip
from adverb_mining.video.numpy_files import HeldArray, read_vectors
from adverb_mining.video.run_report import StoredFeatures, require_a_sound_clip, with_progress
from adverb_mining.video.store import is_store, open_store
from adverb_mining.video.store_files import Vectors
from adverb_mining.video.torch_files import clips_in_files

_log = logging.getLogger(__name__)
_ENDINGS = {"appearance": "_rgb", "motion": "_flow"}
_ONLY_STREAM = "features"
_TORCH_SUFFIX = ".pth"
_S3D_PARTS = ("train", "test")
_SUFFIXES = (".npy", ".npz", _TORCH_SUFFIX)
_CLIPS_TO_LEARN_WIDTHS = 15


@dataclass(frozen=True)
class FeatureFiles:
    """The files to import, and how to read them."""

    clips: Mapping[str, Mapping[str, Path | HeldArray]]
    """Each clip's file for each stream, in order of id."""
    streams: tuple[str, ...]
    extra_axis: str

    def usual_widths(self) -> dict[str, int]:
        """Return each stream's width in most of the first clips, or nothing if no clip can be read."""
        # Several clips have a say, so that an odd first one does not condemn all the others.
        seen = []
        for clip_id in self.clips:
            try:
                parts = self._read_streams(clip_id)
            except BrokenClip:
                continue
            seen.append(tuple(part.shape[1] for part in parts))
            if len(seen) == _CLIPS_TO_LEARN_WIDTHS:
                break
        if not seen:
            return {}
        widths, _ = Counter(seen).most_common(1)[0]
        return dict(zip(self.streams, widths, strict=True))

    def read(self, clip_id: str, widths: dict[str, int]) -> NDArray[np.float32]:
        """Return a clip's streams side by side, cut to the shorter one as the authors do.

        Args:
            clip_id: The clip.
            widths: The width that each stream must have.
        """
        parts = self._read_streams(clip_id)
        for stream, part in zip(self.streams, parts, strict=True):
            if part.shape[1] != widths[stream]:
                raise BrokenClip(
                    f"{self.clips[clip_id][stream]}: has {part.shape[1]} values a second, and other clips have "
                    f"{widths[stream]} (time must be the first axis)"
                )
        seconds = min(map(len, parts))
        return np.hstack([part[:seconds] for part in parts])

    def _read_streams(self, clip_id: str) -> list[NDArray[np.float32]]:
        files = self.clips[clip_id]
        parts = []
        for stream in self.streams:
            if stream not in files:
                other_file = next(iter(files.values()))
                raise BrokenClip(f"{other_file}: has no {_ENDINGS[stream]} file to go with it")
            parts.append(read_vectors(files[stream], self.extra_axis))
        return parts


def source_folders(sources: Source | Iterable[Source], out: Path) -> list[Path]:
    """Return the one or several folders that `sources` names. None of them may be `out`, the store's folder."""
    folders = as_paths(sources)
    for folder in folders:
        if folder.resolve() == out.resolve():
            raise OutputError(f"{out}: is also the input. Give another `out`.")
    return folders


def find_feature_files(folders: Iterable[Path], streams: tuple[str, ...] | None, extra_axis: str) -> FeatureFiles:
    """Find each clip's files, without reading them.

    Args:
        folders: Where to look, with their subfolders. A .pth file stands for itself.
        streams: The streams to take from pairs of files, or None for those that are there.
        extra_axis: What to do with axes between time and the values.
    """
    if extra_axis not in EXTRA_AXES:
        raise InputError(f"`extra_axis` is {extra_axis!r}. Give {' or '.join(EXTRA_AXES)}.")
    paths = []
    for folder in folders:
        paths.extend(_array_files(folder))
    torch_paths = [path for path in paths if _is_torch_file(path)]
    if len(torch_paths) not in (0, len(paths)):
        raise InputError(f"{torch_paths[0]}: cannot share a store with NumPy files. Import each kind on its own.")
    paired_paths = [path for path in paths if _stream_of(path) != _ONLY_STREAM]
    # The majority decides: with one file a clip an id may happen to end in _flow, and pairs may have a stray file.
    in_pairs = 2 * len(paired_paths) > len(paths)
    if streams and not in_pairs:
        raise InputError(f"{paths[0].parent}: its files are not named _rgb and _flow. Leave out `streams`.")
    if torch_paths:
        held = clips_in_files(dict.fromkeys(torch_paths))
        held_clips = {clip_id: {_ONLY_STREAM: held[clip_id]} for clip_id in sorted(held)}
        return FeatureFiles(held_clips, (_ONLY_STREAM,), extra_axis)
    clips = _by_clip(paired_paths if in_pairs else paths, in_pairs)
    return FeatureFiles(clips, streams or _streams_present(clips), extra_axis)


def import_to_store(files: FeatureFiles, folder: Path, *, replace: bool, progress: Progress) -> StoredFeatures:
    """Add the clips that can be read to a store.

    Args:
        files: The files to import.
        folder: The store's folder.
        replace: Whether to discard the clips that the store has.
        progress: Told of each clip.
    """
    widths = files.usual_widths()
    broken: dict[str, str] = {}

    def sound_clips() -> Iterator[tuple[str, Vectors]]:
        """Yield the clips that can be read, and note the faults of the others."""
        for clip_id in with_progress(files.clips, "Importing", progress):
            try:
                yield clip_id, {"plain": files.read(clip_id, widths)}
            except BrokenClip as error:
                broken[clip_id] = str(error)
        require_a_sound_clip(broken, len(files.clips))

    record = {"settings": {"command": "import-features", "extra_axis": files.extra_axis}}
    with appending(folder, record, replace) as appender:
        appender.add(sound_clips(), widths, checksums={})
        return StoredFeatures(open_store(folder), added=len(files.clips) - len(broken), resumed=0, broken=broken)


def _array_files(folder: Path) -> list[Path]:
    if _is_torch_file(folder) and folder.is_file():
        return [folder]
    if not folder.is_dir():
        raise InputError(
            f"{folder}: not a folder. Give a .pth file or a folder of .npz or .npy files, and unpack any archive first."
        )
    paths = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = _visible(subfolders)
        if is_store(parent):
            continue
        for name in _visible(names):
            if name.lower().endswith(_SUFFIXES):
                paths.append(Path(parent, name))
    if not paths:
        fault = "is a feature store already" if is_store(folder) else "has no .npz or .npy file"
        raise InputError(f"{folder}: {fault}. Give a folder with a file for each clip, or with train.pth and test.pth.")
    return _of_one_kind(paths)


def _of_one_kind(paths: list[Path]) -> list[Path]:
    """Clips' own files may lie beside a model's weights, and S3D's files beside a .npy file of words."""
    torch_paths = [path for path in paths if _is_torch_file(path)]
    numpy_paths = [path for path in paths if not _is_torch_file(path)]
    if not torch_paths or not numpy_paths:
        return paths
    if any(path.stem in _S3D_PARTS for path in torch_paths):
        _log.warning("%s: not read, as it lies beside S3D files. Files like it: %d", numpy_paths[0], len(numpy_paths))
        return torch_paths
    _log.warning("%s: not read, as it lies beside NumPy files. Files like it: %d", torch_paths[0], len(torch_paths))
    return numpy_paths


def _is_torch_file(path: Path) -> bool:
    return path.suffix.lower() == _TORCH_SUFFIX


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))


def _stream_of(path: Path) -> str:
    stem = path.stem
    for stream, ending in _ENDINGS.items():
        if stem.endswith(ending):
            return stream
    return _ONLY_STREAM


def _by_clip(paths: list[Path], in_pairs: bool) -> dict[str, dict[str, Path]]:
    """Return each clip's file for each stream, in order of id."""
    clips: dict[str, dict[str, Path]] = {}
    for path in paths:
        if in_pairs:
            stream = _stream_of(path)
            name = path.stem.removesuffix(_ENDINGS[stream])
        else:
            stream = _ONLY_STREAM
            name = path.stem
        # Files made from our clips are named as they are, with odd characters percent-encoded.
        files = clips.setdefault(unquote(name), {})
        first = files.setdefault(stream, path)
        if first != path and not filecmp.cmp(first, path, shallow=False):
            raise InputError(f"{first} and {path}: two different files are for one clip. Remove one.")
    return dict(sorted(clips.items()))


def _streams_present(clips: dict[str, dict[str, Path]]) -> tuple[str, ...]:
    present: set[str] = set()
    for files in clips.values():
        present.update(files)
    return tuple(stream for stream in (*_ENDINGS, _ONLY_STREAM) if stream in present)
