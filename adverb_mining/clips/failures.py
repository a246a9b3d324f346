"""Turn what yt-dlp or ffmpeg said into a failure that the ledger can hold."""

import errno
import os
import re
from pathlib import Path

from adverb_mining.clips.states import Failure, state_of
from adverb_mining.errors import OutputError

_LONGEST_DETAIL = 300
_DISK_FULL = [os.strerror(number) for number in (errno.ENOSPC, errno.EDQUOT)]
# A stream's address holds its signature and the user's IP address: in the query, or for YouTube's HLS in the path.
_SIGNED_ADDRESS = re.compile(r"(https?://[^\s?]+?)(?:\?|(?<=\.googlevideo\.com)/)\S+")


def failure_from(message: str) -> Failure:
    detail = " ".join(_SIGNED_ADDRESS.sub(r"\1", message).split()).removeprefix("ERROR: ")
    return Failure(state_of(detail), detail[:_LONGEST_DETAIL])


def stop_if_disk_full(message: str, partial: Path) -> None:
    if cause := next((words for words in _DISK_FULL if words in message), None):
        raise OutputError(f"{partial.parent}: {cause}. Free some space, and run the command again to resume.")
