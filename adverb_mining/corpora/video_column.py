"""Decide which column names the video, and make sure that no other one knows better."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora import youtube
from adverb_mining.corpora.column_names import BARE_ID, VIDEO, VIDEO_IDS, VIDEO_PLACES
from adverb_mining.corpora.video_ids import BARE_ADDRESS, MEDIA_FILE, is_youtube_name, video_keys
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Column, mostly, named, plain_name
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.values import is_destroyed

CLIP_STEM = "clip stem"
"""The field that clips are named after, where another column holds their video's address."""
_RIVAL = "rival "
_VIDEO_NAME = re.compile(
    r"(source|src|parent|orig|original|raw|long|full|main)?(video|vid|youtube|yt|movie|film|recording|episode|media)+"
    r"(source|src)?(id|uid|uuid|idx|index|no|num|number|key|hash|name|title|code|path|file|filename|url|uri|link)?"
    r"|videos|(source|parent)(id|url|file)|file(name|id)"
)
_RECORD_NAMES = ("name", "title", "key", "file", "path")
"""What may name a record that holds a list of timed captions."""
_ADDRESS = re.compile(r"(?i)[a-z][a-z0-9]{1,5}://[^\s/]+/\S+")
_NOT_A_VIDEO = re.compile(r"thumb|image|img|poster|licen[cs]e|channel|author|uploader|user|avatar|playlist")
_PICTURE = re.compile(r"(?is).*\.(jpe?g|png|webp)(\?.*)?")
_MOST_REMEMBERED = 1_000_000
_LEAST_SHARE_OF_IDS = 0.9
"""A spreadsheet destroys a few YouTube ids, such as those that begin with a minus."""


def video_columns(unused: Sequence[Column], anchor: Column | None) -> dict[str, Column]:
    """Return the video's column among the `unused` ones, and as further fields any that might be it too.

    Args:
        unused: The columns that no other field has.
        anchor: The column whose records are the rows.
    """
    outer = [column for column in unused if anchor and len(column.level) < len(anchor.level)]
    about_document = [column for column in outer if not column.level and len(column.sample) == 1]
    candidates = _candidates([column for column in unused if column not in about_document or _is_one_video(column)])
    if not candidates:
        return {}
    first, *others = candidates
    is_full = all(len(other.sample) <= len(first.sample) for other in others)
    if is_full and VIDEO.replace("_", "") in first.plain_names:
        return {VIDEO: first}
    rivals = [other for other in others if not _repeats(other, first) and not _is_constant_address(other, first)]
    for rival in rivals:
        if mostly(map(_is_youtube_address, rival.sample)):  # as in MSR-VTT, whose video_id names a clip
            return {VIDEO: rival, CLIP_STEM: first}
        if mostly(map(MEDIA_FILE.fullmatch, rival.sample)) and _groups(rival, first):  # as in ShareGPT4Video
            return {VIDEO: rival, CLIP_STEM: first, _RIVAL + first.name: first}
    return {VIDEO: first} | {_RIVAL + rival.name: rival for rival in rivals}


def record_name(unused: Sequence[Column], start: Column) -> dict[str, Column]:
    """The video's column, if one of the `unused` ones names the records that hold the times of `start`."""
    for column in named(_RECORD_NAMES, unused):
        if len(column.level) < len(start.level) and len(set(column.sample)) > 1:
            return {VIDEO: column}
    return {}


def _candidates(unused: Sequence[Column]) -> list[Column]:
    """The columns that look like the video's, by their names or by what they hold, the likeliest first."""
    usual = named([VIDEO, *VIDEO_IDS, *VIDEO_PLACES], unused)
    ranked = list(usual) if len(usual) == 1 else []
    if len(usual) > 1:
        for name in (VIDEO, *VIDEO_IDS, *VIDEO_PLACES):
            ranked += named([name], usual)
    ranked += filter(_has_video_name, unused)
    others = [column for column in unused if column not in ranked]
    ranked += filter(_holds_videos, others)
    ranked += filter(_holds_youtube_ids, others)
    ranked = [column for column in dict.fromkeys(ranked) if not mostly(map(_is_no_id, set(column.sample)))]
    return sorted(ranked, key=lambda column: not column.sample)


