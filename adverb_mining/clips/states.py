"""The states of a clip or subtitle file, and which of them a site's message means."""

import re

DONE = "done"
SHORTENED = "shortened"
WAITING = "waiting"
RATE_LIMITED = "rate-limited"
UNREACHABLE = "unreachable"
FAILED = "failed"
GAVE_UP = "gave-up"
NEEDS_COOKIES = "needs-cookies"
REGION = "region"
GONE = "gone"
NO_SUBTITLES = "no-subtitles"
BAD_SPAN = "bad-span"
NO_ADDRESS = "no-address"
NO_VIDEO = "no-video"
IN_THE_WAY = "in-the-way"

MEANINGS = {
    DONE: "On disk and checked",
    SHORTENED: "On disk and checked, but the video ends before the span does",
    WAITING: "Not asked for yet. Run again",
    RATE_LIMITED: "The site is limiting requests. Run again later",
    UNREACHABLE: "The site could not be reached. Run again",
    FAILED: "An error that may pass. Run again",
    GAVE_UP: "Failed in three runs. Upgrade yt-dlp, or give --retry gave-up",
    NEEDS_COOKIES: "Only for viewers who are signed in. Give --cookies",
    REGION: "Blocked in this country. From another, give --retry region",
    GONE: "Private or removed",
    NO_SUBTITLES: "No subtitles in this language",
    BAD_SPAN: "The span is empty, or outside the video",
    NO_ADDRESS: "Not a YouTube id or the address of one video",
    NO_VIDEO: "Not among the videos of --from",
    IN_THE_WAY: "Another file has its name. Move that away",
}
ON_DISK = (DONE, SHORTENED)
FINAL = (GONE, REGION, NO_SUBTITLES)
FINAL_WITH_THESE_SETTINGS = (GAVE_UP, NEEDS_COOKIES, BAD_SPAN)
RETRIED_ON_REQUEST = (*FINAL, *FINAL_WITH_THESE_SETTINGS)
MAX_ATTEMPTS = 3

# The first match counts: a rate limit's message can begin like that of a dead video.
_MESSAGES = {
    RATE_LIMITED: r"content isn.t available, try again later|confirm you.re not a bot|HTTP Error 429|too many requests",
    GONE: r"private video|video is private|removed by the uploader|has been terminated|removed for violating"
    r"|due to a copyright claim",
    REGION: r"not made this video available in your country|blocked it in your country|due to geo restriction",
    NEEDS_COOKIES: r"confirm your age|members-only|channel.s members|only available for registered users",
    NO_ADDRESS: r"unsupported URL",
    UNREACHABLE: r"TransportError|ProxyError|failed to resolve|network is unreachable|connection refused",
}


class Failure(Exception):
    """One clip or video could not be had. The run goes on."""

    def __init__(self, state: str, detail: str = "") -> None:
        super().__init__(detail)
        self.state, self.detail = state, detail


class Stopped(Exception):
    """The run is ending, so what a worker was doing says nothing about its video."""


def state_of(message: str) -> str:
    return next((state for state, words in _MESSAGES.items() if re.search(words, message, re.IGNORECASE)), FAILED)
