"""Fetch files into the user's cache. A file gets its name only once its checksum holds."""

from __future__ import annotations

import hashlib
import os
import time
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from adverb_mining.errors import DownloadError
from adverb_mining.progress import Progress, silent

if TYPE_CHECKING:
    from requests import Response

ATTEMPTS = 4  # for each mirror
TIMEOUT = (10.0, 30.0)  # seconds to connect, and between bytes
FIRST_PAUSE = 0.5  # seconds, doubled after each failure
LONGEST_PAUSE = 60.0
MAX_BYTES = 1 << 30
_CHUNK_BYTES = 1 << 16
_HEAD_BYTES = 256


@dataclass(frozen=True)
class Mirror:
    """One address of a file.

    Attributes:
        url: The address.
        zipped: Whether the address is of a zip that holds the file.
    """

    url: str
    zipped: bool = False


@dataclass(frozen=True)
class Remote:
    """A file that can be downloaded.

    Attributes:
        name: The file's name in the cache.
        algorithm: The kind of checksum. "git-sha1" is the hash that Git gives a file.
        digest: The checksum.
        mirrors: The addresses, in the order in which they are tried.
    """

    name: str
    algorithm: Literal["sha256", "git-sha1"]
    digest: str
    mirrors: tuple[Mirror, ...]

    def matches(self, path: Path) -> bool:
        """Whether there is a file at `path` with the right checksum."""
        if not path.is_file():
            return False
        if self.algorithm == "sha256":
            checksum = hashlib.sha256()
        else:
            checksum = hashlib.sha1(b"blob %d\0" % path.stat().st_size)
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: checksum).hexdigest() == self.digest


class _AttemptFailed(Exception):
    """One attempt at one mirror failed. It says whether to try again, and how long the server asked us to wait."""

    def __init__(self, reason: str, *, retry: bool, pause: float = 0) -> None:
        super().__init__(reason)
        self.retry = retry
        self.pause = pause


def cache_folder() -> Path:
    """Return the folder of downloads: $ADVERB_MINING_CACHE, or else the system's usual place."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("ADVERB_MINING_CACHE") or user_cache_path("adverb-mining"))


def fetch(remotes: Sequence[Remote], folder: Path, progress: Progress = silent) -> list[Path]:
    """Return the path of each file, downloading those that are not there whole.

    Args:
        remotes: The files.
        folder: Where they are kept.
        progress: Is told how many bytes have come.

    Raises:
        DownloadError: No mirror gave one of the files.
    """
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    missing = [remote for remote in remotes if not remote.matches(folder / remote.name)]
    for number, remote in enumerate(missing):
        with FileLock(folder / ".lock"):
            failures = _try_mirrors(remote, folder / remote.name, progress)
        if failures:
            still_missing = [f"{other.name} (from {other.mirrors[0].url} )" for other in missing[number:]]
            raise DownloadError(
                f"Could not download {remote.name}: {'; '.join(failures)}. Try again, or put "
                f"{', '.join(still_missing)} in {folder}, or give the folder of your own copy as the source."
            )
    return [folder / remote.name for remote in remotes]


def _try_mirrors(remote: Remote, target: Path, progress: Progress) -> list[str]:
    """Bring the file to `target`, or return why each mirror failed."""
    if remote.matches(target):  # another process fetched it while this one waited for the lock
        return []
    failures: dict[Mirror, _AttemptFailed] = {}
    mirrors = list(remote.mirrors)
    # Every mirror has its turn before any has another, so that a dead one costs no pauses.
    for attempt in range(ATTEMPTS):
        for mirror in mirrors:
            try:
                _attempt(remote, mirror, target, progress)
                return []
            except _AttemptFailed as failure:
                failures[mirror] = failure
        mirrors = [mirror for mirror in mirrors if failures[mirror].retry]
        if not mirrors or attempt == ATTEMPTS - 1:
            break
        asked_for = max(failures[mirror].pause for mirror in mirrors)
        pause = max(asked_for, FIRST_PAUSE * 2**attempt)
        time.sleep(min(pause, LONGEST_PAUSE))

    reasons = [f"{urlsplit(mirror.url).netloc}: {failure}" for mirror, failure in failures.items()]
    if target.exists():
        reasons.insert(0, f"the copy at {target} has the wrong checksum")
    return list(dict.fromkeys(reasons))  # mirrors on one host often fail alike


def _attempt(remote: Remote, mirror: Mirror, target: Path, progress: Progress) -> None:
    suffix = ".zip.part" if mirror.zipped else ".part"
    partial = target.with_name(f".{remote.name}{suffix}")
    resumed = partial.exists()
    _transfer(mirror.url, partial, f"Downloading {remote.name}", progress)
    is_page = _is_web_page(partial)
    if mirror.zipped:
        _unzip_in_place(partial, remote.name)
    if remote.matches(partial):
        partial.replace(target)
        return
    partial.unlink()
    if not resumed:
        raise _AttemptFailed("a web page in place of the file" if is_page else "wrong checksum", retry=False)
    # The fault may lie in the earlier bytes, so the mirror gets a clean try.
    _attempt(remote, mirror, target, progress)


def _transfer(url: str, partial: Path, task: str, progress: Progress) -> None:
    """Add to `partial` the bytes that it lacks."""
    import requests

    size = partial.stat().st_size if partial.exists() else 0
    # A range counts encoded bytes, so resuming is only sound without compression.
    headers = {"Accept-Encoding": "identity"}
    if size:
        headers["Range"] = f"bytes={size}-"
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
            if size and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # nothing lies beyond what is here: the checksum decides
            _check_status(response)
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                size = 0
            _write_body(response, partial, size, task, progress)
    except requests.Timeout:
        raise _AttemptFailed("timed out", retry=True) from None
    except requests.RequestException:
        raise _AttemptFailed("no connection, or it was cut", retry=True) from None


def _check_status(response: Response) -> None:
    status = response.status_code
    if status in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
        return
    is_busy = status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
    is_server_error = status >= HTTPStatus.INTERNAL_SERVER_ERROR
    pause = _numeric_header(response, "Retry-After")
    raise _AttemptFailed(f"HTTP {status}", retry=is_busy or is_server_error, pause=pause)


def _write_body(response: Response, partial: Path, size: int, task: str, progress: Progress) -> None:
    """Write a response's body to `partial`, after the `size` bytes that it has."""
    length = _numeric_header(response, "Content-Length")
    total = size + length if length else None
    with partial.open("ab" if size else "wb") as file:
        for chunk in response.iter_content(_CHUNK_BYTES):
            size += file.write(chunk)
            if max(size, total or 0) > MAX_BYTES:
                file.truncate(0)
                raise _AttemptFailed(f"more than {MAX_BYTES:,} bytes", retry=False)
            progress(task, size, total)


def _numeric_header(response: Response, name: str) -> int:
    """Return a header's value, or 0 if it is missing or no number."""
    value = response.headers.get(name, "")
    return int(value) if value.isdecimal() else 0


def _is_web_page(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).lstrip().startswith(b"<")


def _unzip_in_place(path: Path, name: str) -> None:
    """Replace a zip with its member of that name. Anything else is left to fail the checksum."""
    content = None
    with suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if Path(member.filename).name == name:
                with archive.open(member) as file:
                    content = file.read(MAX_BYTES)
                break
    if content is not None:
        path.write_bytes(content)
