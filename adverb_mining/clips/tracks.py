"""Fetch one subtitle track of each video."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from adverb_mining.clips.failures import failure_from
from adverb_mining.clips.ledger import SUBTITLES, Entry
from adverb_mining.clips.site import Site
from adverb_mining.clips.states import DONE, FAILED, NO_SUBTITLES, RATE_LIMITED, UNREACHABLE, WITHHELD, Failure
from adverb_mining.corpora.cues import json3_events
from adverb_mining.defaults import SUBTITLE_KINDS
from adverb_mining.errors import InputError
from adverb_mining.io.file_stems import file_stem
from adverb_mining.io.user_file import File

MAX_BYTES = 1 << 27
_RETRIES = 3
_FORMATS = ("json3", "vtt")  # the first is better: it times each word, and does not repeat rolling lines
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}")
_AS_SPOKEN = "-orig"
_MOST_LANGUAGES_LISTED = 20
_WITHHELD = re.compile(r"subtitles\b.* PO token", re.IGNORECASE)
_NOT_LISTED = re.compile(r"(unable|failed) to \w+ .*(subtitle|caption)", re.IGNORECASE)

TrackInfo = dict[str, Any]
"""What yt-dlp knows of one track in one format: its `ext`, and its `url` or its `data`."""
TracksByLanguage = dict[str, list[TrackInfo]]


def _check_size(progress: dict[str, Any]) -> None:
    if max(progress.get("downloaded_bytes") or 0, progress.get("total_bytes") or 0) > MAX_BYTES:
        raise Failure(FAILED, f"the subtitles have over {MAX_BYTES:,} bytes")


TRACK_OPTIONS = {
    # Extractors look for subtitles only with these two. Nothing is written, as the video is only described.
    "writesubtitles": True,
    "writeautomaticsub": True,
    "format": "b*",
    "extractor_args": {"youtube": {"skip": ["translated_subs"]}},
    "nopart": True,
    "retries": _RETRIES,
    "fragment_retries": _RETRIES,
    "progress_hooks": [_check_size],
    "hls_prefer_native": True,  # or ffmpeg would fetch a track that comes in segments
    "skip_unavailable_fragments": False,
}


class ChosenTrack(NamedTuple):
    """The track to fetch, with its kind and language in words for the ledger."""

    description: str
    info: TrackInfo


class TrackFetcher:
    """A `Fetcher` of the subtitles in one `language`. It takes the kind `prefer` where a video has both."""

    kind = SUBTITLES
    costly = True

    def __init__(self, site: Site, language: str, prefer: str) -> None:
        if not _LANGUAGE_CODE.fullmatch(language):
            raise InputError(f"`language` {language!r}: give one code, such as en, de or pt-BR.")
        if prefer not in SUBTITLE_KINDS:
            raise InputError(f"`prefer` {prefer!r}: choose {' or '.join(SUBTITLE_KINDS)}.")
        self._site = site
        self._language = language.removesuffix(_AS_SPOKEN)
        self._kinds_by_preference = list(dict.fromkeys([prefer, *SUBTITLE_KINDS]))
        self.settings = site.settings

    def entry(self, video: str) -> Entry:
        """Return the waiting entry for a video's subtitles."""
        return Entry(f"{video}.{self._language}", video)

    def names(self, wanted: Entry, *, marked: bool) -> list[str]:
        """Return the wanted file's name in each format, with or without a mark."""
        stem = file_stem(wanted.video or "", marked=marked)
        return [f"{stem}.{self._language}.{suffix}" for suffix in _FORMATS]

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted entry whose video has no address."""
        self._site.address(wanted.video)

    def fits(self, wanted: Entry, path: Path) -> bool:
        """Take any whole subtitle file at `path` for the wanted one."""
        _check_whole(path, path.suffix)
        return True

    def renewed(self, done: Entry) -> Entry:
        """Return the entry that is `done` as it is, since a site does not say when a track has changed."""
        return done

    def open(self, video: str | None) -> ChosenTrack:
        """Ask the site for a video's tracks, and choose one."""
        info, warnings = self._site.describe(video)
        offered = {
            "automatic": _as_spoken(info.get("automatic_captions") or {}),
            "manual": info.get("subtitles") or {},
        }
        for kind in self._kinds_by_preference:
            for code in sorted(filter(self._is_our_language, offered[kind])):
                track = _in_best_format(offered[kind][code])
                if track:
                    return ChosenTrack(f"{kind}, {code}", {"http_headers": info.get("http_headers")} | track)
        _check_nothing_was_left_out(warnings)
        codes = set(offered["automatic"]) | set(offered["manual"])
        codes.discard("live_chat")
        listed = ", ".join(sorted(codes)[:_MOST_LANGUAGES_LISTED])
        raise Failure(NO_SUBTITLES, f"it has {listed or 'none'}")

    def fetch(self, opened: ChosenTrack, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        """Write the opened track to `partial`. Return the wanted entry as done, and the file's suffix."""
        track = opened.info
        if track.get("data") is None:
            self._site.visit(
                lambda visit: visit.client.dl(str(partial.absolute()), track, subtitle=True), writes=partial
            )
        else:
            partial.write_text(track["data"], encoding="utf-8", newline="")
        suffix = f".{track['ext']}"
        _check_whole(partial, suffix)
        return wanted._replace(state=DONE, detail=opened.description), suffix

    def _is_our_language(self, code: str) -> bool:
        """For en, that includes en-GB and en-orig."""
        return code == self._language or code.startswith(f"{self._language}-")


def _check_nothing_was_left_out(warnings: list[str]) -> None:
    """yt-dlp only warns when it cannot list some tracks, and the video then seems to have none."""
    for warning in warnings:
        failure = failure_from(warning)
        if _WITHHELD.search(warning):
            raise Failure(WITHHELD, failure.detail)
        if failure.state in (RATE_LIMITED, UNREACHABLE):
            raise failure
        if _NOT_LISTED.search(warning):
            raise Failure(FAILED, failure.detail)


def _as_spoken(automatic: TracksByLanguage) -> TracksByLanguage:
    """YouTube offers the recognised speech as `-orig`, and machine translations of it under every other code."""
    spoken = {code: tracks for code, tracks in automatic.items() if code.endswith(_AS_SPOKEN)}
    return spoken or automatic


def _in_best_format(tracks: list[TrackInfo]) -> TrackInfo | None:
    by_format = {track["ext"]: track for track in tracks}
    for suffix in _FORMATS:
        if suffix in by_format:
            return by_format[suffix]
    return None


def _check_whole(path: Path, suffix: str) -> None:
    """A site that refuses can still answer 200, with an empty body or a web page."""
    if not _is_subtitle_file(path, suffix):
        raise Failure(FAILED, f"not a whole {suffix} file")


def _is_subtitle_file(path: Path, suffix: str) -> bool:
    try:
        text = File(path).text()
        if suffix == ".vtt":
            return text.startswith("WEBVTT")
        json3_events(json.loads(text))
    except (InputError, OSError, ValueError, TypeError, RecursionError):
        return False
    return True
