"""Turn what yt-dlp or ffmpeg said into a failure that the ledger can hold."""

import errno
import os
import re
from pathlib import Path

from adverb_mining.clips import states
from adverb_mining.clips.states import Failure
from adverb_mining.errors import OutputError

# The first match counts: a rate limit's message can begin like that of a dead video.
_MESSAGES = {
    states.RATE_LIMITED: (
        "content isn.t available, try again later",
        "confirm you.re not a bot",
        "HTTP Error 429",
        "too many requests",
    ),
    states.GONE: (
        "private video",
        "video is private",
        "removed by the uploader",
        "has been terminated",
        "removed for violating",
        "due to a copyright claim",
    ),
    states.REGION: (
        "not made this video available in your country",
        "blocked it in your country",
        "due to geo restriction",
    ),
    states.NEEDS_COOKIES: (
        "confirm your age",
        "members-only",
        "channel.s members",
        "only available for registered users",
    ),
    states.NO_ADDRESS: ("unsupported URL",),
    states.UNREACHABLE: (
        "TransportError",
        "ProxyError",
        "failed to resolve",
        "network is unreachable",
        "connection refused",
    ),
}
_LONGEST_DETAIL = 300
_DISK_FULL = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
# A stream's address holds its signature and the user's IP address: in the query, or for YouTube's HLS in the path.
_SIGNED_ADDRESS = re.compile(r"(https?://[^\s?]+?)(?:\?|(?<=\.googlevideo\.com)/)\S+")


def failure_from(message: str) -> Failure:
    """Return the failure that a message means. Its detail is the message on one line, without any signature."""
    unsigned = _SIGNED_ADDRESS.sub(r"\1", message)
    detail = " ".join(unsigned.split()).removeprefix("ERROR: ")
    return Failure(_state_of(detail), detail[:_LONGEST_DETAIL])


def _state_of(message: str) -> str:
    for state, patterns in _MESSAGES.items():
        if re.search("|".join(patterns), message, re.IGNORECASE):
            return state
    return states.FAILED


def stop_if_disk_full(message: str, partial: Path) -> None:
    """End the run if a message says that there was no room to write `partial`, which is no fault of the video."""
    for cause in _DISK_FULL:
        if cause in message:
            raise OutputError(f"{partial.parent}: {cause}. Free some space, and run the command again to resume.")
