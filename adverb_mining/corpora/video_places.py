"""Keep a video's path beside its id, where its file has another name or two files have that id.

Such a video is written `day2/take1.mp4#id=take1`. Files are found by the path, and all else goes by the id.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.column_names import CLIP, VIDEO, VIDEO_PLACES
from adverb_mining.corpora.video_ids import BARE_ADDRESS, ID_MARK, VIDEO_FILE, is_youtube_name
from adverb_mining.io.tables.columns import Column, mostly, named
from adverb_mining.io.tables.rows import Rows

_PATH = "video path"
_FOLDER = "video folder"
_FOLDER_NAMES = ("folder", "subfolder", "directory", "dir", "video_folder", "video_dir")
_OF_A_CLIP = re.compile(r"(?i)clip|segment|scene")
_WITH_SPAN = re.compile(r".+[_-][0-9.]+[_-][0-9.]+")
_MOST_REMEMBERED = 1_000_000
_SUFFIX = r"\.\w{2,4}$"


def place_column(unused: Sequence[Column], picked: Mapping[str, Column]) -> dict[str, Column]:
    """As a further field, the one of the `unused` columns that has the path or the folder of the `picked` video."""
    video = picked[VIDEO]
    if mostly(map(is_youtube_name, video.sample)) or any(re.search(r"[/\\]", name) for name in video.sample):
        return {}
    others = [column for column in unused if column is not video]
    for column in [*named(VIDEO_PLACES, others), *others]:
        if _holds_whole_videos(column, video, picked.get(CLIP)):
            return {_PATH: column}
    folders = named(_FOLDER_NAMES, others)
    return {_FOLDER: folders[0]} if folders else {}


def _holds_whole_videos(column: Column, video: Column, clip: Column | None) -> bool:
    """Whether a column has the files of the videos, and not those of clips that were cut from them."""
    if not mostly(map(_is_file, column.sample)) or _OF_A_CLIP.search(column.path[-1]):
        return False
    paths = list(map(PureWindowsPath, column.sample))  # which takes either slash
    videos = set(video.sample)
    if mostly(path.stem in videos or path.name in videos for path in paths):
        return True
    clips = set(clip.sample if clip else ())
    if len(paths) != len(video.sample) or mostly(
        path.stem in clips or _WITH_SPAN.fullmatch(path.stem) for path in paths
    ):
        return False
    return len(set(zip(video.sample, column.sample, strict=True))) == len(videos)


def _is_file(cell: str) -> bool:
    return bool(VIDEO_FILE.fullmatch(cell)) and "://" not in cell and not BARE_ADDRESS.fullmatch(cell)


class VideoPlaces:
    """The paths that one source's rows give for their videos."""

    def __init__(self) -> None:
        self._first_paths: dict[str, str] = {}
        self._shared_ids: set[str] = set()

    def add(self, rows: Rows) -> None:
        """Note which ids have two files, in these `rows` or with earlier ones."""
        if not _has_places(rows):
            return
        pairs = pa.table({"video": rows.get(VIDEO), "path": _paths(rows)}).drop_null()
        pairs = pairs.group_by(["video", "path"]).aggregate([])
        for video, path in zip(pairs["video"].to_pylist(), pairs["path"].to_pylist(), strict=True):
            if self._first_paths.get(video, path) != path:
                self._shared_ids.add(video)
            elif len(self._first_paths) < _MOST_REMEMBERED:
                self._first_paths[video] = path

    def clip_stems(self, rows: Rows, videos: pa.Array) -> pa.Array:
        """What to name the clips of some `rows` after: their `videos`, but the path where two files have one id."""
        if not _has_places(rows):
            return videos
        return pc.if_else(self._is_shared(rows), pc.coalesce(_paths(rows), videos), videos)

    def placed(self, rows: Rows, videos: pa.Array) -> pa.Array:
        """The `videos` of some `rows`, each after its path if the id would not find its file."""
        if not _has_places(rows):
            return videos
        paths = _paths(rows)
        names = pc.replace_substring_regex(paths, r".*/", "")
        is_named_by_id = pc.or_(
            pc.equal(names, videos), pc.equal(pc.replace_substring_regex(names, _SUFFIX, ""), videos)
        )
        needs_path = pc.or_(self._is_shared(rows), pc.invert(is_named_by_id)).fill_null(False)
        return pc.if_else(needs_path, pc.binary_join_element_wise(paths, videos, ID_MARK), videos)

    def _is_shared(self, rows: Rows) -> pa.Array:
        return pc.is_in(rows.get(VIDEO), pa.array(self._shared_ids, pa.string()))


def _has_places(rows: Rows) -> bool:
    return _PATH in rows.cells or _FOLDER in rows.cells


def _paths(rows: Rows) -> pa.Array:
    paths = rows.get(_PATH)
    if _FOLDER in rows.cells:
        folders = pc.utf8_rtrim(rows.get(_FOLDER), "/\\")
        paths = pc.coalesce(pc.binary_join_element_wise(folders, rows.get(VIDEO), "/"), rows.get(VIDEO))
    return pc.replace_substring(paths, "\\", "/")
