"""A list of videos to their subtitle files."""

from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.clips.clip_requests import wanted_videos
from adverb_mining.clips.download_run import Fetched, Plan, fetch_all
from adverb_mining.clips.pacing import Pacer
from adverb_mining.corpora.sources import as_list
from adverb_mining.extras import require_extra
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source


def download_subtitles(
    videos: Source | Iterable[Source],
    out: Source,
    *,
    language: str = "en",
    prefer: str = "automatic",
    cookies: Source | None = None,
    cookies_from_browser: str | None = None,
    url_template: str | None = None,
    per_hour: float = defaults.PER_HOUR,
    pause: float = defaults.PAUSE,
    retry: str | Collection[str] = (),
    limit: int | None = None,
    workers: int = defaults.DOWNLOAD_WORKERS,
    progress: Progress = silent,
) -> Fetched:
    """Put each video's subtitles in `out`, as `<id>.<language>.json3` or `.vtt`, for `build` to read.

    `videos` are YouTube ids, addresses, files with one of them a line, or tables with a column of them.
    A video that has none raises nothing: its entry in the result says why.
    """
    require_extra("video", "yt_dlp")
    from adverb_mining.clips.site import Site
    from adverb_mining.clips.tracks import TRACK_OPTIONS, TrackFetcher

    plan = Plan(workers, per_hour, pause, retry, limit)
    with closing(Site(TRACK_OPTIONS, cookies, cookies_from_browser, url_template)) as site:
        fetcher = TrackFetcher(site, language, prefer)
        wanted = [fetcher.entry(video) for video in wanted_videos(as_list(videos))]
        return fetch_all(wanted, Path(out).expanduser(), fetcher, plan, Pacer(per_hour, pause), progress)
