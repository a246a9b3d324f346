"""Excel workbooks. Every visible sheet that has the wanted columns is read."""

import datetime
import io
import logging
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from adverb_mining.errors import InputError
from adverb_mining.io import user_file
from adverb_mining.io.tables.columns import Columns, MissingColumns, sampled_places
from adverb_mining.io.tables.grid import cells_of_lines
from adverb_mining.io.tables.header import best_header, columns_under, unnamed_header
from adverb_mining.io.tables.lists import fill
from adverb_mining.io.tables.rows import BATCH_ROWS, Rows, as_text
from adverb_mining.io.user_file import File

MAX_CELLS = 50_000_000
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_log = logging.getLogger(__name__)


def read_workbook(file: File, wanted: Columns) -> Iterator[Rows]:
    """Yield the `wanted` fields of a workbook `file`, in batches."""
    try:
        tables = _tables(file, wanted)
        for name, batches in tables.items():
            for rows in batches:
                rows.sheet = name if len(tables) > 1 else ""
                yield rows
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{file}: not readable as a workbook ({error}). Save it again, with no password.") from None


def _tables(file: File, wanted: Columns) -> dict[str, Iterator[Rows]]:
    """The batches of each sheet that is such a table. The others are named."""
    content = io.BytesIO(file.read())
    _refuse_oversized(content, file)
    content.seek(0)
    workbook = CalamineWorkbook.from_filelike(content)
    tables: dict[str, Iterator[Rows]] = {}
    refusals = []
    for sheet in workbook.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            batches = _batches(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False), wanted, file)
            try:
                tables[sheet.name] = chain([next(batches)], batches)
            except MissingColumns as refusal:
                refusals.append(refusal)
    if not tables:
        raise refusals[0] if refusals else MissingColumns(f"{file}: has no visible sheet. Unhide one.")
    others = [name for name in workbook.sheet_names if name not in tables]
    if others:
        _log.info("%s: sheets not read, as hidden or of another kind: %s", file.name, ", ".join(others))
    return tables


def _refuse_oversized(content: io.BytesIO, file: File) -> None:
    """The library holds every cell up to a sheet's last, so one stray cell far away could fill the memory."""
    with zipfile.ZipFile(content) as archive:
        if sum(member.file_size for member in archive.infolist()) > user_file.MAX_WHOLE_BYTES:
            raise InputError(f"{file}: over {user_file.MAX_WHOLE_BYTES:,} bytes when unpacked. Save it as CSV.")
        for name in archive.namelist():
            with archive.open(name) as member:
                last = _LAST_CELL.search(member.read(4096))
            if last and _column_number(last[1]) * int(last[2]) > MAX_CELLS:
                cell = (last[1] + last[2]).decode()
                raise InputError(f"{file}: a sheet reaches {cell}, over {MAX_CELLS:,} cells. Save its table as CSV.")


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _batches(sheet: Any, wanted: Columns, file: File) -> Iterator[Rows]:
    places = set(sampled_places(sheet.height))
    sample = [_texts(cells) for place, cells in enumerate(_lines(sheet)) if place in places]
    header = best_header(sample, wanted) or unnamed_header(sample, wanted, file)
    columns = wanted.find(columns_under(header, sample), file)
    number = header.lines + 1
    lines = map(_texts, islice(_lines(sheet), header.lines, None))
    batch = list(islice(lines, BATCH_ROWS))
    while True:
        rows = Rows(file, "row", np.arange(number, number + len(batch)), columns=columns, has_header=header.lines > 0)
        yield fill(rows, cells_of_lines(rows, batch, header), wanted)
        number += len(batch)
        batch = list(islice(lines, BATCH_ROWS))
        if not batch:
            return


def _lines(sheet: Any) -> Iterable[list[Any]]:
    return sheet.iter_rows(preserve_errors=True) if sheet.height else ()


def _texts(cells: list[Any]) -> list[str]:
    return [cell if isinstance(cell, str) else _text(cell) for cell in cells]


def _text(cell: Any) -> str:
    """A cell that is not text, as a CSV would hold it."""
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return as_text(cell) or ""
