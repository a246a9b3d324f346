"""From what a data file says about a video to the address of its page."""

import re
from urllib.parse import quote

from adverb_mining.clips.states import NO_ADDRESS, Failure
from adverb_mining.errors import InputError

_ID = r"([A-Za-z0-9_-]{11})"
_YOUTUBE_ID = re.compile(rf"(?:v_)?{_ID}")  # ActivityNet's ids have the prefix
_YOUTUBE_PAGE = re.compile(
    r"(?i:https?://)?(?:(?:www\.|m\.)?youtube\.com/(?:watch\?(?:[^#]*&)?v=|shorts/|embed/|live/)|youtu\.be/)"
    rf"{_ID}(?:[&?#/].*)?"
)
_SAMPLE_ID = re.compile(r"-?sample[-_]?[a-z]?\d+")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S{0,2000}", re.IGNORECASE)


def youtube_id(video: str) -> str | None:
    found = _YOUTUBE_ID.fullmatch(video) or _YOUTUBE_PAGE.fullmatch(video)
    return found[1] if found else None


def short_name(video: str) -> str:
    """The many addresses of one YouTube video all become its id. Anything else stays as it is."""
    found = _YOUTUBE_PAGE.fullmatch(video)
    return found[1] if found else video


def is_web_address(video: str) -> bool:
    return bool(_WEB_ADDRESS.fullmatch(video)) and video.isprintable()


def check_template(template: str | None) -> None:
    if template is not None and not (is_web_address(template) and re.search(r"://[^/]+/.*\{id\}", template)):
        raise InputError(f"--url-template {template!r}: write an address with {{id}}, as https://vimeo.com/{{id}}")


def address(video: str | None, template: str | None) -> str:
    """Only http and https come out, so yt-dlp is never given a file, a search or an option."""
    if not video:
        raise Failure(NO_ADDRESS, "the row names no video")
    if is_web_address(video):
        return video
    if template and video.strip("."):
        return template.replace("{id}", quote(video, safe=""))
    if _SAMPLE_ID.fullmatch(video):
        raise Failure(NO_ADDRESS, "the bundled sample's videos are invented")
    if found := youtube_id(video):
        return f"https://www.youtube.com/watch?v={found}"
    raise Failure(NO_ADDRESS, f"{video[:60]!r}: for another site's ids give --url-template")
