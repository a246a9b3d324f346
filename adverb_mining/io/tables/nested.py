"""Records that hold other records: the columns that they have, and the rows that they give."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from adverb_mining.io.tables.columns import SAMPLE_ROWS, Column, Columns, sampled_places
from adverb_mining.io.tables.lists import fill, has_entries
from adverb_mining.io.tables.rows import Cells, Rows, as_text, python_values
from adverb_mining.io.user_file import File

MAX_DEPTH = 12
"""Keys that lie deeper are not columns."""
_MOST_COLUMNS = 20_000
_SPEAKER_KEYS = ("from", "role")
_PROMPTERS = ("human", "user", "system", "instruction", "prompter", "developer")

Path = tuple[str, ...]


class RecordReader:
    """Reads a file's records, a batch at a time. A key that only later records have is a column from then on."""

    def __init__(self, file: File, wanted: Columns) -> None:
        self._file = file
        self._wanted = wanted
        self._columns: dict[Path, Column] = {}
        self._keys: set[str] = set()
        self.picked: dict[str, Column] = {}
        """The column of each field."""

    @property
    def keys(self) -> list[str]:
        """The outermost keys of the picked columns, which are all that has to be read."""
        return list(dict.fromkeys(column.path[0] for column in self.picked.values()))

    def look_at(self, records: Sequence[dict[str, Any]]) -> None:
        """Learn the columns of these `records`, and pick the wanted ones again if any key is new."""
        new_keys = set().union(*records) - self._keys
        if self.picked and not new_keys:
            return
        self._keys |= new_keys
        sampled = set(sampled_places(len(records)))
        for place, record in enumerate(records):
            if place in sampled or not new_keys.isdisjoint(record):
                self._outline(record, (), ())
                new_keys.difference_update(record)
        # A key that is empty in one record and holds an object in another is no column itself.
        parents = {path[0] for path in self._columns if len(path) > 1}
        columns = [column for column in self._columns.values() if column.sample or column.name not in parents]
        self.picked = self._wanted.find(columns, self._file)

    def from_records(self, rows: Rows, records: Sequence[dict[str, Any]]) -> Rows:
        """Fill `rows`, which has a number for each of the `records`."""
        rows.columns = self.picked
        spine = max((column.level for column in self.picked.values()), key=len)
        cells: dict[str, Cells] = {}
        if spine:
            cells |= _Descent(self.picked, spine).cells(rows, records)
        else:
            for name, column in self.picked.items():
                cells[name] = _values_at(records, column.path)
        return fill(rows, cells, self._wanted)

    def from_arrow(self, rows: Rows, batch: pa.RecordBatch) -> Rows:
        """Fill `rows`, which has a number for each row of the `batch`."""
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        gaps = pa.nulls(len(batch))
        return self.from_columns(rows, {key: columns.get(key, gaps) for key in self.keys})

    def from_columns(self, rows: Rows, columns: Mapping[str, Cells]) -> Rows:
        """Fill `rows`, which has a number for each cell of the `columns` of our keys."""
        if any(len(column.path) > 1 for column in self.picked.values()):
            return self.from_records(rows, as_records(columns))
        rows.columns = self.picked
        return fill(rows, {name: columns[column.path[0]] for name, column in self.picked.items()}, self._wanted)

    def _outline(self, node: Any, path: Path, level: Path) -> None:
        """Add the values at and under a path to their columns' samples."""
        if isinstance(node, dict):
            if len(path) < MAX_DEPTH and not (path and is_prompt(node)):
                for key, child in node.items():
                    self._outline(child, (*path, key), level)
        elif isinstance(node, list) and any(isinstance(entry, dict) for entry in node[:SAMPLE_ROWS]):
            for entry in _spaced_sample(node):
                self._outline(entry, path, path)
        else:
            self._add_value(node, path, level)

    def _add_value(self, value: Any, path: Path, level: Path) -> None:
        text = None if value in ("", []) else as_text(value)
        if path not in self._columns:
            # A key that is always empty within a record says nothing of what it would hold.
            if (text is None and len(path) > 1) or len(self._columns) >= _MOST_COLUMNS:
                return
            self._columns[path] = Column(path, len(self._columns), level)
        sample = self._columns[path].sample
        if text is not None and len(sample) < SAMPLE_ROWS:
            sample.append(text)


