"""Find the file that a row names. Every command that matches rows with files asks here."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from adverb_mining.clips.clip_names import name_of, one_of_copies
from adverb_mining.clips.folder_listing import GIF, ListedFile, first_few
from adverb_mining.clips.video_path import VideoPath, splits
from adverb_mining.corpora.video_ids import is_youtube_name
from adverb_mining.corpora.youtube import without_address

# yt-dlp saves `Title [id].mp4`, and ActivityNet's archives hold `v_id.mp4`.
_ID_INSIDE_NAME = re.compile(r"\[([^][]+)\]$|^v_(.+)")
_log = logging.getLogger(__name__)


class Refusal(NamedTuple):
    """Why a name gets no file, although some come close."""

    reason: str
    is_tie: bool = False


class _Indexed(NamedTuple):
    file: ListedFile
    path: VideoPath


class _Match(NamedTuple):
    """The files that fit a row's path equally well."""

    path: VideoPath
    best: list[_Indexed]
    is_exact: bool
    """Whether the path can mean no other file, here or elsewhere."""
    root: str = ""
    """The path's first folders, if they name a place that is unknown here, such as another machine's."""


class _Keys:
    """Some `files` by their paths, by each end of those, and by the ids inside their names."""

    def __init__(self, files: Iterable[ListedFile]) -> None:
        self.by_path: dict[str, list[_Indexed]] = defaultdict(list)
        self.by_tail: dict[str, list[_Indexed]] = defaultdict(list)
        self.by_inner_id: dict[str, list[_Indexed]] = defaultdict(list)
        self.subfolders: set[str] = set()
        for file in files:
            name = name_of(file)
            self._add(file, name)
            if name != file.stem:  # a % may be an escape, or only itself
                self._add(file, file.stem)

    def _add(self, file: ListedFile, name: str) -> None:
        path = VideoPath.of(file.subfolder + name)
        indexed = _Indexed(file, path)
        self.by_path[path.folders + path.stem].append(indexed)
        if path.folders:
            self.subfolders.update(path.folders.split("/")[:-1])
            for _, tail in splits(path.folders)[1:]:
                self.by_tail[tail + path.stem].append(indexed)
        inner = _ID_INSIDE_NAME.search(name)
        if inner:
            self.by_inner_id[inner[1] or inner[2]].append(indexed)


class PathIndex:
    """Some `files` of a `folder`, under every path that they answer to."""

    def __init__(self, folder: Path, files: Collection[ListedFile]) -> None:
        self._folder = folder
        self._files = files
        self._own_roots: set[str] = set()
        for spelling in (folder.absolute(), folder.resolve()):
            self._own_roots.update(tail for _, tail in splits(VideoPath.of(f"{spelling}/_").folders))

    @cached_property
    def _keys(self) -> _Keys:
        return _Keys(self._files)

    def count_namesakes(self, name: str) -> int:
        """Return how many files have the stem that `name` ends with, in any subfolder."""
        return self._stem_counts[VideoPath.of(name).stem]

    @cached_property
    def _stem_counts(self) -> Counter[str]:
        return Counter(VideoPath.of(name_of(file)).stem for file in self._files)

    def find(self, names: Iterable[str]) -> dict[str, ListedFile | Refusal]:
        """Return the file of each of a table's `names`, or why it gets none. Those with no file near are left out.

        The names are judged together: one may show where the table's root is, or that a file is not another's.
        """
        distinct = list(dict.fromkeys(names))
        if not distinct or not self._files:
            return {}
        return self._find_plainly(distinct) or self._find_by_paths(distinct)

    def _find_plainly(self, names: list[str]) -> dict[str, ListedFile | Refusal]:
        """Return nothing unless the table is of the usual kind, which needs no index.

        Each name is then the very path or the unique stem of a file of its own, or else is like no file's name.
        """
        stems = Counter(file.stem for file in self._files)
        by_name = {file.place: file for file in self._files}
        by_name |= {file.stem: file for file in self._files if stems[file.stem] == 1 and file.stem not in by_name}
        found: dict[str, ListedFile | Refusal] = {name: by_name[name] for name in names if name in by_name}
        if not found or len(set(map(id, found.values()))) < len(found):
            return {}
        absent = [VideoPath.of(without_address(name)) for name in names if name not in found]
        if absent and any(_ID_INSIDE_NAME.search(stem) or "%" in stem for stem in stems):
            return {}
        if any(path.stem in self._stem_counts or path.spelling.startswith("v_") for path in absent):
            return {}
        return found

    def _find_by_paths(self, names: list[str]) -> dict[str, ListedFile | Refusal]:
        found: dict[str, ListedFile | Refusal] = {}
        matches = {}
        for name in names:
            path = VideoPath.of(without_address(name))
            match = self._match(path)
            if match:
                matches[name] = match
            elif path.folders and path.stem in self._keys.by_tail:
                found[name] = _in_another_folder(name, self._keys.by_tail[path.stem][0].file)
        for name, match in matches.items():
            found[name] = one_file(name, [indexed.file for indexed in match.best])
        if not all(match.is_exact for match in matches.values()):
            for name, refusal in self._wrong_guesses(matches).items():
                if isinstance(found[name], ListedFile):  # a tie says more
                    found[name] = refusal
            self._report_roots(match for name, match in matches.items() if isinstance(found[name], ListedFile))
        return found

    def _match(self, path: VideoPath) -> _Match | None:
        """A file's path must end with the row's, or the row's with the file's."""
        here = []
        elsewhere = None
        for root, tail in splits(path.folders):
            files = self._keys.by_path.get(tail + path.stem)
            if files and root in self._own_roots:
                here += files
            elif files and not elsewhere:
                elsewhere = _Match(path, _best(path, files), is_exact=False, root=root)
        best = _best(path, here + self._keys.by_tail.get(path.folders + path.stem, []))
        if best:
            is_another_id = path.is_bare and path.spelling != best[0].path.spelling
            return _Match(path, best, is_exact=best[0] in here and not is_another_id)
        if not path.folders:
            return self._match_inner_id(path)
        if is_youtube_name(path.name):  # it is the same video wherever its file lies
            return self._match(VideoPath.of(path.name + path.suffix))
        deeper = self._keys.by_tail.get(path.stem, [])
        if path.is_address and not elsewhere and len(deeper) == 1:  # no one mirrors a site's folders
            return _Match(path, deeper, is_exact=False, root=path.folders)
        return elsewhere

    def _match_inner_id(self, path: VideoPath) -> _Match | None:
        files = self._keys.by_inner_id.get(path.spelling)
        if files:
            return _Match(path, _best(path, files) or files, is_exact=True)
        if path.spelling.startswith("v_"):
            return self._match(VideoPath.of(path.spelling.removeprefix("v_") + path.suffix))
        return None

    def _wrong_guesses(self, matches: Mapping[str, _Match]) -> dict[str, Refusal]:
        roots = set()
        for match in matches.values():
            folders = match.best[0].path.folders
            if folders and match.path.folders.endswith(folders):
                roots.add(match.path.folders.removesuffix(folders))
        refusals = _contested(matches)
        for name, match in matches.items():
            if match.root and self._is_missing_folder(match, roots):
                refusals[name] = _in_another_folder(name, match.best[0].file)
        return refusals

    def _is_missing_folder(self, match: _Match, roots: set[str]) -> bool:
        """Whether a match's root is not the searched folder, given the `roots` that subfolders bear out."""
        for head in _heads(match.root):
            if head in roots or head in self._own_roots:
                return True
        if "" in roots and not match.path.anchor:
            return True
        if match.root in roots or match.root != match.path.folders:
            return False
        # Only the file's name fits.
        is_subfolder = match.root.split("/")[-2] in self._keys.subfolders
        return is_subfolder or self.count_namesakes(match.path.stem) > len(match.best)

    def _report_roots(self, matches: Iterable[_Match]) -> None:
        roots = set()
        for match in matches:
            if match.root:
                depth = match.root.count("/")
                roots.add("/".join(match.path.spelling.split("/")[:depth]) + "/")
        if roots:
            _log.warning("%s: taken to hold the files that rows have in %s", self._folder, first_few(sorted(roots)))


