"""A video's path as a row may spell it: of any system, with or without a suffix, or as an address."""

import posixpath
import re
import unicodedata
from typing import NamedTuple, Self
from urllib.parse import unquote

from adverb_mining.clips.folder_listing import VIDEO_FORMATS
from adverb_mining.corpora.video_ids import ID_MARK

_SCHEME = re.compile(r"(?i)([a-z][a-z0-9]+)://([^?#]*)")
_ABSOLUTE = re.compile(r"/|[a-z]:/|~[^/]*/")


class VideoPath(NamedTuple):
    """A path or a bare id, taken apart. Only `spelling` keeps its case."""

    folders: str
    """Such as `data/day2/`."""
    stem: str
    suffix: str
    spelling: str
    """The folders and the stem."""
    is_address: bool = False

    @classmethod
    def of(cls, text: str) -> Self:
        """Read a `text` that is an id, a path or an address."""
        text = text.partition(ID_MARK)[0]
        is_address = False
        if "/" in text or "\\" in text:
            scheme = _SCHEME.match(text)
            if scheme:
                is_address = scheme[1].lower() != "file"
                text = "/" + unquote(scheme[2]).lstrip("/")
            text = posixpath.normpath(text.replace("\\", "/"))
        text = unicodedata.normalize("NFC", text.partition("#t=")[0])
        spelling, dot, ending = text.rpartition(".")
        suffix = dot + ending.lower()
        if not spelling or suffix not in VIDEO_FORMATS:
            spelling = text
            suffix = ""
        folders, slash, stem = spelling.casefold().rpartition("/")
        return cls(folders + slash, stem, suffix, spelling, is_address)

    @property
    def name(self) -> str:
        """The stem, in its own case."""
        return self.spelling.rpartition("/")[2]

    @property
    def is_absolute(self) -> bool:
        """Whether it starts at a root, a drive, a home or a site."""
        return bool(_ABSOLUTE.match(self.folders))

    @property
    def is_bare(self) -> bool:
        """Whether it has neither a folder nor a suffix, as an id has."""
        return not self.folders and not self.suffix


def splits(folders: str) -> list[tuple[str, str]]:
    """Return each way to cut some `folders` in two, the shortest head first: `a/b/` gives `a/` and `b/`, and so on."""
    cuts = [("", folders)]
    slash = folders.find("/")
    while slash >= 0:
        cuts.append((folders[: slash + 1], folders[slash + 1 :]))
        slash = folders.find("/", slash + 1)
    return cuts
