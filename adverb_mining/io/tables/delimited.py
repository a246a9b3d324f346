"""CSV and TSV as spreadsheets and people save them."""

import csv
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

import numpy as np

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.rows import LONG_LINE, MAX_LINE, Fault, Lines, Rows, long_line_fault
from adverb_mining.io.user_file import File

_LINES_TO_FIND_HEADER = 20
_DELIMITERS = ",;\t|"


def read_delimited(file: File, columns: Columns) -> Iterator[Rows]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    source = Lines(file)
    lines = iter(source)
    number, delimiter, names = _find_header(file, lines, columns)
    places = columns.find(names, file)
    strict = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    reader = _tab_rows(lines, len(names)) if delimiter == "\t" else strict
    while True:
        records: list[list[str]] = []
        try:
            if not source.fill(records, reader):
                return
        except csv.Error as error:
            place = f"{file}, row {number + len(records) + 1}"
            raise InputError(f"{place}: {error}. Close its double quotes, and double those inside a cell.") from None
        rows = Rows(file, "row", np.arange(len(records)) + number + 1, decimal_comma=delimiter != ",")
        number += len(records)
        if set(map(len, records)) != {len(names)} or not all(map(any, records)) or names in records:
            records = _regular(records, rows, names, delimiter)
        for name, place_in_row in places.items():
            rows.add(name, list(map(itemgetter(place_in_row), records)))
        yield rows


def _find_header(file: File, lines: Iterator[str], columns: Columns) -> tuple[int, str, list[str]]:
    """Consume the lines up to the header, or return the likeliest line for the error to show."""
    tried = []
    for number, line in enumerate(islice(lines, _LINES_TO_FIND_HEADER), 1):
        if "\0" in line and line != LONG_LINE:
            raise InputError(f"{file}, line {number}: not UTF-8 text. Save the file as CSV UTF-8.")
        for delimiter in _DELIMITERS:
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if columns.fit(names):
                return number, delimiter, names
            tried.append((number, delimiter, names))
    return max(tried[: 2 * len(_DELIMITERS)], key=lambda header: len(header[2]), default=(0, ",", []))


def _tab_rows(lines: Iterator[str], width: int) -> Iterator[list[str]]:
    """With tabs, many programs write a caption's own quotes bare. So quotes count only where they are well formed."""
    ahead: list[str] = []
    while line := ahead.pop() if ahead else next(lines, ""):
        cells = line.rstrip("\r\n").split("\t")
        if line.startswith('"') or '\t"' in line:
            used = [line]
            while "".join(used).count('"') % 2 and len(used) < _LINES_TO_FIND_HEADER:
                used.append(ahead.pop() if ahead else next(lines, ""))
            try:
                if len(used) > 1 and all(one.count("\t") + 1 >= width for one in used):
                    raise csv.Error("these are whole rows, not one cell")
                cells = next(csv.reader(used, delimiter="\t", strict=True))
            except csv.Error:
                ahead += filter(None, reversed(used[1:]))
        yield cells


def _regular(records: list[list[str]], rows: Rows, names: list[str], delimiter: str) -> list[list[str]]:
    """Drop empty rows and repeats of the header, pad short rows, and report those that are too long."""
    width, kept = len(names), []
    for place, record in enumerate(records):
        if record == [LONG_LINE.rstrip()]:
            rows.faults.append(long_line_fault(rows.numbers[place]))
        elif "".join(record[width:]).strip():
            fix = f"Put double quotes around a cell that holds {delimiter!r}"
            rows.faults.append(Fault(rows.numbers[place], "more cells than the header has", fix))
        elif "".join(record).strip() and record != names:
            record += [""] * (width - len(record))
            kept.append(place)
    rows.numbers = rows.numbers[kept]
    return [records[place] for place in kept]
