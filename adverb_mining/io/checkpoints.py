"""Finished pieces of a long run, kept so that the same command resumes after a kill."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

_DIGEST_BYTES = hashlib.sha256().digest_size


class Checkpoints:
    """A folder of results, each named by the hash of its key.

    A key is any JSON value. It holds all that decides the result, so a stale result is never found.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, key: Any, content: bytes) -> None:
        """Store a result behind its checksum, which shows later whether a kill cut it short."""
        self._folder.mkdir(parents=True, exist_ok=True)
        self._path(key).write_bytes(hashlib.sha256(content).digest() + content)

    def load(self, key: Any) -> bytes | None:
        """Return the result of this key, or None if it is not there whole."""
        with suppress(FileNotFoundError):
            stored = self._path(key).read_bytes()
            content = stored[_DIGEST_BYTES:]
            if hashlib.sha256(content).digest() == stored[:_DIGEST_BYTES]:
                return content
        return None

    def clear(self) -> None:
        """Delete every result, once the run has succeeded."""
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, key: Any) -> Path:
        return self._folder / hashlib.sha256(json.dumps(key).encode()).hexdigest()
