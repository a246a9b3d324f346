"""Tell whether a video file is still the one that a clip was cut from, without reading all of it.

A fingerprint is `<hash>@<stamp>`. The hash is of the file's size and of samples of its bytes, so it survives a copy.
The stamp changes with any write, and while it is the same the file need not be read.
"""

import hashlib
from pathlib import Path

_SAMPLES = 16
_SAMPLE_BYTES = 64 * 1024


def fingerprint(path: Path, earlier: str | None = None) -> str:
    """Return the fingerprint of the file at `path`. An `earlier` one saves reading it, if it is untouched since."""
    status = path.stat()
    stamp = f"@{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}-{status.st_ino:x}"
    if earlier and earlier.endswith(stamp):
        return earlier
    digest = hashlib.sha256(str(status.st_size).encode())
    # The samples take in both ends, where the index of a video's frames is.
    last = max(status.st_size - _SAMPLE_BYTES, 0)
    with path.open("rb") as file:
        for sample in range(_SAMPLES):
            file.seek(last * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16] + stamp


def same_content(first: str, second: str) -> bool:
    """Whether two fingerprints are of one file, or of copies of it."""
    return first.partition("@")[0] == second.partition("@")[0]
