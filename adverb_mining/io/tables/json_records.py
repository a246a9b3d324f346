"""JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.rows import BATCH_ROWS, LONG_LINE, Fault, Lines, Rows, long_line_fault
from adverb_mining.io.user_file import File
from adverb_mining.schema import DIVISIONS

Numbered = tuple[int, Any]


def read_json(file: File, columns: Columns) -> Iterator[Rows]:
    records = enumerate(_records(file.json, columns), 1)
    return _batches(file, "record", lambda: list(islice(records, BATCH_ROWS)), columns)


def read_json_lines(file: File, columns: Columns) -> Iterator[Rows]:
    lines = Lines(file)
    records = decode_lines(lines)
    return _batches(file, "line", lambda: lines.fill([], records), columns)


def decode_lines(lines: Lines) -> Iterator[Numbered]:
    """Yield each line's number with its value, or with a Fault."""
    for number, line in enumerate(lines, 1):
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            if line == LONG_LINE:
                yield number, long_line_fault(number)
            elif line.strip():
                yield number, Fault(number, "not valid JSON", "Write one object on each line", line.strip())


def _records(document: Any, columns: Columns) -> list[Any]:
    """Return the records of a list, of lists under keys, of columns, or of a map from ids."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    records: list[Any] = []
    for key, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict) and columns.fit(list(value[0])):
            division = {"split": key} if key.lower() in DIVISIONS else {}
            records += (division | record if isinstance(record, dict) else record for record in value)
    if records:
        return records
    if not columns.fit(list(document)):
        return _by_id(document, columns)
    if not all(isinstance(column, list | dict) for column in document.values()):
        return [document]
    by_row = {name: dict(enumerate(cells)) if isinstance(cells, list) else cells for name, cells in document.items()}
    keys = dict.fromkeys(key for cells in by_row.values() for key in cells)
    return [{name: cells.get(key) for name, cells in by_row.items()} for key in keys]


def _by_id(document: dict[str, Any], columns: Columns) -> list[Any]:
    """Settings and manifests are maps too, so every value has to look like captions."""
    entries = [(key, one) for key, value in document.items() for one in (value if isinstance(value, list) else [value])]
    if not columns.listed or {type(entry) for _, entry in entries} - {type(None)} not in ({str}, {dict}):
        return []
    return [(entry if isinstance(entry, dict) else {columns.listed: entry}) | {"id": key} for key, entry in entries]


def _batches(file: File, unit: str, next_batch: Callable[[], list[Numbered]], columns: Columns) -> Iterator[Rows]:
    names: dict[str, None] = {}
    while (batch := next_batch()) or not names:
        faults = [
            record if isinstance(record, Fault) else Fault(number, "not an object", 'Write {"name": value, ...}')
            for number, record in batch
            if not isinstance(record, dict)
        ]
        objects = [(number, record) for number, record in batch if isinstance(record, dict)]
        if not objects and not names:
            Rows(file, unit, np.zeros(0, int), faults=faults).refuse_faults()
        names |= dict.fromkeys(name for _, record in objects for name in record)
        keys = {name: list(names)[place] for name, place in columns.find(list(names), file).items()}
        if listed := keys.get(columns.listed or ""):
            objects = [entry for number, record in objects for entry in _spread(number, record, listed)]
        rows = Rows(file, unit, np.array([number for number, _ in objects], int), faults=faults)
        for name, key in keys.items():
            values = [record.get(key) for _, record in objects]
            if set(map(type, values)) - {str, type(None)}:
                values = [_text(value, key, number, rows) for value, number in zip(values, rows.numbers, strict=True)]
            rows.add(name, values)
        yield rows


def _spread(number: int, record: dict[str, Any], key: str) -> list[tuple[int, dict[str, Any]]]:
    values = record.get(key)
    if isinstance(values, list):
        return [(number, record | {key: value}) for value in values or [None]]
    return [(number, record)]


def _text(value: Any, key: str, number: int, rows: Rows) -> str | None:
    if isinstance(value, list | dict):
        rows.faults.append(Fault(number, f"{key} holds a list or an object", "Give it one text or number"))
        return None
    return None if value is None or value != value else str(value)  # NaN is how pandas writes a gap
