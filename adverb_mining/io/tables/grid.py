"""Turn lines of cells, as people type them, into a batch of rows."""

from collections.abc import Sequence

import numpy as np

from adverb_mining.io.tables.blocks import LONG_LINE, long_line_fault
from adverb_mining.io.tables.header import Header
from adverb_mining.io.tables.rows import Cells, Fault, Rows


def cells_of_lines(rows: Rows, lines: Sequence[list[str]], header: Header) -> dict[str, Cells]:
    """Return the cells of each field, without empty lines and repeats of the header.

    Args:
        rows: The batch, with a number for each line. It keeps the numbers of the lines that count, and gets the faults.
        lines: The cells of each line. A short line is padded.
        header: The table's header.
    """
    width = len(header.names)
    kept = []
    numbers = []
    for number, cells in zip(rows.numbers.tolist(), lines, strict=True):
        if cells == [LONG_LINE.rstrip()]:
            rows.faults.append(long_line_fault(number))
        elif "".join(cells[width:]).strip():
            fix = "Put double quotes around a cell that holds the separator"
            rows.faults.append(Fault(number, "more cells than the header has", fix))
        elif "".join(cells).strip() and cells != header.names:
            kept.append(cells + [""] * (width - len(cells)))
            numbers.append(number)
    rows.numbers = np.array(numbers, np.int64)
    fields: dict[str, Cells] = {}
    for name, column in rows.columns.items():
        fields[name] = [cells[column.position] for cells in kept]
    return fields