def as_records(columns: Mapping[str, Cells]) -> list[dict[str, Any]]:
    """The rows of some `columns`, each as a dict."""
    rows = zip(*map(python_values, columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _spaced_sample(entries: list[Any]) -> list[Any]:
    """The first entries of a list, and each later record that is the first to have some key."""
    sample = entries[:SAMPLE_ROWS]
    keys: set[str] = set()
    for place, entry in enumerate(entries):
        if isinstance(entry, dict) and not keys.issuperset(entry):
            keys.update(entry)
            if place >= SAMPLE_ROWS:
                sample.append(entry)
    return sample


def is_prompt(record: Mapping[str, Any]) -> bool:
    """Whether a `record` is the turn of a chat that asks, which says nothing of the video."""
    for key in _SPEAKER_KEYS:
        speaker = record.get(key)
        if isinstance(speaker, str) and speaker.lower() in _PROMPTERS:
            return True
    return False


def _values_at(records: Iterable[Any], path: Path) -> list[Any]:
    values = list(records)
    for key in path:
        values = [value.get(key) if isinstance(value, dict) else None for value in values]
    return values


class _Descent:
    """Goes down the spine, which is the path to the innermost records. Each keeps the cells of those around it."""

    def __init__(self, columns: Mapping[str, Column], spine: Path) -> None:
        self._columns = columns
        self._spine = spine

    def cells(self, rows: Rows, records: Sequence[Any]) -> dict[str, list[Any]]:
        """The cells of each field, for each innermost record of `records`. `rows` gets their numbers."""
        nodes = list(records)
        cells: dict[str, list[Any]] = {}
        for depth in range(len(self._spine) + 1):
            for name, column in self._columns.items():
                if len(column.level) == depth:
                    cells[name] = _values_at(nodes, column.path[depth:])
            if depth < len(self._spine):
                nodes = self._step_down(rows, _values_at(nodes, (self._spine[depth],)), cells)
        if len(records) == 1 and rows.unit == "record":  # one record around all is no help in finding a fault
            rows.numbers = np.arange(1, len(nodes) + 1)
        return cells

    def _step_down(self, rows: Rows, children: list[Any], cells: dict[str, list[Any]]) -> list[Any]:
        """Return the records in each of the children, and repeat the outer cells for them."""
        nodes = []
        origins = []
        for parent, child in enumerate(children):
            entries = child if isinstance(child, list) and child else [child]
            for position, entry in enumerate(entries):
                if not (isinstance(entry, dict) and is_prompt(entry)):
                    nodes.append(entry)
                    origins.append((parent, position))
        parents = [parent for parent, _ in origins]
        rows.numbers = rows.numbers[parents]
        for name, column in cells.items():
            if any(has_entries(name, cell) for cell in column):
                rows.parallel.add(name)
                cells[name] = [_entry(name, column[parent], children[parent], place) for parent, place in origins]
            else:
                cells[name] = [column[parent] for parent in parents]
        return nodes


def _entry(name: str, cell: Any, inner_records: Any, position: int) -> Any:
    """An outer cell as one inner record sees it. A list beside the records has an entry for each."""
    if not has_entries(name, cell) or not isinstance(inner_records, list):
        return cell
    if not cell:
        return None
    if len(cell) == 1 and isinstance(cell[0], str):  # as in "videos": ["a.mp4"]
        return cell[0]
    return cell[position] if len(cell) == len(inner_records) else {}  # an object is reported as a fault
