"""Cut clips from videos on disk."""

import math
from pathlib import Path

from adverb_mining.clips.clip_names import CLIP_SUFFIX, clips_in
from adverb_mining.clips.cutter import Cutter
from adverb_mining.clips.ffmpeg import file_input
from adverb_mining.clips.ledger import Entry
from adverb_mining.clips.pacing import Pacer
from adverb_mining.clips.states import FAILED, NO_VIDEO, Failure
from adverb_mining.clips.verifying import verify_cut
from adverb_mining.clips.video_files import TRIMMED, WHOLE, LocalVideo, VideoFiles
from adverb_mining.errors import InputError, OutputError

_TRIMMED_SLACK = 2.0
"""By how many seconds a trimmed file may be longer than its span."""


class DiskCutter(Cutter):
    """A `Fetcher` that cuts clips from the files of the folder `videos`."""

    costly = False
    settings = "from disk"

    def __init__(self, videos: Path, out: Path, resolution: int, pacer: Pacer) -> None:
        super().__init__(resolution, pacer)
        if out.exists() and videos.exists() and out.samefile(videos):
            raise OutputError(f"{out}: is also the folder of `from_`. Give another `out`.")
        files = clips_in(videos, skip=out)
        if not files:
            raise InputError(f"{videos}: holds no video files. Give `from_` the folder of your videos.")
        self._files = VideoFiles(files)

    def check_request(self, wanted: Entry) -> None:
        """Refuse a wanted clip that has a bad span, or no file in the folder."""
        super().check_request(wanted)
        self._file_for(wanted)

    def open(self, video: str | None) -> None:
        """Do nothing for a video. Each clip finds its own file, as some may be there already trimmed."""

    def fetch(self, opened: None, wanted: Entry, partial: Path) -> tuple[Entry, str]:
        """Cut the wanted clip to `partial`, with nothing opened. Return its entry and its suffix."""
        video = self._file_for(wanted)
        if video.kind == TRIMMED:  # as MSR-VTT and VATEX are handed round
            return self._convert_trimmed(video.path, wanted, partial), CLIP_SUFFIX
        video_seconds = self._cut([file_input(video.path)], wanted, partial)
        return verify_cut(wanted, partial, video_seconds), CLIP_SUFFIX

    def _file_for(self, clip: Entry) -> LocalVideo:
        # If a row names no video, the file named after the clip is the whole video.
        video_name = clip.video or clip.id
        video = self._files.find(clip.id, video_name, prefer=WHOLE)
        if video is None:
            raise Failure(NO_VIDEO, f"no file is named after {video_name[:80]!r}")
        return video

    def _convert_trimmed(self, path: Path, clip: Entry, partial: Path) -> Entry:
        span_seconds = (clip.end or math.inf) - (clip.start or 0.0)
        from_zero = clip._replace(start=None, end=span_seconds if clip.end else None)
        file_seconds = self._cut([file_input(path)], from_zero, partial)
        if file_seconds and file_seconds > span_seconds + _TRIMMED_SLACK:
            raise Failure(FAILED, f"{path.name} lasts {file_seconds:g} s. If it is the whole video, name it after that")
        verified = verify_cut(from_zero, partial, file_seconds)
        return verified._replace(start=clip.start, end=clip.end)
