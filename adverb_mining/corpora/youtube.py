"""Read and write YouTube's ids and addresses.

The patterns use only what Python's and Arrow's regular expressions share, since whole columns are matched too.
"""

import math
import re

ID = r"[A-Za-z0-9_-]{11}"
ADDRESS = (
    r"(?i:(?:https?://)?(?:(?:\w+\.)?youtube(?:-nocookie)?\.com/"
    r"(?:watch/?\?(?:[^#]*[&;])?v=|watch/|shorts/|embed/|live/|v/)|(?:www\.)?youtu\.be/))"
    rf"({ID})(?:[&?#/].*)?"
)
"""Any address of one video. The group is its id."""
EMBED_HOST = "https://www.youtube-nocookie.com"

_ADDRESS = re.compile(ADDRESS)
_BARE_ID = re.compile(rf"(?:v_)?({ID})")  # ActivityNet's ids have the prefix
_CLIP_ID = re.compile(rf"(?:v_)?({ID})_([0-9]+)_[0-9]+")


def youtube_id(video: str) -> str | None:
    """The id in a YouTube address, or the text itself if it has the shape of one."""
    found = _BARE_ID.fullmatch(video) or _ADDRESS.fullmatch(video)
    return found[1] if found else None


def without_address(video: str) -> str:
    """The id of a YouTube address. Any other text stays as it is."""
    found = _ADDRESS.fullmatch(video)
    return found[1] if found else video


def clip_start(clip_id: str) -> tuple[str, int] | None:
    """The video and the second that a clip id of VATEX or ActivityNet names, as `<id>_<start>_<end>`."""
    found = _CLIP_ID.fullmatch(clip_id)
    return (found[1], int(found[2])) if found else None


def watch_address(video_id: str, start: float | None = None) -> str:
    """The address of a video's page, which opens at the second `start` if one is given."""
    address = f"https://www.youtube.com/watch?v={video_id}"
    return address if start is None else f"{address}&t={math.floor(start)}s"


def embed_address(video_id: str, start: float, end: float | None) -> str:
    """The address of a player that plays a video from `start` to `end`, or to its own end."""
    times = f"start={math.floor(start)}"
    if end:
        times += f"&end={math.ceil(end)}"
    return f"{EMBED_HOST}/embed/{video_id}?{times}&autoplay=1&playsinline=1&rel=0"
