"""Find the header of a grid of cells, such as a CSV file or a workbook's sheet, and the columns under it."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from adverb_mining.io.tables.columns import Column, Columns, MissingColumns
from adverb_mining.io.user_file import File

LINES_TO_FIND_HEADER = 20
_DATA = re.compile(r"[\d.:,]+|https?://.*|(\S+ ){3,}.*|.* .*\.")
"""What no header holds: a number, a time, an address or a sentence."""
_SHOWN_CELLS = 8

Grid = Sequence[Sequence[str]]


class Header(NamedTuple):
    """The names of a table's columns, and where its rows begin."""

    names: list[str]
    lines: int
    """How many lines stand above the first row. With no header, there are none."""
    known: int = 0
    """How many of the wanted fields it names."""


def best_header(grid: Grid, wanted: Columns) -> Header | None:
    """The first line of the `grid` that names the most of the `wanted` fields, if any names those required."""
    best = None
    for number, names in enumerate(grid[:LINES_TO_FIND_HEADER], 1):
        if not _by_number(wanted) and not any(map(wanted.is_known, names)):
            continue
        known = wanted.count_known(names)
        if known > (best.known if best else 0) and _holds_names(names, wanted):
            best = Header(list(names), number, known)
    return best


def unnamed_header(grid: Grid, wanted: Columns, file: File) -> Header:
    """The header of a `file` in whose `grid` no line names the `wanted` fields.

    It is the widest of the first lines, which may still serve by what its columns hold. If that is a row of data, the
    columns go by their numbers.
    """
    lines = [(number, cells) for number, cells in enumerate(grid[:LINES_TO_FIND_HEADER], 1) if any(cells)]
    number, cells = max(lines[:2], key=lambda line: sum(map(bool, line[1])), default=(0, []))
    if _by_number(wanted):
        return Header([str(position) for position in range(1, len(cells) + 1)], 0)
    if not any(_DATA.fullmatch(cell.strip()[:200]) for cell in cells) or any(map(wanted.is_known, cells)):
        return Header(list(cells), number)
    shown = ", ".join(f"{position} is {cell[:40]!r}" for position, cell in enumerate(cells[:_SHOWN_CELLS], 1))
    fix = "Add a line that names the columns"
    if wanted.choosable:
        options = " and ".join(f'`columns["{name}"]`' for name in list(wanted.choosable)[:2])
        fix += f", or give their numbers with options such as {options}"
    raise MissingColumns(f"{file}: has no header. In its first row, column {shown}. {fix}.")


def columns_under(header: Header, grid: Grid) -> list[Column]:
    """The columns of a `header`, each with a sample of the `grid` below it."""
    columns = [Column((name,), position) for position, name in enumerate(header.names)]
    lines = [cells for cells in grid[header.lines :] if cells != header.names]
    for column, cells in zip(columns, zip_longest(*lines, fillvalue=""), strict=False):
        column.sample = list(filter(None, map(str.strip, cells)))
    return columns


def _by_number(wanted: Columns) -> bool:
    return any(choice.isdecimal() for choice in wanted.chosen.values())


def _holds_names(cells: Sequence[str], wanted: Columns) -> bool:
    """Columns that are given by number fit any line, so a header must then show itself by a usual name."""
    if not _by_number(wanted):
        return True
    is_pandas_header = list(cells) == [str(position) for position in range(len(cells))]
    has_usual_name = any(wanted.is_known(cell) and not cell.strip().isdecimal() for cell in cells)
    return is_pandas_header or has_usual_name
