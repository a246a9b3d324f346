"""The options that downloads of clips and of subtitles share."""

from collections.abc import Collection
from dataclasses import dataclass

from adverb_mining.clips.states import RETRIED_ON_REQUEST
from adverb_mining.errors import InputError

_LARGEST_NUMBER = 1_000_000


@dataclass
class DownloadOptions:
    """How fast and how much one run asks. The fields are the keywords of `download_clips`, and are checked at once."""

    workers: int
    per_hour: float
    pause: float
    retry: Collection[str]
    limit: int | None

    def __post_init__(self) -> None:
        _check_range("workers", self.workers, least=1)
        _check_range("per_hour", self.per_hour, least=0)
        _check_range("pause", self.pause, least=0)
        _check_range("limit", self.limit or 0, least=0)
        if isinstance(self.retry, str):
            self.retry = [self.retry]
        for state in sorted(self.retry):
            if state not in RETRIED_ON_REQUEST:
                raise InputError(f"`retry` {state}: choose from {', '.join(RETRIED_ON_REQUEST)}.")


def _check_range(keyword: str, value: float, least: int) -> None:
    if not least <= value <= _LARGEST_NUMBER:
        raise InputError(f"`{keyword}` is {value}. Give a number from {least} to {_LARGEST_NUMBER:,}.")
