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
from typing import IO, Any, cast

from adverb_mining import defaults
from adverb_mining.errors import InputError

MAX_WHOLE_BYTES = 1 << 29
"""The limit for a file that has to be read in one piece, after unpacking."""
MAX_ZIP_BYTES = 1 << 33
MAX_ZIP_MEMBERS = 200_000
_HEAD_CHARACTERS = 1 << 16
_CHUNK_BYTES = 1 << 24
_TWO_OBJECTS = re.compile(r"\s*\{.*\}[ \t\r]*\n\s*\{")
_ENCRYPTED = 1
"""The flag of a zip's member that needs a password."""


@dataclass
class File:
    """A file to read. Every text of a user's is decoded here."""

    path: Path
    member: zipfile.ZipInfo | None = None
    archive: zipfile.ZipFile | None = None
    encoding: str | None = None
    """The user's choice, or None for a command that offers none."""

    def __str__(self) -> str:
        return f"{self.path}, {self.member.filename}" if self.member else str(self.path)

    @cached_property
    def name(self) -> str:
        """The file's name, without a final .gz."""
        return re.sub(r"(?i)\.gz$", "", self._stored_name)

    @property
    def stem(self) -> str:
        """The file's name, without its suffix."""
        return PurePosixPath(self.name).stem

    @cached_property
    def suffix(self) -> str:
        """The suffix of the file's format, in lower case."""
        suffix = PurePosixPath(self.name).suffix.lower()
        # pandas and Hugging Face both write JSON Lines under this suffix.
        if suffix == ".json" and _TWO_OBJECTS.match(self.head):
            return ".jsonl"
        return suffix

    @property
    def size(self) -> int:
        """The file's bytes, once it is out of its zip."""
        return self.member.file_size if self.member else self.path.stat().st_size

    @property
    def _stored_name(self) -> str:
        return PurePosixPath(self.member.filename).name if self.member else self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yield the unpacked bytes as a stream."""
        try:
            with self.archive.open(self.member) if self.archive and self.member else self.path.open("rb") as raw:
                if self._stored_name.lower().endswith(".gz"):
                    yield cast(IO[bytes], gzip.GzipFile(fileobj=raw))
                else:
                    yield raw
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{self}: cannot be unpacked ({error}). Copy or download it again.") from None

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Yield the text as a stream, with its line ends as they are."""
        with self.open() as raw, self._decoded(raw) as text:
            yield text

    @cached_property
    def head(self) -> str:
        """The start of the text, to recognise a format by. It is empty if the file is not text."""
        try:
            with self.open_text() as text:
                return text.read(_HEAD_CHARACTERS)
        except Undecodable:
            return ""

    def read(self) -> bytes:
        """Return the whole unpacked content, or refuse a file that is too large for that."""
        too_large = InputError(f"{self}: over {MAX_WHOLE_BYTES:,} bytes. Save it as JSON Lines, CSV or Parquet.")
        if self.size > MAX_WHOLE_BYTES:
            raise too_large
        content = io.BytesIO()
        with self.open() as raw:
            while content.write(raw.read(_CHUNK_BYTES)):
                if content.tell() > MAX_WHOLE_BYTES:
                    raise too_large
        return content.getvalue()

    def text(self) -> str:
        """Return the whole text."""
        with self._decoded(io.BytesIO(self.read())) as text:
            return text.read()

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

    def place(self, unit: str, number: int) -> str:
        """Where a record is, by its `number` among the file's rows, lines or other `unit`."""
        return f"{unit} {number}"

    def forget(self) -> None:
        """Free what was decoded, so that a folder of documents is never in memory at once."""
        vars(self).pop("json", None)
        vars(self).pop("head", None)

    def undecodable(self, detail: str) -> "Undecodable":
        """The error for a file that is not in the expected encoding."""
        is_default = self.encoding in (None, defaults.ENCODING)
        fix = "Save it as UTF-8"
        if self.encoding:
            fix += ', or name its encoding, as in `encoding="cp1252"` or `encoding="utf-16"`'
        return Undecodable(f"{self}: not {'UTF-8' if is_default else self.encoding} text ({detail}). {fix}.")

    @contextmanager
    def _decoded(self, raw: IO[bytes]) -> Iterator[IO[str]]:
        try:
            text = io.TextIOWrapper(raw, self.encoding or defaults.ENCODING, newline="")
        except LookupError:
            raise InputError(f"`encoding` cannot be {self.encoding!r}. Give a name such as cp1252.") from None
        try:
            yield text
        except UnicodeDecodeError as error:
            context = error.object[max(error.start - 30, 0) : error.end + 10]
            raise self.undecodable(f"at {str(context)[1:]}") from None
        except UnicodeError as error:
            raise self.undecodable(str(error)) from None


class Undecodable(InputError):
    """A file is not text in the expected encoding."""


def unpack(path: Path, encoding: str | None = None) -> list[File]:
    """Return the members of the zip at `path`, or else the file itself, to be read in this `encoding`."""
    if path.suffix.lower() != ".zip":
        return [File(path, encoding=encoding)]
    try:
        archive = zipfile.ZipFile(path)  # closed when the last of its members is dropped
    except zipfile.BadZipFile as error:
        raise InputError(f"{path}: cannot be unpacked ({error}). Copy or download it again.") from None
    members = sorted(filter(_is_visible_file, archive.infolist()), key=lambda member: member.filename)
    if len(members) > MAX_ZIP_MEMBERS or sum(member.file_size for member in members) > MAX_ZIP_BYTES:
        raise InputError(f"{path}: holds over {MAX_ZIP_MEMBERS:,} files or {MAX_ZIP_BYTES:,} bytes. Unzip it first.")
    for member in members:
        if member.flag_bits & _ENCRYPTED:
            raise InputError(f"{path}: needs a password. Unzip it first.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
            raise InputError(f"{path}: cannot be unpacked, as Python lacks its compression. Unzip it first.")
    return [File(path, member, archive, encoding) for member in members]


def _is_visible_file(member: zipfile.ZipInfo) -> bool:
    """macOS adds a hidden twin for each file."""
    return not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")


def sha256(path: Path) -> str:
    """The SHA-256 of the file at `path`, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
