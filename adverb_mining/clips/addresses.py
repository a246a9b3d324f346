"""From what a data file says about a video to the address that yt-dlp is given."""

import re
from urllib.parse import quote

from adverb_mining.clips.states import NO_ADDRESS, Failure
from adverb_mining.corpora.video_ids import WEB_ADDRESS
from adverb_mining.corpora.youtube import watch_address, youtube_id
from adverb_mining.errors import InputError

_SAMPLE_ID = re.compile(r"-?sample[-_]?[a-z]?\d+")

_ID_AFTER_HOST = re.compile(r"://[^/]+/.*\{id\}")


def is_web_address(text: str) -> bool:
    """Whether a text is an http or https address."""
    return bool(WEB_ADDRESS.fullmatch(text)) and text.isprintable()


def check_template(template: str | None) -> None:
    """Refuse a template that is not a web address with a place for the id after its host."""
    if template is None:
        return
    if not is_web_address(template) or not _ID_AFTER_HOST.search(template):
        raise InputError(f"`url_template` {template!r}: write an address with {{id}}, as https://vimeo.com/{{id}}")


def page_address(video: str | None, template: str | None) -> str:
    """Return the address of a video's page. It is http or https, so never a file, a search or an option of yt-dlp.

    Args:
        video: A web address, a YouTube id, or an id for the template.
        template: Another site's address, with {id} in it.

    Raises:
        Failure: No address can be made.
    """
    if not video:
        raise Failure(NO_ADDRESS, "the row names no video")
    if is_web_address(video):
        return video
    if template and video.strip("."):
        return template.replace("{id}", quote(video, safe=""))
    if _SAMPLE_ID.fullmatch(video):
        raise Failure(NO_ADDRESS, "the bundled sample's videos are invented")
    video_id = youtube_id(video)
    if video_id is None:
        raise Failure(NO_ADDRESS, f"{video[:60]!r}: for another site's ids give `url_template`")
    return watch_address(video_id)
