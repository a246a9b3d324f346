"""Annotations to clips."""

import logging
from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.clips.clip_requests import wanted_clips
from adverb_mining.clips.download_run import Fetched, Plan, fetch_all
from adverb_mining.clips.ffmpeg import require_ffmpeg
from adverb_mining.clips.pacing import Pacer
from adverb_mining.corpora.sources import as_list
from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source

_log = logging.getLogger(__name__)


def download_clips(
    annotations: Source | Iterable[Source],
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

    With `from_`, the clips are cut from that folder's videos, and no site is contacted.
    A clip that cannot be had raises nothing: its entry in the result says why.
    """
    require_extra("video", "av", *["yt_dlp"] * (not from_))
    from adverb_mining.clips.cutters import DiskCutter, SiteCutter, stream_choice

    plan = Plan(workers, per_hour, pause, retry, limit)
    if resolution and resolution < 16:
        raise InputError(f"--resolution is {resolution}. Give at least 16 pixels, or 0 for the video's own size.")
    folder = Path(out).expanduser()
    clips = wanted_clips([Path(path).expanduser() for path in as_list(annotations)])
    require_ffmpeg()
    if endless := sum(clip.end is None for clip in clips):
        _log.warning("Clips with no end_time run to the end of their video: %s of %s.", endless, len(clips))
    if from_:
        pacer = Pacer(per_hour=0, pause=0)
        cutter = DiskCutter(Path(from_).expanduser(), folder, resolution, pacer)
        return fetch_all(clips, folder, cutter, plan, pacer, progress)
    from adverb_mining.clips.site import Site

    pacer = Pacer(per_hour, pause)
    with closing(Site(stream_choice(resolution), cookies, cookies_from_browser, url_template)) as site:
        return fetch_all(clips, folder, SiteCutter(site, resolution, pacer), plan, pacer, progress)
