"""From an id to a file's name. Any id gives a plain, visible file inside its folder.

This file imports only the standard library, since an export of questions carries a copy for lmms-eval.
"""

import hashlib
import re
from urllib.parse import quote

CLIP_SUFFIX = ".mp4"
_LONGEST_STEM = 200  # file systems allow 255 bytes
_HASH_DIGITS = 16
_HIDDEN_OR_WINDOWS_DEVICE = re.compile(r"\.|(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
UNFINISHED = re.compile(r".+\.(temp|part|f\d+)")  # what yt-dlp leaves when it is stopped


def file_stem(name: str, *, marked: bool = False) -> str:
    """Return an id in a form that is safe as a file's name, by percent-encoding it.

    Args:
        name: The id of a clip or a video.
        marked: Whether to add a mark, `+` and a hash, which sets the name apart where case is ignored. A name that
            has to be shortened is always marked.
    """
    stem = quote(name, safe="")
    if _HIDDEN_OR_WINDOWS_DEVICE.match(stem):
        stem = f"%{ord(stem[0]):02X}{stem[1:]}"
    if UNFINISHED.fullmatch(stem):
        stem = stem.replace(".", "%2E")
    if marked or len(stem) > _LONGEST_STEM:
        digest = hashlib.sha256(name.encode()).hexdigest()
        return f"{stem[:_LONGEST_STEM]}+{digest[:_HASH_DIGITS]}"
    return stem


def clip_file_name(clip_id: str, *, marked: bool = False) -> str:
    """Return the name of the file for a clip's id, `marked` as in `file_stem`."""
    return file_stem(clip_id, marked=marked) + CLIP_SUFFIX
