"""Turn records whose cells hold lists into a row for each entry."""

import ast
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.rows import Cells, Fault, Rows
from adverb_mining.io.tables.scanning import may_hold

SPAN = "span"
"""The field whose `[start, end]` is one value, and not a list of two."""
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"[\s,]*(?:([\[(])|([\])])|({_QUOTED})|([-+\d][\d.:eE+-]*)|(None|null|nan))")
_RECORDS = re.compile(r"""\[\s*\{\s*["']""")
_DEEPEST_LIST = 8


def fill(rows: Rows, cells: Mapping[str, Cells], wanted: Columns) -> Rows:
    """Give `rows` these `cells`, and a row for each entry of the lists that `wanted` allows."""
    if wanted.listed and _has_only_lists_of_text(cells, wanted.listed):
        return _spread_by_arrow(rows, cells, wanted.listed)
    if wanted.listed:
        cells = _spread(rows, cells)
    for name, column in cells.items():
        if wanted.all_scores and name not in wanted.usual_names and _is_numeric(column):
            rows.cells[name] = column
            continue
        if isinstance(column, pa.Array) and pa.types.is_nested(column.type):
            column = column.to_pylist()
        if name == SPAN and not isinstance(column, pa.Array):
            column = [str(cell) if isinstance(cell, list) else cell for cell in column]
        rows.add(name, column)
    return rows


def has_entries(name: str, cell: Any) -> bool:
    """Whether a `cell` of the field `name` is a list with an entry for each row."""
    if not isinstance(cell, list):
        return False
    return name != SPAN or not cell or isinstance(cell[0], list)


def _has_only_lists_of_text(cells: Mapping[str, Cells], listed: str) -> bool:
    """Whether only the field `listed` holds lists, which are Arrow's, and each of those has some text."""
    lists = cells.get(listed)
    if not isinstance(lists, pa.ListArray) or not pa.types.is_string(lists.type.value_type) or lists.null_count:
        return False
    others = [column for name, column in cells.items() if name != listed]
    return bool(np.asarray(lists.value_lengths()).all()) and not any(map(_with_lists, others))


def _spread_by_arrow(rows: Rows, cells: Mapping[str, pa.Array], listed: str) -> Rows:
    records = cells[listed].value_parent_indices()
    for name, column in cells.items():
        if name == listed:
            rows.add(name, column.flatten())
        else:
            rows.add(name, column)
            rows.cells[name] = rows.cells[name].take(records)
    rows.numbers = rows.numbers[np.asarray(records)]
    return rows


def _spread(rows: Rows, cells: Mapping[str, Cells]) -> dict[str, Cells]:
    """Lists of one record run in parallel. Its other cells are repeated."""
    lists = {}
    for name, column in cells.items():
        values = _with_lists(column)
        if values is not None:
            lists[name] = values
    if not lists:
        return dict(cells)
    counts = _entry_counts(rows, lists)
    records = np.repeat(np.arange(len(rows)), counts)
    rows.numbers = rows.numbers[records]
    spread: dict[str, Cells] = {}
    for name, column in cells.items():
        if name in lists:
            spread[name] = _entries(name, lists[name], counts)
        elif isinstance(column, pa.Array):
            spread[name] = column.take(records)
        else:
            spread[name] = [column[record] for record in records.tolist()]
    return spread


def _entry_counts(rows: Rows, lists: Mapping[str, list[Any]]) -> list[int]:
    """The rows of each record. One with empty lists still gets a row, so that it is counted."""
    counts = np.full(len(rows), -1)
    for name, column in lists.items():
        lengths = np.array([len(cell) if has_entries(name, cell) else -1 for cell in column])
        if (lengths >= 0).any():
            rows.parallel.add(name)
        for number in rows.numbers[(counts >= 0) & (lengths >= 0) & (lengths != counts)]:
            rows.faults.append(Fault(number, "its lists differ in length", "Give each caption its own times"))
        counts = np.maximum(counts, lengths)
    return np.maximum(counts, 1).tolist()


def _entries(name: str, column: list[Any], counts: list[int]) -> list[Any]:
    entries = []
    for cell, count in zip(column, counts, strict=True):
        if not has_entries(name, cell):
            entries += [cell] * count
        elif len(cell) == count:
            entries += cell
        else:
            entries += [None] * count
    return entries


def _with_lists(column: Cells) -> list[Any] | None:
    """A column as Python's values if any cell is a list, or is text that spells one. Otherwise None."""
    if isinstance(column, pa.Array):
        if pa.types.is_nested(column.type):
            return column.to_pylist()
        is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        if not is_text or not may_hold(column, b"["):
            return None
        if not pc.any(pc.match_substring_regex(column, r"^\s*\[")).as_py():
            return None
        column = column.to_pylist()
    values = [parse_list(cell) if isinstance(cell, str) and "[" in cell else cell for cell in column]
    return values if list in set(map(type, values)) else None


def parse_list(text: str) -> Any:
    """The list that `text` spells, as Python, JSON or numpy print one. Any other text, such as "[Music]", stays.

    Python's own parser would join numpy's `['a' 'b']` into one text.
    """
    spelled = text.strip()
    if _RECORDS.match(spelled):
        return [{}]  # which is reported as a fault
    open_lists: list[list[Any]] = [[]]
    position = 0
    while position < len(spelled):
        token = _TOKEN.match(spelled, position)
        if not token or len(open_lists) > _DEEPEST_LIST or (len(open_lists) == 1 and (position or not token[1])):
            return text
        opening, closing, quoted, number, _ = token.groups()
        if opening:
            open_lists.append([])
        elif closing:
            closed = open_lists.pop()
            open_lists[-1].append(closed)
        else:
            open_lists[-1].append(_unquoted(quoted) if quoted else number)
        position = token.end()
    return open_lists[0][0] if len(open_lists) == 1 and open_lists[0] else text


def _unquoted(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    try:
        text = ast.literal_eval(literal.replace("\\/", "/"))
    except (SyntaxError, ValueError):
        return literal[1:-1]
    # JSON spells a character beyond 16 bits as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_numeric(column: Cells) -> bool:
    return isinstance(column, pa.Array) and (pa.types.is_floating(column.type) or pa.types.is_integer(column.type))
