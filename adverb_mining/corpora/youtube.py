"""Read and write YouTube's ids and addresses.

The public patterns use only what Python's and Arrow's regular expressions share, since whole columns are matched too.
"""

import math
import re
from collections.abc import Iterable

ID = r"[A-Za-z0-9_-]{11}"
LAST_LETTERS = "AEIMQUYcgkosw048"
"""An id spells 64 bits, so its last letter is one of these."""
ADDRESS = (
    r"(?i:(?:https?://)?(?:(?:\w+\.)?youtube(?:-nocookie)?\.com/"
    r"(?:watch/?\?(?:[^#]*[&;])?v=|watch/|shorts/|embed/|live/|v/)|(?:www\.)?youtu\.be/))"
    rf"({ID})(?:[&?#/].*)?"
)
"""Any address of one video. The group is its id."""
EMBED_HOST = "https://www.youtube-nocookie.com"

_ADDRESS = re.compile(ADDRESS)
_BARE_ID = re.compile(rf"(?:v_)?({ID})")  # ActivityNet's ids have the prefix
_WORD = r"(?=[a-zA-Z][a-z]*[aeiouy]|[AEIOU])[A-Za-z][a-z]{2,}+[0-9]*+"
_CODE = r"(?:[A-Za-z]?[0-9]++|[A-Z]?)(?:[_-]|$)"
_SIGNS_OF_A_NAME = (
    r"^(?:[^a-z]+|[^A-Z]+)$",  # one case: kitchen_004, GOPR0012_04
    r"[_-][0-9]{2,}$|00[0-9]",  # a counter: DJI_clip_04
    rf"^(?:[A-Z][a-z](?=[A-Z]))?(?:{_WORD}|{_CODE})+$",  # words and codes: MyKitchen04, S1_Walk_c04
)
_NAME = re.compile("|".join(_SIGNS_OF_A_NAME))
_MOST_NAMES_BY_CHANCE = 0.05
"""About one real id in a hundred reads like a name."""
_FEW_MISFITS = 10


def ids_on_youtube(videos: Iterable[str | None]) -> dict[str, str]:
    """The YouTube id of each of `videos` that is really there. Only these may be linked to or embedded.

    An address says so itself. A bare id must look drawn at random, as YouTube's are, and not like a name that a person
    gave. The others settle what one id alone cannot, so give all the videos of a corpus or of a page together.
    """
    from_addresses = {}
    bare = {}
    for video in filter(None, set(videos)):
        video_id = youtube_id(video)
        if video_id and _ADDRESS.fullmatch(video):
            from_addresses[video] = video_id
        elif video_id:
            bare[video] = video_id
    real = _real_ids(set(bare.values()))
    return from_addresses | {video: video_id for video, video_id in bare.items() if video_id in real}


def _real_ids(ids: set[str]) -> set[str]:
    names = set(filter(_NAME.search, ids))
    misfits = {video_id for video_id in ids if video_id[-1] not in LAST_LETTERS}
    if not misfits and len(names) <= _MOST_NAMES_BY_CHANCE * len(ids):
        return ids
    real = ids - names - misfits
    # Of another site's random ids, a quarter end as YouTube's do.
    is_another_site = len(misfits - names) > max(len(real), _FEW_MISFITS)
    return set() if is_another_site else real


def youtube_id(video: str) -> str | None:
    """The id in a YouTube address, or the text itself if it has the shape of one."""
    found = _BARE_ID.fullmatch(video) or _ADDRESS.fullmatch(video)
    return found[1] if found else None


def without_address(video: str) -> str:
    """The id of a YouTube address. Any other text stays as it is."""
    found = _ADDRESS.fullmatch(video)
    return found[1] if found else video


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
