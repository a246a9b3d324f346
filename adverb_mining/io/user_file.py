"""A user's file, whether it is plain, gzipped or a member of a zip."""

import gzip
import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from adverb_mining.errors import InputError

MAX_WHOLE_BYTES = 1 << 29
"""The limit for a file that has to be read in one piece, after unpacking."""
MAX_ZIP_BYTES = 1 << 33
MAX_ZIP_MEMBERS = 200_000
_HEAD_BYTES = 1 << 16


@dataclass
class File:
    path: Path
    member: zipfile.ZipInfo | None = None
    archive: zipfile.ZipFile | None = None

    def __str__(self) -> str:
        return f"{self.path}, {self.member.filename}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        name = PurePosixPath(self.member.filename).name if self.member else self.path.name
        return re.sub(r"(?i)\.gz$", "", name)

    @cached_property
    def suffix(self) -> str:
        suffix = Path(self.name).suffix.lower()
        # pandas and Hugging Face both write JSON Lines under this suffix.
        return ".jsonl" if suffix == ".json" and re.match(r"\s*\{.*\}\s*\n\s*\{", self.head) else suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.archive.open(self.member) if self.archive and self.member else self.path.open("rb") as raw:
                gzipped = (self.member.filename if self.member else self.path.name).lower().endswith(".gz")
                yield gzip.open(raw) if gzipped else raw  # type: ignore[misc]  # noqa: SIM115
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise InputError(f"{self}: cannot be unpacked ({error}). Copy or download it again.") from None

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """A byte that is not UTF-8 becomes a lone surrogate, so that its record can be named."""
        with self.open() as raw:
            yield io.TextIOWrapper(raw, "utf-8-sig", "surrogateescape", newline="")

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise a format by."""
        with self.open() as raw:
            return raw.read(_HEAD_BYTES).decode("utf-8-sig", "replace")

    def read(self) -> bytes:
        size = self.member.file_size if self.member else self.path.stat().st_size
        with self.open() as raw:
            content = b"" if size > MAX_WHOLE_BYTES else b"".join(_chunks(raw, MAX_WHOLE_BYTES + 1))
        if max(size, len(content)) > MAX_WHOLE_BYTES:
            raise InputError(f"{self}: over {MAX_WHOLE_BYTES:,} bytes. Save it as JSON Lines, CSV or Parquet.")
        return content

    def text(self) -> str:
        try:
            return self.read().decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"{self}, line {line}: not UTF-8. Save the file as UTF-8.") from None

    @cached_property
    def json(self) -> Any:
        """The decoded document, or None if this is not a JSON file."""
        if self.suffix not in (".json", ".json3"):
            return None
        try:
            return json.loads(self.text())
        except ValueError as error:
            raise InputError(f"{self}: not valid JSON ({error}). Correct it, or download it again.") from None
        except RecursionError:
            raise InputError(f"{self}: nested hundreds of levels deep. Save it as a flat table.") from None

    def forget(self) -> None:
        """Free the decoded document, so that a folder of them is never in memory at once."""
        vars(self).pop("json", None)


def _chunks(raw: IO[bytes], limit: int) -> Iterator[bytes]:
    while limit > 0 and (chunk := raw.read(min(limit, 1 << 24))):
        limit -= len(chunk)
        yield chunk


def unpack(path: Path) -> list[File]:
    """Return the members of a zip, or else the file itself."""
    if path.suffix.lower() != ".zip":
        return [File(path)]
    try:
        archive = zipfile.ZipFile(path)  # closed when the last of its members is dropped
    except zipfile.BadZipFile as error:
        raise InputError(f"{path}: cannot be unpacked ({error}). Copy or download it again.") from None
    # macOS adds a hidden twin for each file.
    members = [one for one in archive.infolist() if not one.is_dir() and PurePosixPath(one.filename).name[:1] != "."]
    if len(members) > MAX_ZIP_MEMBERS or sum(member.file_size for member in members) > MAX_ZIP_BYTES:
        raise InputError(f"{path}: holds over {MAX_ZIP_MEMBERS:,} files or {MAX_ZIP_BYTES:,} bytes. Unzip it first.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{path}: needs a password. Unzip it first.")
    return [File(path, member, archive) for member in sorted(members, key=lambda member: member.filename)]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
