"""Hold the files that were only guessed for a table's rows against what its other rows show."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from adverb_mining.clips.folder_listing import ListedFile
from adverb_mining.clips.video_path import VideoPath, splits
from adverb_mining.corpora.video_ids import is_youtube_name


class IndexedFile(NamedTuple):
    """A file, and a path that it answers to."""

    file: ListedFile
    path: VideoPath


class Match(NamedTuple):
    """The files that fit a row's path equally well."""

    path: VideoPath
    best: list[IndexedFile]
    is_guess: bool
    """Whether the path might mean another file, which we lack."""
    root: str = ""
    """The path's first folders, if they name a place that is unknown here, such as another machine's."""
    is_doubtful: bool = False
    """Whether only its name ties it to a file, and the searched folder suggests that it means another."""


def contested(matches: Mapping[str, Match]) -> dict[str, str]:
    """Return, for each of some `matches` whose file is a guess, the name of another video that has the same file."""
    # An absolute path and a relative one may be two spellings of one place.
    claims = defaultdict(list)
    for name in sorted(matches):
        for file, _ in matches[name].best:
            claims[file.place, matches[name].path.is_absolute].append(name)
    rivals = {}
    for name, match in matches.items():
        if not match.is_guess:
            continue
        for other in claims[match.best[0].file.place, match.path.is_absolute]:
            if _are_two_videos(match.path, matches[other].path):
                rivals[name] = other
                break
    return rivals


def _are_two_videos(first: VideoPath, second: VideoPath) -> bool:
    has_other_suffix = first.suffix and second.suffix and first.suffix != second.suffix
    return bool(first.spelling != second.spelling or has_other_suffix) and not is_youtube_name(first.name)


def in_missing_folders(matches: Mapping[str, Match], own_roots: Collection[str]) -> list[str]:
    """Return those of some `matches` whose root is a folder that we lack, and not the searched one by another name.

    Args:
        matches: All of a table's, by name.
        own_roots: The ways to spell the searched folder.
    """
    roots = set()
    borne_out = set()  # by a subfolder that both the row and its file have
    for path, best, *_ in matches.values():
        subfolder = best[0].path.folders
        if path.is_bare or not path.folders.endswith(subfolder):
            continue
        roots.add(path.folders.removesuffix(subfolder))
        if subfolder:
            borne_out.add(path.folders.removesuffix(subfolder))
    missing = []
    for name, match in matches.items():
        if not match.root:
            continue
        is_within_a_root = any(head in roots or (head and head in own_roots) for head in _heads(match.root))
        if is_within_a_root or (match.is_doubtful and match.root not in borne_out):
            missing.append(name)
    return missing


@lru_cache
def _heads(root: str) -> list[str]:
    """The folders that hold a root: `/mnt/old/` gives `/` and `/mnt/`. A relative one also lies in the empty one."""
    heads = [head for head, _ in splits(root)[:-1]]
    is_outside = VideoPath.of(f"{root}_").is_absolute
    return heads[1:] if is_outside else heads
