"""Find the file that shows a clip, in a folder of trimmed clips, of whole videos, or of both."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from adverb_mining.corpora.youtube import without_address

TRIMMED = "clip"
WHOLE = "video"
EITHER = "either"

# yt-dlp saves `Title [id].mp4`, and ActivityNet's archives hold `v_id.mp4`.
_ID_INSIDE_NAME = re.compile(r"\[([^][]+)\]$|^v_(.+)")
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

    path: Path
    kind: str
    """TRIMMED to the clip's span, the WHOLE video, or EITHER if the clip and its video have one name."""


class VideoFiles:
    """The video files of a folder, under every name that they answer to.

    Args:
        files: The files by id, as `clips_in` lists them.
    """

    def __init__(self, files: Mapping[str, Path]) -> None:
        # Where names clash, the later and more exact kind of name wins.
        self._by_name: dict[str, Path] = {}
        for name, path in files.items():
            match = _ID_INSIDE_NAME.search(name)
            if match:
                self._by_name[match[1] or match[2]] = path
        for path in files.values():
            self._by_name[path.name] = path
        self._by_name.update(files)

    def find(self, clip_id: str, video: str | None, *, prefer: str = TRIMMED) -> LocalVideo | None:
        """Return the file that shows a clip, if there is one.

        Args:
            clip_id: The clip's id, which a trimmed file is named after.
            video: The id, address or path of its video, if that is known.
            prefer: The kind to take if the folder holds both, TRIMMED or WHOLE.
        """
        matches = self.matches(clip_id, video)
        for match in matches:
            if match.kind == prefer:
                return match
        return matches[0] if matches else None

    def matches(self, clip_id: str, video: str | None) -> list[LocalVideo]:
        """Return the file named after `clip_id` and then the one named after `video`, of those that exist."""
        trimmed = self._by_name.get(clip_id)
        whole = self._whole_video(video) if video else None
        if trimmed and trimmed == whole:
            return [LocalVideo(trimmed, EITHER)]
        matches = []
        if trimmed:
            matches.append(LocalVideo(trimmed, TRIMMED))
        if whole:
            matches.append(LocalVideo(whole, WHOLE))
        return matches

    def _whole_video(self, video: str) -> Path | None:
        name = without_address(video)
        path = self._by_name.get(name) or self._by_name.get(name.removeprefix("v_"))
        if path:
            return path
        without_query = name.partition("?")[0]
        file_name = PurePosixPath(unquote(without_query)).name
        return self._by_name.get(file_name)
