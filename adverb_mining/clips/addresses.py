"""From what a data file says about a video to the address that yt-dlp is given."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from urllib.parse import quote

from adverb_mining.clips.states import NO_ADDRESS, Failure
from adverb_mining.corpora.video_ids import WEB_ADDRESS, without_path
from adverb_mining.corpora.youtube import LAST_LETTERS, ids_on_youtube, watch_address, youtube_id
from adverb_mining.errors import InputError

_SAMPLE_ID = re.compile(r"-?sample[-_]?[a-z]?\d+")

_ID_AFTER_HOST = re.compile(r"://[^/]+/.*\{id\}")
_IN_PARTS = re.compile(r"[A-Za-z0-9][_-][A-Za-z0-9]|[A-Z][a-z]{2}")
_NUMBERED = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+)[_-]00[0-9]+")
_DIGIT = re.compile(r"[0-9]")


def is_web_address(text: str) -> bool:
    """Whether a text is an http or https address."""
    return bool(WEB_ADDRESS.fullmatch(text)) and text.isprintable()


def check_template(template: str | None) -> None:
    """Refuse a template that is not a web address with a place for the id after its host."""
    if template is None:
        return
    if not is_web_address(template) or not _ID_AFTER_HOST.search(template):
        raise InputError(f"`url_template` {template!r}: write an address with {{id}}, as https://vimeo.com/{{id}}")


def own_names(videos: Sequence[str | None]) -> set[str]:
    """Return those of `videos` that are as long as YouTube's ids, but are surely names, such as take_000001.

    To refuse a real id is worse than to ask for a name, and one real id in a hundred only reads like a name.
    """
    videos = [video and without_path(video) for video in videos]
    ids = {youtube_id(video) for video in videos if video and _IN_PARTS.search(video) and not is_web_address(video)}
    series = {video_id: _DIGIT.sub("0", video_id) for video_id in ids if video_id}
    sizes = Counter(series.values())
    names = set()
    for video_id, pattern in series.items():
        if video_id[-1] not in LAST_LETTERS or sizes[pattern] > 1 or _NUMBERED.fullmatch(video_id):
            names.add(video_id)
    if not names:
        return names
    return names - set(ids_on_youtube(videos).values())


def page_address(video: str | None, template: str | None, names: Collection[str] = ()) -> str:
    """Return the address of a video's page. It is http or https, so never a file, a search or an option of yt-dlp.

    Args:
        video: A web address, a YouTube id, or an id for the template.
        template: Another site's address, with {id} in it.
        names: What is known not to be an id of YouTube's, although it has that shape.

    Raises:
        Failure: No address can be made.
    """
    if not video:
        raise Failure(NO_ADDRESS, "the row names no video")
    if is_web_address(video):
        return video
    video = without_path(video)
    if template and video.strip("."):
        return template.replace("{id}", quote(video, safe=""))
    if _SAMPLE_ID.fullmatch(video):
        raise Failure(NO_ADDRESS, "the bundled sample's videos are invented")
    video_id = youtube_id(video)
    if video_id is None:
        raise Failure(NO_ADDRESS, f"{video[:60]!r}: for another site's ids give `url_template`")
    if video_id in names:
        raise Failure(NO_ADDRESS, f"{video!r} is a name, not a YouTube id. Give `from_`, `url_template` or its address")
    return watch_address(video_id)
