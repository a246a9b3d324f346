"""Annotations to clips."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.clips.clip_requests import wanted_clips, warn_of_open_ends
from adverb_mining.clips.download_options import DownloadOptions
from adverb_mining.clips.download_run import fetch_all
from adverb_mining.clips.fetched import Fetched
from adverb_mining.clips.ffmpeg import check_resolution, require_ffmpeg
from adverb_mining.clips.pacing import Pacer
from adverb_mining.extras import require_extra
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import as_inputs
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource


@checks_paths
def download_clips(
    annotations: TableSource,
    out: Source,
    *,
    from_: Source | None = None,
    resolution: int = defaults.RESOLUTION,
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
    """Put each annotated clip in `out` as `<clip_id>.mp4`. A second call fetches only what can still succeed.

    Args:
        annotations: One or more datasets, splits or tables of annotations, on disk or in memory.
        out: The folder that the clips go to.
        from_: A folder of videos to cut the clips from. No site is then contacted.
        resolution: The most pixels on a clip's shorter side, or 0 for the video's own size.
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
        The state of each clip. One that cannot be had raises nothing: its entry says why.

    Raises:
        InputError: An input or an option cannot be used.
        OutputError: Another run is using `out`, or the disk is full.
        AdverbMiningError: ffmpeg or the video extra is not installed.
    """
    require_extra("video", "av")
    if not from_:
        require_extra("video", "yt_dlp")
    from adverb_mining.clips.disk_cutter import DiskCutter

    options = DownloadOptions(workers, per_hour, pause, retry, limit)
    check_resolution(resolution)
    folder = Path(out).expanduser()
    with ThreadPoolExecutor(1) as pool:
        ffmpeg_trial = pool.submit(require_ffmpeg)
        clips = wanted_clips(as_inputs(annotations, "annotations"))
    ffmpeg_trial.result()
    warn_of_open_ends(clips)
    if from_:
        pacer = Pacer(per_hour=0, pause=0)
        cutter = DiskCutter(Path(from_).expanduser(), folder, clips, resolution, pacer)
        return fetch_all(clips, folder, cutter, options, pacer, progress)
    from adverb_mining.clips.site import Site
    from adverb_mining.clips.site_cutter import SiteCutter, stream_choice

    pacer = Pacer(per_hour, pause)
    videos = [clip.video for clip in clips]
    site = Site(stream_choice(resolution), cookies, cookies_from_browser, url_template, videos, pacer.stopping)
    with closing(site):
        return fetch_all(clips, folder, SiteCutter(site, resolution, pacer), options, pacer, progress)
