"""Clips, or features made elsewhere, to a feature store."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from adverb_mining.clips.file_names import clips_in
from adverb_mining.errors import InputError, OutputError
from adverb_mining.extras import require_extra
from adverb_mining.io.executors import Workers
from adverb_mining.io.output_folder import WORK, check_writable
from adverb_mining.io.user_file import sha256
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source
from adverb_mining.video.append import growing
from adverb_mining.video.broken import BrokenClip
from adverb_mining.video.checkpoint import find_checkpoint
from adverb_mining.video.extraction import ExtractionJob
from adverb_mining.video.importing import find_files
from adverb_mining.video.runner import Pieces, run
from adverb_mining.video.store import KIND, VIEWS, FeatureStore, Vectors, open_store

STREAMS = ("appearance", "motion")
DEFAULT_ENCODER = "facebook/dinov2-small"


@dataclass(frozen=True)
class StoredFeatures:
    store: FeatureStore
    added: int
    """Clips that this run extracted or imported."""
    resumed: int
    """Clips of the input that an earlier run had done."""
    broken: dict[str, str]
    """For each clip that could not be read, its file and what is wrong with it."""

    @property
    def folder(self) -> Path:
        return self.store.folder


def features(
    clips: Source,
    out: Source,
    *,
    streams: str | Iterable[str] = STREAMS,
    views: str | Iterable[str] = (),
    encoder: Source = DEFAULT_ENCODER,
    device: str | None = None,
    seed: int = 0,
    replace: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> StoredFeatures:
    """Write a vector for each second of each video in the folder `clips` to the feature store `out`.

    `views` adds any of weak, strong and fast, or all, to the plain view. `encoder` is a name on Hugging Face or a
    folder. The store keeps the clips that it has, unless `replace` is set, and only new or changed ones are extracted.
    """
    source, folder = Path(clips).expanduser(), Path(out).expanduser()
    streams, views = _choose("streams", streams, STREAMS), _choose("views", views, VIEWS, always=["plain"])
    libraries = ["av", "cv2", *(["torch", "transformers"] if "appearance" in streams else [])]
    require_extra("video", *libraries)
    pool = Workers(workers, scheduler)
    paths = clips_in(source)
    if not paths:
        raise InputError(f"{source}: has no video file. Fill it with: adverb-mining download clips")
    check_writable(folder, KIND)
    checkpoint = None
    if "appearance" in streams:
        progress("Fetching the encoder", 0, None)
        checkpoint = find_checkpoint(encoder)
        progress("Fetching the encoder", 1, 1)
    job = ExtractionJob(streams, views, checkpoint, seed, device)

    with growing(folder, job.record(), replace) as growth:
        checksums, broken = _checksums(paths, progress)
        pieces = Pieces(folder / WORK / "pieces", job, checksums)
        new = [clip_id for clip_id, checksum in checksums.items() if not growth.holds(clip_id, checksum)]
        to_do = {clip_id: paths[clip_id] for clip_id in new if clip_id not in pieces}
        resumed = len(checksums) - len(to_do)
        with pool:
            progress("Extracting", resumed, len(checksums))
            for done, (clip_id, result) in enumerate(run(job, to_do, pool, bool(scheduler)), resumed + 1):
                if isinstance(result, str):
                    broken[clip_id] = f"{paths[clip_id]}: {result}"
                else:
                    pieces.save(clip_id, result)
                progress("Extracting", done, len(checksums))
        _require_a_sound_clip(broken, len(paths))
        if new := [clip_id for clip_id in new if clip_id not in broken]:
            finished = ((clip_id, pieces.load(clip_id).vectors) for clip_id in _counted(new, "Storing", progress))
            growth.add(finished, pieces.load(new[0]).streams, checksums)
        pieces.clear()
        return StoredFeatures(open_store(folder), len(paths) - len(broken) - resumed, resumed, broken)


def import_features(
    sources: Source | Iterable[Source],
    out: Source,
    *,
    streams: str | Iterable[str] | None = None,
    extra_axis: str = "mean",
    replace: bool = False,
    progress: Progress = silent,
) -> StoredFeatures:
    """Add folders of CLIP_rgb.npz and CLIP_flow.npz files, or of CLIP.npy files, to the feature store `out`.

    An axis between time and the values is averaged, or with `extra_axis="first"` cut to its first entry.
    """
    folder = Path(out).expanduser()
    folders = [Path(one).expanduser() for one in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    if extra_axis not in ("mean", "first"):
        raise InputError(f"extra_axis is {extra_axis!r}. Give mean or first.")
    if not folders:
        raise InputError("There is no folder to import. Give at least one.")
    if any(folder.resolve() == one.resolve() for one in folders):
        raise OutputError(f"{folder}: is also the input. Give another --out.")
    files = find_files(folders, None if streams is None else _choose("streams", streams, STREAMS), extra_axis)
    widths = files.widths()
    broken: dict[str, str] = {}

    def read() -> Iterator[tuple[str, Vectors]]:
        for clip_id in _counted(list(files.clips), "Importing", progress):
            try:
                yield clip_id, {"plain": files.read(clip_id, widths)}
            except BrokenClip as error:
                broken[clip_id] = str(error)
        _require_a_sound_clip(broken, len(files.clips))

    with growing(folder, {"settings": {"command": "import-features", "extra_axis": extra_axis}}, replace) as growth:
        growth.add(read(), widths, {})
        return StoredFeatures(open_store(folder), len(files.clips) - len(broken), 0, broken)


def _choose(
    option: str, given: str | Iterable[str], known: Sequence[str], always: Sequence[str] = ()
) -> tuple[str, ...]:
    """Return the names, from a list or from text with commas, in their standard order."""
    names = {name.strip().lower() for name in (given.split(",") if isinstance(given, str) else given)} - {""}
    unknown = names - {*known, "all"}
    if unknown or not (names or always):
        fault = f"has no {min(unknown)!r}" if unknown else "is empty"
        raise InputError(f"--{option} {fault}. Give any of {', '.join(known)}, or all.")
    return tuple(name for name in known if name in names or name in always or "all" in names)


def _checksums(paths: dict[str, Path], progress: Progress) -> tuple[dict[str, str], dict[str, str]]:
    """Go by content, since a copied folder has new dates and must not cost hours."""
    checksums, unreadable = {}, {}
    for clip_id in _counted(list(paths), "Checking", progress):
        try:
            checksums[clip_id] = sha256(paths[clip_id])
        except OSError as error:
            unreadable[clip_id] = f"{paths[clip_id]}: cannot be read ({error.strerror})"
    return checksums, unreadable


def _counted(clip_ids: list[str], task: str, progress: Progress) -> Iterator[str]:
    for done, clip_id in enumerate(clip_ids, 1):
        yield clip_id
        progress(task, done, len(clip_ids))


def _require_a_sound_clip(broken: dict[str, str], clips: int) -> None:
    if len(broken) == clips:
        others = f", and none of the other {clips - 1:,} clips can be used either" if clips > 1 else ""
        raise InputError(f"{next(iter(broken.values()))}{others}. Check the files, or fetch them again.")
