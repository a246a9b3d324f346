"""Find the file that a row names. Every command that matches rows with files asks here."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from adverb_mining.clips.clip_names import name_of, one_of_copies
from adverb_mining.clips.folder_listing import GIF, ListedFile
from adverb_mining.clips.path_guesses import IndexedFile, Match, contested, in_missing_folders
from adverb_mining.clips.video_path import VideoPath, splits
from adverb_mining.corpora.video_ids import is_youtube_name
from adverb_mining.corpora.youtube import without_address
from adverb_mining.errors import first_few

# yt-dlp saves `Title [id].mp4`, and ActivityNet's archives hold `v_id.mp4`.
_ID_INSIDE_NAME = re.compile(r"\[([^][]+)\]$|^v_(.+)")
_log = logging.getLogger(__name__)


class Refusal(NamedTuple):
    """Why a name gets no file, although some come close."""

    reason: str
    is_tie: bool = False


class _Keys:
    """Some `files` by their paths, by each end of those, and by the ids inside their names."""

    def __init__(self, files: Iterable[ListedFile]) -> None:
        self.by_path: dict[str, list[IndexedFile]] = defaultdict(list)
        self.by_tail: dict[str, list[IndexedFile]] = defaultdict(list)
        self.by_inner_id: dict[str, list[IndexedFile]] = defaultdict(list)
        self.subfolders: set[str] = set()
        for file in files:
            name = name_of(file)
            self._add(file, name)
            if name != file.stem:  # a % may be an escape, or only itself
                self._add(file, file.stem)

    def _add(self, file: ListedFile, name: str) -> None:
        path = VideoPath.of(file.subfolder + name)
        indexed = IndexedFile(file, path)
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
        """Return nothing unless each name is the very place, or the unique stem, of a file of its own."""
        stems = Counter(file.stem for file in self._files)
        by_name = {file.stem: file for file in self._files if stems[file.stem] == 1}
        by_name |= {file.place: file for file in self._files}
        found: dict[str, ListedFile | Refusal] = {name: by_name[name] for name in names if name in by_name}
        return found if len(set(map(id, found.values()))) == len(names) else {}

    def _find_by_paths(self, names: list[str]) -> dict[str, ListedFile | Refusal]:
        found: dict[str, ListedFile | Refusal] = {}
        matches = {}
        for name in names:
            path = VideoPath.of(without_address(name))
            match = self._match(path)
            if match:
                matches[name] = match
                found[name] = one_file(name, [indexed.file for indexed in match.best])
            elif path.folders and path.stem in self._keys.by_tail:
                found[name] = _in_another_folder(name, self._keys.by_tail[path.stem][0].file)
        found |= self._ties_of_ids(matches, found)
        if any(match.is_guess for match in matches.values()):
            for name, refusal in self._wrong_guesses(matches).items():
                if isinstance(found[name], ListedFile):  # a tie says more
                    found[name] = refusal
            self._report_roots(match for name, match in matches.items() if isinstance(found[name], ListedFile))
        return found

    def _match(self, path: VideoPath) -> Match | None:
        """Try each way in which a path can mean a file, the surest first."""
        match = self._match_within(path)
        if match:
            return match
        if not path.folders:
            return self._match_inner_id(path)
        if is_youtube_name(path.name):  # it is the same video wherever its file lies
            return self._match(VideoPath.of(path.name + path.suffix))
        return self._match_elsewhere(path)

    def _match_within(self, path: VideoPath) -> Match | None:
        """The files whose whole path ends with the row's."""
        placed = []
        for root, tail in splits(path.folders):
            if root in self._own_roots:
                placed += self._keys.by_path.get(tail + path.stem, [])
        deeper = self._keys.by_tail.get(path.folders + path.stem, [])
        best = _best(path, placed + deeper)
        if not best:
            return None
        is_sure = best[0] in placed and _has_case(path, best[0]) and (not path.suffix or _has_suffix(path, best[0]))
        return Match(path, best, is_guess=not is_sure)

    def _match_inner_id(self, path: VideoPath) -> Match | None:
        files = self._keys.by_inner_id.get(path.spelling)
        if files:
            return Match(path, _best(path, files) or files, is_guess=True)
        if not path.spelling.startswith("v_"):
            return None
        match = self._match(VideoPath.of(path.spelling.removeprefix("v_") + path.suffix))
        return match and Match(path, match.best, is_guess=True)

    def _match_elsewhere(self, path: VideoPath) -> Match | None:
        """The files whose place is the longest end of the row's path."""
        for root, tail in splits(path.folders)[1:]:
            best = _best(path, self._keys.by_path.get(tail + path.stem, []))
            if best:
                names_a_subfolder = root.split("/")[-2] in self._keys.subfolders
                is_doubtful = not tail and (names_a_subfolder or path.stem in self._keys.by_tail)
                return Match(path, best, is_guess=True, root=root, is_doubtful=is_doubtful)
        deeper = self._keys.by_tail.get(path.stem, [])
        if path.is_address and len(deeper) == 1:  # no one mirrors a site's folders
            return Match(path, deeper, is_guess=True, root=path.folders)
        return None

    def _ties_of_ids(
        self, matches: dict[str, Match], found: dict[str, ListedFile | Refusal]
    ) -> dict[str, ListedFile | Refusal]:
        """A bare id is no path. It means the file at the top only if other rows name its namesakes in subfolders."""
        ids = {name: match.path for name, match in matches.items() if match.path.is_bare}
        named = set(found.values()) if ids else set()
        ties = {}
        for name, path in ids.items():
            file = found[name]
            deeper = [indexed.file for indexed in self._keys.by_tail.get(path.stem, []) if _has_case(path, indexed)]
            rivals = [rival for rival in deeper if rival not in named and rival.suffix != GIF]
            if rivals and isinstance(file, ListedFile) and not is_youtube_name(path.name):
                ties[name] = one_file(name, [file, *rivals])
        return ties

    def _wrong_guesses(self, matches: dict[str, Match]) -> dict[str, Refusal]:
        refusals = {}
        for name, rival in contested(matches).items():
            file = matches[name].best[0].file
            refusals[name] = Refusal(f"{file.path} may be the file of {rival!r}, and not of {name!r}")
        for name in in_missing_folders(matches, self._own_roots):
            refusals[name] = _in_another_folder(name, matches[name].best[0].file)
        return refusals

    def _report_roots(self, matches: Iterable[Match]) -> None:
        roots = set()
        for match in matches:
            if match.root:
                depth = match.root.count("/")
                roots.add("/".join(match.path.spelling.split("/")[:depth]) + "/")
        if roots:
            _log.warning("%s: taken to hold the files that rows have in %s", self._folder, first_few(sorted(roots)))


