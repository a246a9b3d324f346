"""A batch of rows as text, and the faults found in it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Column
from adverb_mining.io.user_file import File

BATCH_ROWS = 20_000
_EXACT_DIGITS = 1e15
"""A float holds every whole number below this, and a spreadsheet keeps no more digits."""
_log = logging.getLogger(__name__)

Cells: TypeAlias = Sequence[Any] | pa.Array
"""A column of a batch, as Python's values or as Arrow's."""


class Fault(NamedTuple):
    """What is wrong with one record, and how to mend it."""

    number: int
    reason: str
    fix: str
    value: str = ""


@dataclass
class Rows:
    """A batch of a table's rows, by field."""

    file: File
    unit: str
    """What `numbers` counts: row, line or record."""
    numbers: NDArray[np.int64]
    cells: dict[str, pa.Array] = field(default_factory=dict)
    """Trimmed text, and null where a cell is empty. Scores may be floats already."""
    faults: list[Fault] = field(default_factory=list)
    decimal_comma: bool = False
    columns: dict[str, Column] = field(default_factory=dict)
    """The column that each field was read from."""
    parallel: set[str] = field(default_factory=set)
    """The fields that held a list, with an entry for each of the record's rows."""
    has_header: bool = True
    sheet: str = ""
    """The sheet's name, in a workbook that has several such tables."""

    def __len__(self) -> int:
        return len(self.numbers)

    def add(self, name: str, cells: Cells) -> None:
        """Set the field `name` to these `cells`, as text."""
        text = _arrow_text(cells) if isinstance(cells, pa.Array) else self._python_text(name, cells)
        text = pc.utf8_trim_whitespace(text)
        has_gaps = not np.asarray(pc.binary_length(text)).all()
        self.cells[name] = pc.if_else(pc.equal(text, ""), None, text) if has_gaps else text

    def get(self, name: str) -> pa.Array:
        """The cells of the field `name`, which are all null if the table lacks it."""
        return self.cells[name] if name in self.cells else pa.nulls(len(self), pa.string())

    def sliced(self, places: slice) -> "Rows":
        """A copy with only the rows in these `places`, and no faults."""
        cells = {name: column[places] for name, column in self.cells.items()}
        return replace(self, numbers=self.numbers[places], cells=cells, faults=[])

    def flag(self, mask: pa.Array, reason: str, fix: str, values: pa.Array | None = None) -> None:
        """Record a fault, with its `reason` and `fix`, in each row that `mask` marks. `values` are shown in it."""
        for place in pc.indices_nonzero(mask).to_pylist():
            value = values[place].as_py() if values else ""
            self.faults.append(Fault(self.numbers[place], reason, fix, value))

    def place(self, number: int) -> str:
        """Where the record of this `number` is in its file."""
        place = self.file.place(self.unit, number)
        return f"sheet {self.sheet}, {place}" if self.sheet else place

    def report(self) -> None:
        """Say which column was taken for what."""
        taken = [f"{name} from {column.name!r}" for name, column in self.columns.items()]
        _log.info("%s: %s", self.file.name, "; ".join(taken))

    def refuse_faults(self, up_to: float = np.inf) -> None:
        """Raise an error for the first fault, if its record's number is no more than `up_to`."""
        first = min(self.faults, key=lambda fault: fault.number, default=None)
        if first and first.number <= up_to:
            shown = f" ({first.value[:60]!r})" if first.value else ""
            raise InputError(f"{self.file}, {self.place(first.number)}: {first.reason}{shown}. {first.fix}.")

    def _python_text(self, name: str, cells: Sequence[Any]) -> pa.Array:
        try:
            return pa.array(cells, pa.string())
        except (pa.ArrowException, UnicodeEncodeError):
            texts = [self._cell_text(name, cell, number) for cell, number in zip(cells, self.numbers, strict=True)]
            return pa.array(texts, pa.string())

    def _cell_text(self, name: str, cell: Any, number: int) -> str | None:
        if isinstance(cell, list | dict):
            self.faults.append(Fault(number, f"{name} holds a list or an object", "Give it one text or number"))
            return None
        text = as_text(cell)
        if text and not text.isascii() and text.encode(errors="replace").decode() != text:
            self.faults.append(Fault(number, f"{name} holds half a Unicode character", "Remove it"))
            return None
        return text


def python_values(cells: Cells) -> Sequence[Any]:
    """Some `cells` as Python's values."""
    return cells.to_pylist() if isinstance(cells, pa.Array) else cells


def as_text(cell: Any) -> str | None:
    """The text of a single `cell`. A whole float loses its ".0", or gets an exponent where its last digits are lost."""
    if cell is None or cell != cell:  # NaN is how pandas writes a gap
        return None
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < _EXACT_DIGITS else f"{cell:.14E}"
    return str(cell)


def _arrow_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_duration(cells.type):
        nanoseconds = cells.cast(pa.duration("ns")).cast(pa.int64())
        cells = pc.divide(nanoseconds.cast(pa.float64(), safe=False), 1e9)
    if pa.types.is_floating(cells.type):
        # Arrow gives an exponent even to ten digits, which would spoil an id.
        if pc.any(pc.greater_equal(pc.abs(cells), 1e9)).as_py():
            return pa.array(map(as_text, cells.to_pylist()), pa.string())
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        encoded = cells.dictionary_encode()  # times repeat, and spelling a number is slow
        return encoded.dictionary.cast(pa.string()).take(encoded.indices)
    return cells.cast(pa.string())
