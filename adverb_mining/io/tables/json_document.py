"""A whole JSON document: a list of records, pandas' columns, a map from ids, or one record that holds the others."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from adverb_mining.io.tables.columns import KEY, Columns
from adverb_mining.io.tables.json_lines import rows_of_values
from adverb_mining.io.tables.nested import RecordReader
from adverb_mining.io.tables.rows import BATCH_ROWS, Rows
from adverb_mining.io.user_file import File
from adverb_mining.schema import DIVISIONS

_WRAPPERS = {
    *("annotations", "clips", "conversations", "data", "database", "dataset", "entries", "events", "examples"),
    *("images", "info", "items", "messages", "meta", "metadata", "records", "results", "rows", "segments", "videos"),
}
"""Keys that name a part of a document, and so are no id."""
_PARTS = "*"
"""The key of an id's list of records, or of numbered parts such as Ego4D's narration_pass_1 and _2."""


def read_json(file: File, wanted: Columns) -> Iterator[Rows]:
    """Yield the `wanted` fields of a JSON `file`, in batches."""
    records = _records(file.json, wanted)
    file.forget()
    return _batches(records, file, wanted)


def read_document(document: dict[str, Any], file: File, wanted: Columns) -> Iterator[Rows]:
    """As `read_json`, for the `wanted` fields of a `document` in memory, which `file` stands for."""
    return _batches(_records(document, wanted), file, wanted)


def _batches(records: list[Any], file: File, wanted: Columns) -> Iterator[Rows]:
    reader = RecordReader(file, wanted)
    reader.look_at([record for record in records if isinstance(record, dict)])
    for start in range(0, len(records), BATCH_ROWS):
        values = list(enumerate(records[start : start + BATCH_ROWS], start + 1))
        yield rows_of_values(reader, file, "record", values)


def _records(document: Any, wanted: Columns) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    if _holds_columns(document, wanted):
        return _transposed(document)
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):  # pandas' "split"
        names = list(map(str, document["columns"]))
        return [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in document["data"]]
    divisions = {key: part for key, part in document.items() if key.lower() in DIVISIONS and _is_container(part)}
    if divisions:
        return _of_divisions(divisions, wanted)
    if _is_map(document, wanted):
        return _of_map(document, wanted)
    record = {key: _part(key, part, wanted) for key, part in document.items()}
    _join_references(record)
    return [record]


def _part(key: str, part: Any, wanted: Columns) -> Any:
    """One value of a document that is a record. If it holds records by their ids, it becomes a list of them."""
    if not isinstance(part, dict):
        return part
    if _is_map(part, wanted) and any(map(_is_container, part.values())):
        return _of_map(part, wanted)
    if key.lower() in _WRAPPERS and all(map(_is_container, part.values())):
        return _records(part, wanted)
    return part


def _is_container(value: Any) -> bool:
    return isinstance(value, list | dict)


def _holds_columns(document: dict[str, Any], wanted: Columns) -> bool:
    """Whether each key is a column's name, with a cell for each row under it."""
    if not all(map(_is_container, document.values())) or wanted.count_known(list(document)) < 2:
        return False
    for column in document.values():
        cells = column.values() if isinstance(column, dict) else column
        if any(isinstance(cell, dict) for cell in cells):
            return False
    return len(set(map(len, document.values()))) == 1 or all(isinstance(cells, dict) for cells in document.values())


def _transposed(document: dict[str, Any]) -> list[dict[str, Any]]:
    records: dict[Any, dict[str, Any]] = {}
    for name, column in document.items():
        for row, cell in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(row, {})[name] = cell
    return list(records.values())


def _of_divisions(divisions: dict[str, Any], wanted: Columns) -> list[Any]:
    records = []
    for division, part in divisions.items():
        for record in _records(part, wanted):
            records.append({"split": division} | record if isinstance(record, dict) else record)
    return records


def _is_map(node: dict[str, Any], wanted: Columns) -> bool:
    """Whether the keys are ids. Settings and manifests are objects too, so the values must all be of one kind."""
    names = sum(key.lower() in _WRAPPERS or wanted.is_known(key) for key in node)
    if 10 * names >= len(node):  # among many ids, one may happen to be a word such as "video"
        return False
    kinds = set(map(type, node.values())) - {type(None)}
    return kinds == {dict} or kinds <= {list, str}


def _of_map(node: dict[str, Any], wanted: Columns) -> list[dict[str, Any]]:
    """The records of a map, each with its key."""
    records = []
    for key, value in node.items():
        if isinstance(value, dict):
            records.append(_with_numbered_parts(value, wanted) | {KEY: key})
        elif isinstance(value, list) and value and all(isinstance(entry, dict) for entry in value):
            records.append({_PARTS: value, KEY: key})
        elif wanted.listed:
            records.append({wanted.listed: value, KEY: key})
    return records


def _with_numbered_parts(record: dict[str, Any], wanted: Columns) -> dict[str, Any]:
    """A record whose numbered parts are one list, unless the user has chosen one of them."""
    numbered = [key for key, part in record.items() if isinstance(part, dict) and key[-1:].isdigit()]
    if not numbered or any(map(wanted.is_known, numbered)):
        return record
    others = {key: part for key, part in record.items() if key not in numbered}
    return others | {_PARTS: [record[key] for key in numbered]}


def _join_references(document: dict[str, Any]) -> None:
    """Where a record's `image_id` refers to one of `images`, as in COCO, give it that record as `image`."""
    lists = {}
    holders = defaultdict(list)
    for key, part in document.items():
        if isinstance(part, list):
            lists[key] = [record for record in part if isinstance(record, dict)]
            for reference in set().union(*lists[key]):
                holders[reference].append(key)
    for plural, targets in lists.items():
        name = plural.removesuffix("s")
        for key in holders[f"{name}_id"]:
            if key != plural:
                _join(lists[key], name, targets)


def _join(records: list[dict[str, Any]], name: str, targets: list[dict[str, Any]]) -> None:
    reference = f"{name}_id"
    by_id: dict[str, Any] = {}
    for target in targets:
        cells = {key: value for key, value in target.items() if key not in ("id", reference)}
        by_id.setdefault(str(target.get("id")), cells)
        if reference in target:
            by_id[str(target[reference])] = cells
    for record in records:
        if reference in record and name not in record:
            record[name] = by_id.get(str(record[reference]), {})
