"""A list of videos to their subtitle files."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.clips.clip_requests import wanted_videos
from adverb_mining.clips.download_options import DownloadOptions
from adverb_mining.clips.download_run import fetch_all
from adverb_mining.clips.fetched import Fetched
from adverb_mining.clips.pacing import Pacer
from adverb_mining.extras import require_extra
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import each_source
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource


@checks_paths
def download_subtitles(
    videos: TableSource,
    out: Source,
    *,
    language: str = defaults.LANGUAGE,
    prefer: str = defaults.SUBTITLE_KIND,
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

    A second call fetches only what can still succeed.

    Args:
        videos: YouTube ids, addresses, files with one of them a line, tables with a column of them, or datasets.
            A table may be in memory.
        out: The folder that the subtitle files go to.
        language: The code of the subtitles' language. Regional tracks count too, as "en-GB" does for "en".
        prefer: Which kind to take where a video has both: "automatic" for recognised speech, or "manual".
        cookies: A cookies.txt in the Netscape format, to ask as a signed-in viewer. It is only read.
        cookies_from_browser: A browser whose cookies to use instead, such as "firefox" or "firefox:PROFILE".
        url_template: For the ids of another site than YouTube, an address such as "https://vimeo.com/{id}".
        per_hour: How many videos to ask for in an hour, or 0 for no pacing.
        pause: The seconds of the first pause at a rate limit, or 0 to stop there. Each pause in a row doubles.
        retry: States to ask for again although they count as final, such as "gone" or "region".
        limit: The most videos to take in this call. With 0, the result only shows where the folder stands.
        workers: How many videos to work on at a time.
        progress: Is called with the name of a task, how much of it is done, and its total.

    Returns:
        The state of each video's subtitles. A video that has none raises nothing: its entry says why.

    Raises:
        InputError: An input or an option cannot be used.
        OutputError: Another run is using `out`, or the disk is full.
        AdverbMiningError: The video extra is not installed.
    """
    require_extra("video", "yt_dlp")
    from adverb_mining.clips.site import Site
    from adverb_mining.clips.tracks import TRACK_OPTIONS, TrackFetcher

    options = DownloadOptions(workers, per_hour, pause, retry, limit)
    pacer = Pacer(per_hour, pause)
    listed = wanted_videos(each_source(videos, "videos"))
    with closing(Site(TRACK_OPTIONS, cookies, cookies_from_browser, url_template, listed, pacer.stopping)) as site:
        fetcher = TrackFetcher(site, language, prefer)
        wanted = [fetcher.entry(video) for video in listed]
        return fetch_all(wanted, Path(out).expanduser(), fetcher, options, pacer, progress)
