"""The states of a clip or subtitle file."""

DONE = "done"
SHORTENED = "shortened"
WAITING = "waiting"
RATE_LIMITED = "rate-limited"
UNREACHABLE = "unreachable"
WITHHELD = "withheld"
FAILED = "failed"
GAVE_UP = "gave-up"
NEEDS_COOKIES = "needs-cookies"
REGION = "region"
GONE = "gone"
NO_SUBTITLES = "no-subtitles"
BAD_SPAN = "bad-span"
NO_ADDRESS = "no-address"
NO_VIDEO = "no-video"
AMBIGUOUS = "ambiguous"
IN_THE_WAY = "in-the-way"

MEANINGS = {
    DONE: "On disk and checked",
    SHORTENED: "On disk and checked, but the video ends before the span does",
    WAITING: "Not asked for yet. Run again",
    RATE_LIMITED: "The site is limiting requests. Run again later",
    UNREACHABLE: "The site could not be reached, or was too slow. Run again",
    WITHHELD: "YouTube has subtitles, but wants a PO token for them. Run again",
    FAILED: "An error that may pass. Run again",
    GAVE_UP: 'Failed in three runs. Upgrade yt-dlp, or give `retry="gave-up"`',
    NEEDS_COOKIES: "Only for viewers who are signed in. Give `cookies`",
    REGION: 'Blocked in this country. From another, give `retry="region"`',
    GONE: "Private or removed",
    NO_SUBTITLES: "No subtitles in this language",
    BAD_SPAN: "The span is empty, or outside the video",
    NO_ADDRESS: "Not a YouTube id or the address of one video",
    NO_VIDEO: "Not among the videos of `from_`",
    AMBIGUOUS: "Several videos of `from_` fit. Name one by its path",
    IN_THE_WAY: "Another file has its name. Move that away",
}
"""Every state, in the order in which a summary lists them."""

ON_DISK = (DONE, SHORTENED)
FINAL = (GONE, REGION, NO_SUBTITLES)
"""States that are not asked for again."""
FINAL_WITH_THESE_SETTINGS = (GAVE_UP, NEEDS_COOKIES, BAD_SPAN)
"""States that are asked for again once the cookies, the template or the version of yt-dlp change."""
RETRIED_ON_REQUEST = (*FINAL, *FINAL_WITH_THESE_SETTINGS)
MAX_ATTEMPTS = 3
REVISION = "2:"
"""Begins a site's `settings` in the ledger. A new one gives another try to what an earlier release misjudged."""


class Failure(Exception):
    """One clip or video could not be had, and is left in the given state. The run goes on."""

    def __init__(self, state: str, detail: str = "") -> None:
        super().__init__(detail)
        self.state = state
        self.detail = detail


class Stopped(Exception):
    """The run is ending, so what a worker was doing says nothing about its video."""
