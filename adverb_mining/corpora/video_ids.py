"""What counts as one video. Splits, checks and runs all ask `video_keys`."""

import re
import unicodedata
from typing import TypeAlias
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora import youtube
from adverb_mining.io.tables.scanning import may_hold

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg"),
    *(".ts", ".mts", ".m2ts", ".flv", ".wmv", ".ogv", ".3gp"),
)
"""In order of preference, where a video is there in two formats."""
VIDEO_FILE = re.compile(rf"(?i)(.+)(?:{'|'.join(map(re.escape, VIDEO_SUFFIXES))}|\.gif)")
MEDIA_FILE = re.compile(rf"(?i)(.+)(?:{'|'.join(map(re.escape, VIDEO_SUFFIXES))}|\.(?:gif|wav|mp3|m4a|flac|opus|ogg))")
"""A video, or its sound."""
BARE_ADDRESS = re.compile(r"(?i)[\w.-]{1,60}\.(com|org|net|tv|edu)/\S{1,2000}")
WEB_ADDRESS = re.compile(r"https?://[^\s/]\S{0,2000}", re.IGNORECASE)
ID_MARK = "#id="
"""What stands between a video's path and its id, where a table gives both."""

_MAY_BE_SPELLED_OTHERWISE = r"[/\\.\[]|^v_|^0\d+$|[^\x00-\x7f]"
_MOMENT_PARAMETERS = {"t", "start", "end", "time", "starttime", "endtime", "from", "to", "si", "feature", "share"}
_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:\.0+)?")
TITLED = re.compile(rf"(?s).*\[({youtube.ID})\]")
"""As yt-dlp names a download."""
_EXCERPT = rf"^(?:v_)?({youtube.ID})_[0-9]+(?:\.[0-9]+)?_[0-9]+(?:\.[0-9]+)?$"
"""As VATEX, ActivityNet and QVHighlights name a span of a video."""
_LAST_LETTER = rf"^(?:v_)?.{{10}}[{youtube.LAST_LETTERS}]"
_WORDS = r"^(?:v_)?[A-Z]?[a-z_-]*[0-9]*(?:_[0-9.]+_[0-9.]+)?$"
"""Such as `kitchen_004`, which has only the length of a YouTube id."""

Cells: TypeAlias = pa.Array | pa.ChunkedArray


def video_keys(videos: Cells) -> Cells:
    """One key for each of `videos`, the same however a video is written.

    An address at any moment, a YouTube id with ActivityNet's prefix or with a span, and a file with or without its
    suffix all name the video itself.
    """
    respelled = pc.unique(videos.filter(pc.match_substring_regex(videos, _MAY_BE_SPELLED_OTHERWISE)))
    if len(respelled):
        keys = pa.array(map(_key, respelled.to_pylist()), pa.string())
        videos = pc.coalesce(keys.take(pc.index_in(videos, respelled)), videos)
    is_excerpt = names_excerpt(videos)
    if not pc.any(is_excerpt).as_py():
        return videos
    return pc.if_else(is_excerpt, pc.replace_substring_regex(videos, _EXCERPT, r"\1"), videos)


def names_excerpt(ids: Cells) -> Cells:
    """Which `ids` name a YouTube video and a span of it."""
    is_excerpt = pc.match_substring_regex(ids, _EXCERPT).fill_null(False)
    if not pc.any(is_excerpt).as_py():
        return is_excerpt
    is_youtube = pc.and_not(pc.match_substring_regex(ids, _LAST_LETTER), pc.match_substring_regex(ids, _WORDS))
    is_vatex = pc.match_substring_regex(ids, r"_[0-9]{6}_[0-9]{6}$")
    return pc.and_(is_excerpt, pc.or_(is_youtube, is_vatex)).fill_null(False)


def stored_videos(videos: pa.Array) -> pa.Array:
    """The `videos` as a dataset keeps them. A YouTube address becomes its id, and any other is kept for downloads."""
    if not may_hold(videos, b"/"):
        return videos
    return pc.replace_substring_regex(videos, rf"^{youtube.ADDRESS}$", r"\1")


def without_path(video: str) -> str:
    """The id of a `video` that is written with its path. Any other stays as it is."""
    return video if WEB_ADDRESS.fullmatch(video) else video.rpartition(ID_MARK)[2]


def _key(video: str) -> str:
    video = youtube.without_address(unicodedata.normalize("NFKC", without_path(video)))  # macOS stores accents apart
    if WEB_ADDRESS.fullmatch(video):
        return _address_key(video)
    if BARE_ADDRESS.fullmatch(video):
        return _address_key(f"https://{video}")
    path = video.replace("\\", "/").partition("#t=")[0].removeprefix("./")
    file = VIDEO_FILE.fullmatch(path)
    path = file[1] if file else path
    number = _WHOLE_NUMBER.fullmatch(path)
    if number:  # a spreadsheet turns 007 into 7, and pandas 7 into 7.0
        return number[1].lstrip("0") or "0"
    name = path.rpartition("/")[2]
    titled = TITLED.fullmatch(name)
    if titled:
        return titled[1]
    # Two folders may each have a take1, but a YouTube id is the same video wherever its file lies.
    if name == path or is_youtube_name(name):
        return youtube.youtube_id(name) or name
    return path


def is_youtube_name(name: str) -> bool:
    """Whether a `name` is a YouTube id, alone or with a span, and not merely as long as one."""
    has_shape = youtube.youtube_id(name) or re.match(_EXCERPT, name)
    return bool(has_shape and re.match(_LAST_LETTER, name) and not re.match(_WORDS, name))


def _address_key(address: str) -> str:
    """An address without its scheme, and without what only says where to start playing."""
    try:
        parts = urlsplit(address)
    except ValueError:
        return address
    query = "" if VIDEO_FILE.fullmatch(parts.path) else parts.query  # after a file's name, it is a signature
    parameters = []
    for name, value in sorted(parse_qsl(query, keep_blank_values=True)):
        if name.lower() not in _MOMENT_PARAMETERS and not name.startswith("utm_"):
            parameters.append((name, value))
    host = parts.netloc.lower().removeprefix("www.").removeprefix("m.")
    route = parts.fragment if "/" in parts.fragment else ""  # some sites name the video after the #
    return f"{host}{unquote(parts.path).rstrip('/')}?{urlencode(parameters)}#{route}"