def _is_one_video(column: Column) -> bool:
    """A document's own address, such as COCO's `info.url`, is more often its publisher's."""
    cell = column.sample[0]
    return _has_video_name(column) or bool(MEDIA_FILE.fullmatch(cell)) or _is_youtube_address(cell)


def _has_video_name(column: Column) -> bool:
    return any(map(_VIDEO_NAME.fullmatch, column.plain_names))


def _holds_videos(column: Column) -> bool:
    if not mostly(map(_is_video, column.sample)):
        return False
    return not _NOT_A_VIDEO.search(column.path[-1].lower()) or mostly(map(MEDIA_FILE.fullmatch, column.sample))


def _holds_youtube_ids(column: Column) -> bool:
    ids = set(map(youtube.without_address, column.sample))
    if len(ids) < 2 or plain_name(column.path[-1]) in (BARE_ID, "key"):
        return False
    return sum(map(is_youtube_name, ids)) >= _LEAST_SHARE_OF_IDS * len(ids)


def _is_video(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (_ADDRESS, BARE_ADDRESS, MEDIA_FILE)) or _is_youtube_address(cell)


def _is_no_id(cell: str) -> bool:
    return cell.lower() in ("true", "false", "yes", "no") or bool(_PICTURE.fullmatch(cell))


def _is_youtube_address(cell: str) -> bool:
    return youtube.without_address(cell) != cell


def _groups(other: Column, first: Column) -> bool:
    """Whether some cell of the other column stands beside several ids of the first, and never the reverse."""
    pairs = set(zip(first.sample, other.sample, strict=False))
    return len(first.sample) == len(other.sample) and len(set(other.sample)) < len(pairs) == len(set(first.sample))


def _repeats(other: Column, first: Column) -> bool:
    """Whether the other column has the first one's id in it, as a file's path often has."""
    if len(other.sample) != len(first.sample):
        return False
    return all(len(video) > 3 and video in cell for video, cell in zip(first.sample, other.sample, strict=True))


def _is_constant_address(other: Column, first: Column) -> bool:
    """Whether the other column only says where the whole table comes from."""
    is_constant = len(set(other.sample)) == 1 and len(set(first.sample)) > 1
    return is_constant and not _is_one_video(other) and not named(VIDEO_PLACES, [other])


class RivalCheck:
    """Stops a reading in which an unused column shows that two of its videos are one."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, str], str] = {}

    def add(self, rows: Rows) -> None:
        """Hold these `rows` against all earlier ones. A row with no video gets that of the unused column."""
        for field in rows.cells:
            if field.startswith(_RIVAL):
                rows.cells[VIDEO] = pc.coalesce(rows.get(VIDEO), rows.get(field))
                self._compare(rows, field)

    def _compare(self, rows: Rows, field: str) -> None:
        pairs = pa.table({"rival": video_keys(rows.get(field)), "video": video_keys(rows.get(VIDEO))})
        is_sound = pc.invert(pc.or_(is_destroyed(rows.get(field)), is_destroyed(rows.get(VIDEO))))
        distinct = pairs.filter(is_sound).drop_null().group_by(["rival", "video"]).aggregate([])
        for rival, video in zip(distinct["rival"].to_pylist(), distinct["video"].to_pylist(), strict=True):
            earlier = self._seen.get((field, rival), video)
            if earlier != video:
                raise InputError(
                    f"{rows.file}: {earlier[:60]!r} and {video[:60]!r} of {rows.columns[VIDEO].name!r} have the same "
                    f"{rows.columns[field].name!r}, so either column could be the video. "
                    f'Choose with `columns["{VIDEO}"]`.'
                )
            if len(self._seen) < _MOST_REMEMBERED:
                self._seen[field, rival] = video
