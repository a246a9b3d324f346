"""A batch of rows as text, and the faults found in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File

BATCH_ROWS = 20_000
MAX_LINE = 1_000_000
_BATCH_CHARACTERS = 40_000_000
_PIECES_TO_SKIP = 100
Record = TypeVar("Record")
LONG_LINE = "\0long line\n"


class Fault(NamedTuple):
    number: int
    reason: str
    fix: str
    value: str = ""


@dataclass
class Rows:
    file: File
    unit: str
    """What `numbers` counts: row, line or record."""
    numbers: NDArray[np.int64]
    cells: dict[str, pa.Array] = field(default_factory=dict)
    """Trimmed text, and null where a cell is empty."""
    faults: list[Fault] = field(default_factory=list)
    decimal_comma: bool = False

    def add(self, name: str, cells: Sequence[str | None] | pa.Array) -> None:
        try:
            text = pa.array(cells, pa.string()) if not isinstance(cells, pa.Array) else cells
        except UnicodeEncodeError:
            bad = {place for place, cell in enumerate(cells) if cell and not _is_unicode(cell)}
            self.faults += [Fault(self.numbers[place], "not UTF-8", "Save the file as UTF-8") for place in bad]
            text = pa.array([None if place in bad else cell for place, cell in enumerate(cells)], pa.string())
        text = pc.utf8_trim_whitespace(text)
        self.cells[name] = pc.if_else(pc.equal(text, ""), None, text)

    def get(self, name: str) -> pa.Array:
        return self.cells[name] if name in self.cells else pa.nulls(len(self.numbers), pa.string())

    def flag(self, mask: pa.Array, reason: str, fix: str, values: pa.Array | None = None) -> None:
        """Record a fault in each row that the mask marks."""
        for place in pc.indices_nonzero(mask).to_pylist():
            self.faults.append(Fault(self.numbers[place], reason, fix, values[place].as_py() if values else ""))

    def refuse_faults(self) -> None:
        if self.faults:
            number, reason, fix, value = min(self.faults, key=lambda fault: fault.number)
            shown = f" ({value[:60]!r})" if value else ""
            raise InputError(f"{self.file}, {self.unit} {number}: {reason}{shown}. {fix}.")


def _is_unicode(text: str) -> bool:
    return text.encode(errors="replace").decode() == text


class Lines:
    """A file's lines, with a marker in place of each that is over the limit, which is never held whole."""

    def __init__(self, file: File) -> None:
        self._file, self._read = file, 0

    def __iter__(self) -> Iterator[str]:
        with self._file.open_text() as text:
            while line := text.readline(MAX_LINE):
                self._read += (length := len(line))
                yield line if length < MAX_LINE else self._skip(line, text)

    def _skip(self, start: str, text: IO[str]) -> str:
        rest = chain([start], iter(lambda: text.readline(MAX_LINE), ""))
        for count, piece in enumerate(rest):
            if piece.endswith(("\n", "\r")):
                break
            if count == _PIECES_TO_SKIP:
                size = f"{_PIECES_TO_SKIP * MAX_LINE:,}"
                raise InputError(f"{self._file}: has a line of over {size} characters. Write one record on each line.")
        return LONG_LINE

    def fill(self, batch: list[Record], records: Iterator[Record]) -> list[Record]:
        """Add the next batch of the records that are made from these lines. Wide rows make a shorter batch."""
        limit, before = self._read + _BATCH_CHARACTERS, -1
        while before < len(batch) < BATCH_ROWS and self._read < limit:
            before = len(batch)
            batch.extend(islice(records, 100))
        return batch


def long_line_fault(number: int) -> Fault:
    return Fault(number, f"a line of over {MAX_LINE:,} characters", "Shorten or delete it")
