"""Fetch one subtitle track of each video."""

import json
import re
from pathlib import Path
from typing import Any

from adverb_mining.clips.failures import stop_if_disk_full
from adverb_mining.clips.file_names import file_stem
from adverb_mining.clips.ledger import SUBTITLES, Entry
from adverb_mining.clips.site import Site
from adverb_mining.clips.states import DONE, FAILED, NO_SUBTITLES, Failure
from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File

MAX_BYTES = 1 << 27
_FORMATS = ("json3", "vtt")  # json3 times each word, and does not repeat rolling lines
_AUTOMATIC, _MANUAL = "automatic", "manual"
TRACK_OPTIONS = {
    # Extractors look for subtitles only with these two. Nothing is written, as the video is only described.
    "writesubtitles": True,
    "writeautomaticsub": True,
    "format": "b*",
    "extractor_args": {"youtube": {"skip": ["translated_subs"]}},
    "nopart": True,
    "max_filesize": MAX_BYTES,
}


class TrackFetcher:
    kind = SUBTITLES
    costly = True

    def __init__(self, site: Site, language: str, prefer: str) -> None:
        if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}", language):
            raise InputError(f"--language {language!r}: give one code, such as en, de or pt-BR.")
        if prefer not in (_AUTOMATIC, _MANUAL):
            raise InputError(f"--prefer {prefer!r}: choose {_AUTOMATIC} or {_MANUAL}.")
        self._site, self._language, self._prefer = site, language.removesuffix("-orig"), prefer
        self.settings = site.settings

    def entry(self, video: str) -> Entry:
        return Entry(f"{video}.{self._language}", video)

    def names(self, wanted: Entry, *, marked: bool) -> list[str]:
        return [f"{file_stem(wanted.video or '', marked=marked)}.{self._language}.{suffix}" for suffix in _FORMATS]

    def check_request(self, wanted: Entry) -> None:
        self._site.address(wanted.video)

    def fits(self, wanted: Entry, path: Path) -> bool:
        _check(path, path.suffix)
        return True

    def open(self, video: str | None) -> tuple[str, dict[str, Any]]:
        """Choose the track."""
        info = self._site.describe(video)
        offered = {_AUTOMATIC: _as_spoken(info.get("automatic_captions") or {}), _MANUAL: info.get("subtitles") or {}}
        for kind in sorted(offered, key=lambda kind: kind != self._prefer):
            for code in sorted(code for code in offered[kind] if f"{code}-".startswith(f"{self._language}-")):
                tracks = {track["ext"]: track for track in offered[kind][code]}
                if usable := [tracks[suffix] for suffix in _FORMATS if suffix in tracks]:
                    return f"{kind}, {code}", {"http_headers": info.get("http_headers")} | usable[0]
        codes = sorted({code for tracks in offered.values() for code in tracks} - {"live_chat"})
        raise Failure(NO_SUBTITLES, f"it has {', '.join(codes[:20]) or 'none'}")

    def fetch(self, opened: tuple[str, dict[str, Any]], wanted: Entry, partial: Path) -> tuple[Entry, str]:
        chosen, track = opened
        if track.get("data") is not None:
            partial.write_text(track["data"], encoding="utf-8", newline="")
        else:
            try:
                with self._site.client() as client:
                    client.dl(str(partial.absolute()), track, subtitle=True)
            except Failure as failure:
                stop_if_disk_full(failure.detail, partial)
                raise
        _check(partial, f".{track['ext']}")
        return wanted._replace(state=DONE, detail=chosen), f".{track['ext']}"


def _as_spoken(automatic: dict[str, Any]) -> dict[str, Any]:
    """YouTube offers the recognised speech as `-orig`, and machine translations of it under every other code."""
    return {code: tracks for code, tracks in automatic.items() if code.endswith("-orig")} or automatic


def _check(path: Path, suffix: str) -> None:
    """A site that refuses can still answer 200, with an empty body or a web page."""
    try:
        text = File(path).text()
        whole = text.startswith("WEBVTT") if suffix == ".vtt" else isinstance(json.loads(text)["events"], list)
    except (InputError, OSError, ValueError, KeyError, TypeError, RecursionError):
        whole = False
    if not whole:
        raise Failure(FAILED, f"not a whole {suffix} file of under {MAX_BYTES:,} bytes")
