"""A file of JSON Lines that only grows, and that a kill or a full disk cannot damage."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import sync
from adverb_mining.io.versions import refuse_later_version
from adverb_mining.schema import FORMAT_VERSION

Record = TypeVar("Record")
_LINE_ENDS = (b"\n", b"\r")


class LineLog:
    """One record a line, each with the format's version. The caller keeps two writers apart.

    A last line that was cut short was never confirmed, so it does not count, and the next line replaces it.
    """

    def __init__(self, path: Path, version_key: str, version: int = FORMAT_VERSION) -> None:
        self.path = path
        self._version_key = version_key
        self._version = version

    def read(self, parse: Callable[[dict[str, Any]], Record]) -> list[Record]:
        """Return the records, oldest first.

        Args:
            parse: Makes a record of a line's fields. It raises InputError with the cause and the fix, or one of
                Python's usual errors, if they are not a record.
        """
        content = self.path.read_bytes() if self.path.exists() else b""
        records = []
        for number, line in enumerate(_without_cut_line(content).splitlines(), 1):
            if not line.strip():
                continue
            place = f"{self.path}, line {number}"
            try:
                fields = json.loads(line)
                refuse_later_version(fields.pop(self._version_key), self.path, self._version)
                records.append(_parsed(parse, fields, place))
            except (ValueError, KeyError, TypeError, AttributeError):
                raise InputError(f"{place}: damaged. Correct that line, or delete it.") from None
        return records

    def append(self, fields: Mapping[str, Any], *, durable: bool) -> None:
        """Add a whole line or nothing. With `durable`, it is on the disk when this returns."""
        with self.path.open("a+b") as log:
            _end_last_line(log)
        size = self.path.stat().st_size
        try:
            with self.path.open("ab") as log:
                log.write(self._line(fields))
            if durable:
                sync(self.path)
        except OSError:  # what is reported as not saved must not count
            os.truncate(self.path, size)
            raise

    def rewrite(self, records: Iterable[Mapping[str, Any]], partial: Path) -> None:
        """Replace every line at once, by way of the file `partial` on the same disk."""
        with partial.open("wb") as log:
            log.writelines(map(self._line, records))
        sync(partial)
        partial.replace(self.path)

    def _line(self, fields: Mapping[str, Any]) -> bytes:
        return json.dumps({self._version_key: self._version, **fields}).encode() + b"\n"


def _parsed(parse: Callable[[dict[str, Any]], Record], fields: dict[str, Any], place: str) -> Record:
    try:
        return parse(fields)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _without_cut_line(content: bytes) -> bytes:
    """A last line with no line end still counts if it is whole, since an editor may save it that way."""
    start = max(content.rfind(end) for end in _LINE_ENDS) + 1
    try:
        json.loads(content[start:])
    except ValueError:
        return content[:start]
    return content


def _end_last_line(log: BinaryIO) -> None:
    """Drop a last line that was cut short, or end a whole one."""
    if log.seek(0, os.SEEK_END) == 0:
        return
    log.seek(-1, os.SEEK_END)
    if log.read() in _LINE_ENDS:
        return
    log.seek(0)
    content = _without_cut_line(log.read())
    log.truncate(len(content))
    if content and not content.endswith(_LINE_ENDS):
        log.write(b"\n")
