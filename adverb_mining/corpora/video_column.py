"""Decide which column names the video, and make sure that no other one knows better."""

import re
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora import youtube
from adverb_mining.corpora.column_names import VIDEO, VIDEO_IDS, VIDEO_PLACES
from adverb_mining.corpora.video_ids import VIDEO_FILE, WEB_ADDRESS, video_keys
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Column, named
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.values import is_destroyed

CLIP_STEM = "clip stem"
"""The field that clips are named after, where another column holds their video's address."""
_RIVAL = "rival "
_VIDEO_NAME = re.compile(
    r"(source|src|parent|orig|original|raw|long|full|main)?(video|vid|youtube|yt|movie|film|recording|episode|media)+"
    r"(source|src)?(id|uid|uuid|idx|index|no|num|number|key|name|title|code|path|file|filename|url|uri|link)?"
    r"|source(id|url|file)|file(name|id)"
)
_NOT_A_VIDEO = re.compile(r"thumb|image|img|poster|licen[cs]e|channel|author|uploader|user|avatar|playlist")
_PICTURE = re.compile(r"(?i).*\.(jpe?g|png|webp)(\?.*)?")
_MOST_REMEMBERED = 1_000_000


def video_columns(unused: Sequence[Column]) -> dict[str, Column]:
    """Return the video's column among the `unused` ones, and as further fields any that might be it too."""
    candidates = _candidates(unused)
    if not candidates:
        return {}
    first, *others = candidates
    if VIDEO.replace("_", "") in first.plain_names:
        return {VIDEO: first}
    rivals = [other for other in others if not _repeats(other, first) and not _is_constant_address(other, first)]
    for rival in rivals:
        if mostly(map(_is_youtube_address, rival.sample)):  # as in MSR-VTT, whose video_id names a clip
            return {VIDEO: rival, CLIP_STEM: first}
    return {VIDEO: first} | {_RIVAL + rival.name: rival for rival in rivals}


def _candidates(unused: Sequence[Column]) -> list[Column]:
    """The columns that look like the video's, by their names or by what they hold, the likeliest first."""
    ranked = named([VIDEO], unused)
    for name in (*VIDEO_IDS, *VIDEO_PLACES):
        ranked += named([name], unused)
    ranked += filter(_has_video_name, unused)
    ranked += filter(_holds_videos, unused)
    ranked = [column for column in dict.fromkeys(ranked) if not mostly(map(_is_no_id, column.sample))]
    return sorted(ranked, key=lambda column: not column.sample)


def _has_video_name(column: Column) -> bool:
    return any(map(_VIDEO_NAME.fullmatch, column.plain_names))


def _holds_videos(column: Column) -> bool:
    if not mostly(map(_is_video, column.sample)):
        return False
    return not _NOT_A_VIDEO.search(column.path[-1].lower()) or mostly(map(VIDEO_FILE.fullmatch, column.sample))


def _is_video(cell: str) -> bool:
    return bool(WEB_ADDRESS.fullmatch(cell) or VIDEO_FILE.fullmatch(cell) or _is_youtube_address(cell))


def _is_no_id(cell: str) -> bool:
    return cell.lower() in ("true", "false", "yes", "no") or bool(_PICTURE.fullmatch(cell))


def _is_youtube_address(cell: str) -> bool:
    return youtube.without_address(cell) != cell


def mostly(answers: Iterable[object]) -> bool:
    """Whether there are `answers`, and more than half of them are true."""
    truths = list(map(bool, answers))
    return 2 * sum(truths) > len(truths)


def _repeats(other: Column, first: Column) -> bool:
    """Whether the other column has the first one's id in it, as a file's path often has."""
    if len(other.sample) != len(first.sample):
        return False
    return all(len(video) > 3 and video in cell for video, cell in zip(first.sample, other.sample, strict=True))


def _is_constant_address(other: Column, first: Column) -> bool:
    """Whether the other column only says where the whole table comes from."""
    is_constant = len(set(other.sample)) == 1 and len(set(first.sample)) > 1
    return is_constant and not _has_video_name(other) and not VIDEO_FILE.fullmatch(other.sample[0])


class RivalCheck:
    """Stops a reading in which an unused column shows that two of its videos are one."""

    def __init__(self) -> None:
        self._video_of: dict[tuple[str, str], str] = {}

    def add(self, rows: Rows) -> None:
        """Hold these `rows` against all earlier ones."""
        for field in rows.cells:
            if field.startswith(_RIVAL):
                self._compare(rows, field)

    def _compare(self, rows: Rows, field: str) -> None:
        pairs = pa.table({"rival": video_keys(rows.get(field)), "video": video_keys(rows.get(VIDEO))})
        is_sound = pc.invert(pc.or_(is_destroyed(rows.get(field)), is_destroyed(rows.get(VIDEO))))
        pairs = pairs.filter(is_sound).drop_null().group_by(["rival", "video"]).aggregate([])
        for rival, video in zip(pairs["rival"].to_pylist(), pairs["video"].to_pylist(), strict=True):
            earlier = self._video_of.get((field, rival), video)
            if earlier != video:
                raise InputError(
                    f"{rows.file}: {earlier[:60]!r} and {video[:60]!r} of {rows.columns[VIDEO].name!r} have the same "
                    f"{rows.columns[field].name!r}, so either column could be the video. Choose with "
                    f'`columns["{VIDEO}"]`.'
                )
            if len(self._video_of) < _MOST_REMEMBERED:
                self._video_of[field, rival] = video
