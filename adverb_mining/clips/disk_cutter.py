"""Cut clips from videos on disk."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from adverb_mining.clips.clip_names import list_videos
from adverb_mining.clips.cutter import Cutter
from adverb_mining.clips.ffmpeg import FfmpegInput, has_frame_after
from adverb_mining.clips.folder_listing import ListedFile, report_passed_over
from adverb_mining.clips.gifs import video_input
from adverb_mining.clips.ledger import UNKNOWN_ORIGIN, Entry
from adverb_mining.clips.origins import fingerprint, same_content, stamp
from adverb_mining.clips.pacing import Pacer
from adverb_mining.clips.states import AMBIGUOUS, FAILED, NO_VIDEO, Failure
from adverb_mining.clips.verifying import verify_cut
from adverb_mining.clips.video_files import TRIMMED, WHOLE, LocalVideo, VideoFiles
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.file_stems import CLIP_SUFFIX

_TRIMMED_SLACK = 2.0
"""By how many seconds a trimmed file may be longer than its span."""


class DiskCutter(Cutter):
    """A `Fetcher` that cuts the wanted `clips` from the files of the folder `videos`."""

    costly = False
    settings = "from disk"

    def __init__(self, videos: Path, out: Path, clips: Sequence[Entry], resolution: int, pacer: Pacer) -> None:
        super().__init__(resolution, pacer)
        if out.exists() and videos.exists() and out.samefile(videos):
            raise OutputError(f"{out}: is also the folder of `from_`. Give another `out`.")
        listing = list_videos(videos, skip=out)
        report_passed_over(videos, listing.passed_over)
        if not listing.files:
            raise InputError(f"{videos}: holds no video files. Give `from_` the folder of your videos.")
        self._out = out
        self._files = VideoFiles(videos, listing.files, [(clip.id, _video_name(clip)) for clip in clips])

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted clip that has a bad span, or no file in the folder."""
        super().check_request(wanted)
        self._file_for(wanted)

    def renewed(self, done: Entry) -> Entry | None:
        """Return the entry that is `done` with its video's present fingerprint, or None if that is another video."""
        if done.origin is None:  # it was downloaded, or is the user's
            return done
        # An earlier release took the first file of a name, wherever it lay.
        if done.origin == UNKNOWN_ORIGIN and self._files.is_doubtful(_video_name(done)):
            return None
        try:
            video = self._file_for(done).file
            if done.origin == UNKNOWN_ORIGIN:
                return self._with_first_origin(done, video)
            if done.origin.endswith(stamp(video.status)):
                return done
            origin = fingerprint(video.path)
        except (Failure, OSError):  # a clip outlives its video
            return done
        return done._replace(origin=origin) if same_content(done.origin, origin) else None

    def _with_first_origin(self, done: Entry, video: ListedFile) -> Entry | None:
        """With no fingerprint to go by, a video that is older than its clip counts as the one that it was cut from."""
        try:
            is_older = _last_change(video.status) <= _last_change((self._out / str(done.file)).stat())
        except FileNotFoundError:
            return None
        return done._replace(origin=stamp(video.status)) if is_older else None

    def open(self, video: str | None) -> None:
        """Do nothing for a video. Each clip finds its own file, as some may be there already trimmed."""

    def fetch(self, opened: None, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        """Cut the wanted clip to `partial`, with nothing opened. Return its entry and its suffix."""
        video = self._file_for(wanted)
        try:
            wanted = wanted._replace(origin=fingerprint(video.path))
            source = video_input(video.path)
        except OSError as error:
            raise Failure(FAILED, f"{video.path} cannot be read ({error.strerror})") from None
        if video.kind == TRIMMED:  # as MSR-VTT and VATEX are handed round
            return self._convert_trimmed(source, video.path.name, wanted, partial), CLIP_SUFFIX
        video_seconds = self._cut([source], wanted, partial)
        return verify_cut(wanted, partial, video_seconds), CLIP_SUFFIX

    def _file_for(self, clip: Entry) -> LocalVideo:
        video_name = _video_name(clip)
        whole = self._files.whole(video_name)
        if isinstance(whole, ListedFile):
            return LocalVideo(whole, WHOLE)
        trimmed = self._files.trimmed(clip.id)
        if isinstance(trimmed, ListedFile):
            video = LocalVideo(trimmed, TRIMMED)
            if video.is_of_another_span(clip.start, clip.end):
                raise Failure(NO_VIDEO, f"{video.path} was cut for another span")
            return video
        refusal = self._files.refusal(clip.id, video_name)
        if refusal:
            raise Failure(AMBIGUOUS if refusal.is_tie else NO_VIDEO, refusal.reason)
        raise Failure(NO_VIDEO, f"no file is named after {video_name[:80]!r}")

    def _convert_trimmed(self, source: FfmpegInput, name: str, clip: Entry, partial: Path) -> Entry:
        span_seconds = (clip.end or math.inf) - (clip.start or 0.0)
        from_zero = clip._replace(start=None, end=span_seconds if clip.end else None)
        file_seconds = self._cut([source], from_zero, partial)
        longest = span_seconds + _TRIMMED_SLACK
        if file_seconds and file_seconds > longest and has_frame_after(source, longest, self._pacer.stopping):
            raise Failure(FAILED, f"{name} lasts {file_seconds:g} s. If it is the whole video, name it after that")
        verified = verify_cut(from_zero, partial, file_seconds)
        return verified._replace(start=clip.start, end=clip.end)


def _last_change(status: os.stat_result) -> float:
    """A file that was renamed, or copied with its dates, keeps its time of modification."""
    return max(status.st_mtime, status.st_ctime)


def _video_name(clip: Entry) -> str:
    """If a row names no video, the file named after the clip is the whole video."""
    return clip.video or clip.id
