"""Tell whether a video file is still the one that a clip was cut from, without reading all of it.

A fingerprint is `<hash>@<size>-<modified>@<changed>-<inode>`. The hash is of samples of the file's bytes, so it
survives a copy. The rest changes with any write, and while it is the same the file need not be read.
"""

import hashlib
import os
from pathlib import Path

_SAMPLES = 16
_SAMPLE_BYTES = 64 * 1024


def fingerprint(path: Path) -> str:
    """Return the fingerprint of the file at `path`."""
    status = path.stat()
    return _sampled_hash(path, status.st_size) + stamp(status)


def stamp(status: os.stat_result) -> str:
    """Return a fingerprint with no hash, from only the `status` of a file."""
    return f"@{status.st_size:x}-{status.st_mtime_ns:x}@{status.st_ctime_ns:x}-{status.st_ino:x}"


def same_content(earlier: str, present: str) -> bool:
    """Whether an `earlier` fingerprint, which may have no hash, is of the same bytes as the `present` one."""
    earlier_hash, earlier_size_and_time, _ = earlier.split("@")
    present_hash, present_size_and_time, _ = present.split("@")
    return earlier_hash == present_hash if earlier_hash else earlier_size_and_time == present_size_and_time


def _sampled_hash(path: Path, size: int) -> str:
    digest = hashlib.sha256(str(size).encode())
    # The samples take in both ends, where the index of a video's frames is.
    last = max(size - _SAMPLE_BYTES, 0)
    with path.open("rb") as file:
        for sample in range(_SAMPLES):
            file.seek(last * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]
