"""Fetch files into the user's cache. A file gets its name only once its checksum holds."""

import hashlib
import os
import time
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from adverb_mining.errors import DownloadError
from adverb_mining.progress import Progress, silent

ATTEMPTS = 4  # for each mirror
TIMEOUT = (10.0, 30.0)  # seconds to connect, and between bytes
FIRST_PAUSE = 0.5  # seconds, doubled after each failure
LONGEST_PAUSE = 60.0
MAX_BYTES = 1 << 30


@dataclass(frozen=True)
class Mirror:
    url: str
    zipped: bool = False
    """Whether the address is of a zip that holds the file."""


@dataclass(frozen=True)
class Remote:
    name: str
    algorithm: Literal["sha256", "git-sha1"]
    digest: str
    mirrors: tuple[Mirror, ...]

    def matches(self, path: Path) -> bool:
        if not path.is_file():
            return False
        blob_header = b"blob %d\0" % path.stat().st_size
        start = hashlib.sha256() if self.algorithm == "sha256" else hashlib.sha1(blob_header)
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: start).hexdigest() == self.digest


class _Failure(Exception):
    """One attempt at one mirror failed."""

    def __init__(self, reason: str, *, retry: bool, pause: float = 0) -> None:
        super().__init__(reason)
        self.retry, self.pause = retry, pause


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ADVERB_MINING_CACHE") or user_cache_path("adverb-mining"))


def fetch(remotes: Sequence[Remote], folder: Path, progress: Progress = silent) -> list[Path]:
    """Return the path of each file in `folder`, downloading those that are not there whole."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    missing = [remote for remote in remotes if not remote.matches(folder / remote.name)]
    for place, remote in enumerate(missing):
        with FileLock(folder / ".lock"):
            failures = _try_mirrors(remote, folder / remote.name, progress)
        if failures:
            wanted = ", ".join(f"{other.name} (from {other.mirrors[0].url} )" for other in missing[place:])
            raise DownloadError(
                f"Could not download {remote.name}: {'; '.join(failures)}. Try again, or put {wanted} in "
                f"{folder}, or give the folder of your own copy as the source."
            )
    return [folder / remote.name for remote in remotes]


def _try_mirrors(remote: Remote, target: Path, progress: Progress) -> list[str]:
    """Bring the file to `target`, or return why each mirror failed."""
    if remote.matches(target):  # another process fetched it while this one waited for the lock
        return []
    failures = [f"the copy at {target} has the wrong checksum"] if target.exists() else []
    for mirror in remote.mirrors:
        for attempt in range(ATTEMPTS):
            try:
                _attempt(remote, mirror, target, progress)
                return []
            except _Failure as failure:
                if not failure.retry or attempt == ATTEMPTS - 1:
                    failures.append(f"{urlsplit(mirror.url).netloc}: {failure}")
                    break
                time.sleep(min(max(failure.pause, FIRST_PAUSE * 2**attempt), LONGEST_PAUSE))
    return failures


def _attempt(remote: Remote, mirror: Mirror, target: Path, progress: Progress) -> None:
    partial = target.with_name(f".{remote.name}{'.zip' if mirror.zipped else ''}.part")
    resumed = partial.exists()
    _transfer(mirror.url, partial, f"Downloading {remote.name}", progress)
    is_page = _is_web_page(partial)
    if mirror.zipped:
        _unzip_in_place(partial, remote.name)
    if not remote.matches(partial):
        partial.unlink()
        # After a resume the fault may lie in the earlier bytes, so the mirror gets a clean try.
        raise _Failure("a web page in place of the file" if is_page else "wrong checksum", retry=resumed)
    partial.replace(target)


def _transfer(url: str, partial: Path, task: str, progress: Progress) -> None:
    """Add to `partial` the bytes that it lacks."""
    import requests

    have = partial.stat().st_size if partial.exists() else 0
    # A range counts encoded bytes, so resuming is only sound without compression.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
            status = response.status_code
            if status == 416 and have:  # nothing lies beyond what is here: the checksum decides
                return
            if status not in (200, 206):
                pause = _number(response.headers.get("Retry-After"))
                raise _Failure(f"HTTP {status}", retry=status in (408, 429) or status >= 500, pause=pause)
            have = have if status == 206 else 0
            length = _number(response.headers.get("Content-Length"))
            total = have + length if length else None
            with partial.open("ab" if have else "wb") as file:
                for chunk in response.iter_content(1 << 16):
                    have += file.write(chunk)
                    if max(have, total or 0) > MAX_BYTES:
                        file.truncate(0)
                        raise _Failure(f"more than {MAX_BYTES:,} bytes", retry=False)
                    progress(task, have, total)
    except requests.Timeout:
        raise _Failure("timed out", retry=True) from None
    except requests.RequestException:
        raise _Failure("no connection, or it was cut", retry=True) from None


def _number(header: str | None) -> int:
    return int(header) if header and header.isdecimal() else 0


def _is_web_page(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(256).lstrip().startswith(b"<")


def _unzip_in_place(path: Path, name: str) -> None:
    """Replace a zip with its member of that name. Anything else is left to fail the checksum."""
    try:
        with zipfile.ZipFile(path) as archive:
            member = next(entry for entry in archive.infolist() if Path(entry.filename).name == name)
            with archive.open(member) as file:
                content = file.read(MAX_BYTES)
    except (zipfile.BadZipFile, zlib.error, StopIteration):
        return
    path.write_bytes(content)
