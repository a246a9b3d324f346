"""Find the file that shows a clip, in a folder of trimmed clips, of whole videos, or of both."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from adverb_mining.clips.clip_names import is_named_by_id, name_of
from adverb_mining.clips.folder_listing import ListedFile
from adverb_mining.clips.path_index import PathIndex, Refusal, one_file
from adverb_mining.clips.video_path import VideoPath
from adverb_mining.dataset.spans import ROUNDING

TRIMMED = "clip"
WHOLE = "video"
EITHER = "either"

_VIDEO_AND_SPAN = re.compile(r"(.+)_([0-9]+(?:\.[0-9]+)?)_([0-9]+(?:\.[0-9]+)?)")


class NamedSpan(NamedTuple):
    """A stretch of a video, in seconds."""

    video: str
    start: float
    end: float


def span_named_by(clip_id: str) -> NamedSpan | None:
    """Read a clip id of the usual form, `<video>_<start>_<end>`."""
    match = _VIDEO_AND_SPAN.fullmatch(clip_id)
    if match is None:
        return None
    return NamedSpan(match[1], float(match[2]), float(match[3]))


class LocalVideo(NamedTuple):
    """A file that shows a clip."""

    file: ListedFile
    kind: str
    """TRIMMED to the clip's span, the WHOLE video, or EITHER if the clip and its video have one name."""

    @property
    def path(self) -> Path:
        """Where the file is."""
        return self.file.path

    def is_of_another_span(self, start: float | None, end: float | None) -> bool:
        """Whether its ledger says that it was trimmed to other times than this `start` and `end`."""
        return self.kind == TRIMMED and is_cut_otherwise(self.file, start, end)


def is_cut_otherwise(file: ListedFile, start: float | None, end: float | None) -> bool:
    """Whether the ledger of a `file` says that it was cut for other times than this `start` and `end`."""
    if file.entry is None:
        return False
    for was, now in ((file.entry.start, start), (file.entry.end, end)):
        if was is not None and now is not None and abs(was - now) >= ROUNDING:
            return True
    return False


class VideoFiles:
    """The files of a folder that show the clips of a table.

    Args:
        folder: The folder.
        files: Its video files.
        clips: Each clip's id, with the id, address or path of its video if that is known.
    """

    def __init__(self, folder: Path, files: Iterable[ListedFile], clips: Collection[tuple[str, str | None]]) -> None:
        cut = defaultdict(list)
        others = []
        for file in files:
            if is_named_by_id(file):
                cut[name_of(file)].append(file)
            else:
                others.append(file)
        self._cut = {clip_id: one_file(clip_id, cut[clip_id]) for clip_id in cut}
        self._index = PathIndex(folder, others)
        self._videos = self._index.find(video for _, video in clips if video)
        self._asked = clips

    @cached_property
    def _named_as_videos(self) -> set[str]:
        """The clips whose id is only their video's name. The video's path then says better which file is meant."""
        return {clip_id for clip_id, video in self._asked if video in self._videos and _is_name(clip_id, video)}

    @cached_property
    def _clips(self) -> dict[str, ListedFile | Refusal]:
        settled = self._cut.keys() | self._named_as_videos
        found = self._index.find(clip_id for clip_id, _ in self._asked if clip_id not in settled)
        # Where both clips and videos are numbered, 2.mp4 is video 2, and not clip 2.
        videos = {file: video for video, file in self._videos.items() if isinstance(file, ListedFile)}
        for clip_id, video in self._asked:
            file = found.get(clip_id)
            if isinstance(file, ListedFile) and file in videos and file != self._videos.get(video or ""):
                found[clip_id] = Refusal(f"{file.path} is the video {videos[file]!r}, and not the clip {clip_id!r}")
        return found

    def trimmed(self, clip_id: str) -> ListedFile | Refusal | None:
        """Return the file that is named after `clip_id`, or why those that come close are not taken."""
        return self._cut.get(clip_id) or self._clips.get(clip_id)

    def whole(self, video: str) -> ListedFile | Refusal | None:
        """Return the file that is named after `video`, or why those that come close are not taken."""
        found = self._videos.get(video)
        cut = self._cut.get(video)
        if found is None and isinstance(cut, ListedFile) and not _has_span(cut):
            return cut
        return found

    def matches(self, clip_id: str, video: str | None) -> list[LocalVideo]:
        """Return the file named after `clip_id` and then the one named after `video`, of those that exist."""
        trimmed = self.trimmed(clip_id)
        whole = self.whole(video) if video else None
        matches = []
        if isinstance(trimmed, ListedFile) and trimmed != whole:
            matches.append(LocalVideo(trimmed, TRIMMED))
        if isinstance(whole, ListedFile):
            is_either = trimmed == whole or (trimmed is None and clip_id in self._named_as_videos)
            matches.append(LocalVideo(whole, EITHER if is_either else WHOLE))
        return matches

    def refusal(self, clip_id: str, video: str | None) -> Refusal | None:
        """Return why the files that come close to `video`, or else to `clip_id`, are not taken, if there are any."""
        for found in (self._videos.get(video or ""), self.trimmed(clip_id)):
            if isinstance(found, Refusal):
                return found
        return None

    def is_doubtful(self, video: str) -> bool:
        """Whether the name that `video` ends with is not enough to tell its file."""
        return self._index.count_namesakes(video) > 1 or isinstance(self._videos.get(video), Refusal)


def _is_name(clip_id: str, video: str | None) -> bool:
    return video is not None and VideoPath.of(clip_id).stem == VideoPath.of(video).stem


def _has_span(file: ListedFile) -> bool:
    return bool(file.entry and (file.entry.start or file.entry.end))
