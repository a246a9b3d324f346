"""Import features made elsewhere: the authors' I3D files, later papers' S3D files, or one NumPy file for each clip."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from adverb_mining.clips.clip_names import files_by_id
from adverb_mining.clips.folder_listing import ListedFile, Listing, report_passed_over
from adverb_mining.defaults import EXTRA_AXES
from adverb_mining.errors import InputError, OutputError
from adverb_mining.progress import Progress
from adverb_mining.resources import Source, as_paths
from adverb_mining.video.append import appending
from adverb_mining.video.broken_clip import BrokenClip
from adverb_mining.video.namesakes import renamed
from adverb_mining.video.numpy_files import HeldArray, read_vectors
from adverb_mining.video.run_report import StoredFeatures, require_a_sound_clip, with_progress
from adverb_mining.video.store import is_store, open_store
from adverb_mining.video.store_files import Vectors
from adverb_mining.video.torch_files import clips_in_files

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
    named_by: Mapping[str, ListedFile]
    """The file whose place each clip answers to, where it has files of its own."""
    passed_over: dict[str, str]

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
    files = []
    passed_over: dict[str, str] = {}
    for folder in folders:
        found, others = _array_files(folder)
        report_passed_over(folder, others)
        files += found
        passed_over |= others
    torch_paths = [file.path for file in files if file.suffix == _TORCH_SUFFIX]
    if len(torch_paths) not in (0, len(files)):
        raise InputError(f"{torch_paths[0]}: cannot share a store with NumPy files. Import each kind on its own.")
    # The majority decides: with one file a clip an id may happen to end in _flow, and pairs may have a stray file.
    in_pairs = 2 * sum(_stream_of(file) != _ONLY_STREAM for file in files) > len(files)
    if streams and not in_pairs:
        raise InputError(f"{files[0].path.parent}: its files are not named _rgb and _flow. Leave out `streams`.")
    if torch_paths:
        held = clips_in_files(dict.fromkeys(torch_paths))
        held_clips = {clip_id: {_ONLY_STREAM: held[clip_id]} for clip_id in sorted(held)}
        return FeatureFiles(held_clips, (_ONLY_STREAM,), extra_axis, {}, passed_over)
    by_stream = {_ONLY_STREAM: files}
    if in_pairs:
        by_stream = _by_stream(files)
        passed_over |= _strays(files)
    clips: dict[str, dict[str, Path]] = defaultdict(dict)
    named_by = {}
    for stream, stream_files in by_stream.items():
        chosen = files_by_id(stream_files)
        for clip_id, file in chosen.items():
            clips[clip_id][stream] = file.path
            named_by[clip_id] = file._replace(ending=".npy")
    return FeatureFiles(dict(sorted(clips.items())), streams or tuple(by_stream), extra_axis, named_by, passed_over)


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

    def sound_clips(ids: Mapping[str, str]) -> Iterator[tuple[str, Vectors]]:
        """Yield the clips that can be read, given their `ids` here by those in the store, and note others' faults."""
        for clip_id in with_progress(ids, "Importing", progress):
            try:
                yield clip_id, {"plain": files.read(ids[clip_id], widths)}
            except BrokenClip as error:
                broken[clip_id] = str(error)
        require_a_sound_clip(broken, len(files.clips))

    record = {"settings": {"command": "import-features", "extra_axis": files.extra_axis}}
    with appending(folder, record, replace) as appender:
        ids = renamed({clip_id: clip_id for clip_id in files.clips}, appender.admit(files.named_by, checksums={}))
        appender.add(sound_clips(ids), widths, checksums={})
        added = len(files.clips) - len(broken)
        return StoredFeatures(open_store(folder), added, 0, broken, files.passed_over, appender.removed)


def _array_files(folder: Path) -> tuple[list[ListedFile], dict[str, str]]:
    """Return the files to read of a folder, and why each other one is passed over."""
    if folder.suffix.lower() == _TORCH_SUFFIX and folder.is_file():
        return [ListedFile(folder.parent, "", folder.stem, folder.suffix)], {}
    if not folder.is_dir():
        raise InputError(
            f"{folder}: not a folder. Give a .pth file or a folder of .npz or .npy files, and unpack any archive first."
        )
    listing = Listing(folder, _SUFFIXES)
    if not listing.files:
        fault = "is a feature store already" if is_store(folder) else "has no .npz or .npy file"
        raise InputError(f"{folder}: {fault}. Give a folder with a file for each clip, or with train.pth and test.pth.")
    # Clips' own files may lie beside a model's weights, and S3D's files beside a .npy file of words.
    torch_files = [file for file in listing.files if file.suffix == _TORCH_SUFFIX]
    numpy_files = [file for file in listing.files if file.suffix != _TORCH_SUFFIX]
    if not numpy_files or any(file.stem in _S3D_PARTS for file in torch_files):
        return torch_files, listing.passed_over | {file.place: "beside S3D files" for file in numpy_files}
    return numpy_files, listing.passed_over | {file.place: "beside NumPy files" for file in torch_files}


def _stream_of(file: ListedFile) -> str:
    for stream, ending in _ENDINGS.items():
        if file.stem.endswith(ending):
            return stream
    return _ONLY_STREAM


def _by_stream(files: list[ListedFile]) -> dict[str, list[ListedFile]]:
    """Return the files of each stream that has any, with the stream's ending counted as a part of the suffix."""
    by_stream = defaultdict(list)
    for stream, ending in _ENDINGS.items():
        for file in files:
            if file.stem.endswith(ending):
                by_stream[stream].append(
                    file._replace(stem=file.stem.removesuffix(ending), ending=ending + file.ending)
                )
    return by_stream


def _strays(files: list[ListedFile]) -> dict[str, str]:
    """Name the files among pairs that are of neither stream, and return why they are passed over."""
    strays = {file.place: "named neither _rgb nor _flow" for file in files if _stream_of(file) == _ONLY_STREAM}
    report_passed_over(files[0].folder, strays)
    return strays