@lru_cache
def _heads(root: str) -> list[str]:
    """The folders that hold a root: `/mnt/old/` gives `/` and `/mnt/`."""
    return [head for head, _ in splits(root)[1:-1]]


def _best(path: VideoPath, files: list[_Indexed]) -> list[_Indexed]:
    """Those of some files with the right stem that fit a path best."""
    same_case = [indexed for indexed in files if path.name in indexed.path.spelling]
    if len(same_case) < len(files) and is_youtube_name(path.name):  # in another case, it is another video
        files = same_case
    if len(files) < 2:
        return files
    fits = [_fit(path, indexed) for indexed in files]
    best_fit = max(fits)
    return [indexed for indexed, fit in zip(files, fits, strict=True) if fit == best_fit]


def _fit(path: VideoPath, indexed: _Indexed) -> tuple[bool, bool, int, bool]:
    theirs = indexed.path
    has_suffix = bool(path.suffix) and path.suffix == (theirs.suffix or indexed.file.suffix)
    has_case = path.spelling.endswith(theirs.spelling) or theirs.spelling.endswith(path.spelling)
    matched_depth = theirs.folders.count("/") if path.folders.endswith(theirs.folders) else -1
    return has_suffix, has_case, matched_depth, indexed.file.suffix != GIF


def _contested(matches: Mapping[str, _Match]) -> dict[str, Refusal]:
    """Refuse each inexact match whose file also answers to the name of another video."""
    counts = Counter(match.best[0].file.place for match in matches.values())
    shared = {name: match for name, match in matches.items() if counts[match.best[0].file.place] > 1}
    claims: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name, match in shared.items():
        for anchor in (match.path.anchor, _widest_anchor(match.path)):
            claims[match.best[0].file.place, anchor][match.path.identity] = name
    refusals = {}
    for name, match in shared.items():
        if match.is_exact or is_youtube_name(match.path.name):
            continue
        file, file_path = match.best[0]
        # Two machines may each have a day2/take1 that is one video. Two take1 have nothing else in common.
        anchor = match.path.anchor if file_path.folders else _widest_anchor(match.path)
        for identity, rival in claims[file.place, anchor].items():
            if identity != match.path.identity:
                refusals[name] = Refusal(f"{file.path} may be the file of {rival!r}, and not of {name!r}")
                break
    return refusals


def _widest_anchor(path: VideoPath) -> str:
    return "anywhere" if path.anchor else ""


def one_file(name: str, files: list[ListedFile]) -> ListedFile | Refusal:
    """Return the file that a `name` means, of some `files` that fit it equally well, unless they differ."""
    file = one_of_copies(files)
    if file is None:
        return Refusal(f"{name!r} could be any of {first_few([str(file.path) for file in files])}", is_tie=True)
    return file


def _in_another_folder(name: str, namesake: ListedFile) -> Refusal:
    return Refusal(f"no file is at {name!r}, and {namesake.path} is in another folder")