def _best(path: VideoPath, files: list[IndexedFile]) -> list[IndexedFile]:
    """Those of some files with the right stem that fit a path best."""
    same_case = [indexed for indexed in files if path.name in indexed.path.spelling]
    if len(same_case) < len(files) and is_youtube_name(path.name):  # in another case, it is another video
        files = same_case
    if len(files) < 2:
        return files
    fits = [_fit(path, indexed) for indexed in files]
    best_fit = max(fits)
    return [indexed for indexed, fit in zip(files, fits, strict=True) if fit == best_fit]


def _fit(path: VideoPath, indexed: IndexedFile) -> tuple[bool, bool, int, bool]:
    folders = indexed.path.folders
    matched_depth = folders.count("/") if path.folders.endswith(folders) else -1
    return _has_suffix(path, indexed), _has_case(path, indexed), matched_depth, indexed.file.suffix != GIF


def _has_suffix(path: VideoPath, indexed: IndexedFile) -> bool:
    return path.suffix == (indexed.path.suffix or indexed.file.suffix)


def _has_case(path: VideoPath, indexed: IndexedFile) -> bool:
    theirs = indexed.path.spelling
    return path.spelling.endswith(theirs) or theirs.endswith(path.spelling)


def one_file(name: str, files: list[ListedFile]) -> ListedFile | Refusal:
    """Return the file that a `name` means, of some `files` that fit it equally well, unless they differ."""
    file = one_of_copies(files)
    if file is None:
        return Refusal(f"{name!r} could be any of {first_few([str(file.path) for file in files])}", is_tie=True)
    return file


def report_refusals(refusals: Iterable[Refusal | None]) -> None:
    """Log the first of some `refusals`, with their number."""
    reasons = [refusal.reason for refusal in refusals if refusal]
    if reasons:
        _log.warning("Clips for which no file is surely the right one: %s. For one, %s.", len(reasons), reasons[0])


def _in_another_folder(name: str, namesake: ListedFile) -> Refusal:
    return Refusal(f"no file is at {name!r}, and {namesake.path} is in another folder")
