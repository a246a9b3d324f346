"""Find the clips of a feature store for a table's clip ids, some of which may be the paths of the clips' files."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from adverb_mining.clips.clip_names import is_named_by_id, name_of
from adverb_mining.clips.folder_listing import ListedFile, listed_at
from adverb_mining.clips.path_index import PathIndex, Refusal
from adverb_mining.clips.video_path import VideoPath

_PART_OF_A_VIDEO = re.compile(r"#t=|://.*[?#]")


def paths_to_store(files: Mapping[str, ListedFile]) -> dict[str, str]:
    """Return the `paths` of a store, given each clip's file in `files`."""
    return {clip_id: file.place for clip_id, file in files.items() if not is_named_by_id(file)}


def find_clips(
    names: Iterable[str], folder: Path, clip_ids: Collection[str], paths: Mapping[str, str]
) -> tuple[dict[str, str], list[Refusal]]:
    """Return the clip of each name that has one, and why some others get none although one comes close.

    Args:
        names: The clip ids of a table.
        folder: The store, or the folder of clips that one would be made of.
        clip_ids: Its clips.
        paths: The place of each clip's file, where the user named it.
    """
    names = list(dict.fromkeys(names))
    found = {name: name for name in names if name in clip_ids}
    if len(found) == len(names) or not paths:
        return found, []
    ids = {listed_at(folder, place): clip_id for clip_id, place in paths.items()}
    index = PathIndex(folder, ids)
    if not any(index.count_namesakes(name) for name in names if name not in found):
        return found, []
    whole_files = [name for name in names if name in paths or not (name in found or _PART_OF_A_VIDEO.search(name))]
    refusals = []
    for name, file in index.find(whole_files).items():
        if isinstance(file, ListedFile):
            if name not in found and _spells(name, file, ids[file]):
                found[name] = ids[file]
        elif not (file.is_tie and name in found):  # the store's own id settles a tie
            refusals.append(file)
            found.pop(name, None)
    # Two clip ids are two clips, so at most one of them can be right.
    claims = Counter(found.values())
    for name, clip_id in list(found.items()):
        if claims[clip_id] > 1 and name not in (clip_id, paths[clip_id]):
            refusals.append(Refusal(f"{name!r} and another clip both fit the file {paths[clip_id]}"))
            del found[name]
    return found, refusals


def _spells(name: str, file: ListedFile, clip_id: str) -> bool:
    """Whether a name that comes close to a file is its path. Ids that differ at all, as `v_a` and `A` do, are not."""
    path = VideoPath.of(name)
    if path.is_bare:  # macOS stores accents apart
        return path == VideoPath.of(clip_id)
    if path.name not in (VideoPath.of(file.stem).name, VideoPath.of(name_of(file)).name):
        return False
    subfolder = VideoPath.of(file.place).folders
    return bool(path.suffix or (subfolder and path.folders.endswith(subfolder)))
