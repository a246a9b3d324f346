"""The Parquet files of a Hugging Face export, in which the two label columns are class labels."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.dataset.export.column_types import missing_value, type_names
from adverb_mining.schema import ANNOTATIONS, padded, with_columns

ClassNames = dict[str, list[str]]
"""For each label column, the name of each class, in the order of the classes' numbers."""

_LABEL_COLUMNS = ("clustered_action", "clustered_adverb")
_HASH_LENGTH = 12


class ConfigPart(NamedTuple):
    """The rows of one part of one configuration, which is a split or a corpus's annotations."""

    config: str
    name: str
    rows: pa.Table
    metadata: dict[bytes, str]
    """What we need to read the file back and its rows do not say, such as the antonyms."""


class DataFile(NamedTuple):
    """The file that a part was written to. Its path is relative to the export's folder."""

    config: str
    part: str
    path: str
    sha256: str
    rows: int
    schema: pa.Schema


def class_names(parts: Iterable[ConfigPart]) -> ClassNames:
    """Return the classes of all the `parts` together, so that they are numbered alike throughout."""
    names: dict[str, set[str]] = {column: set() for column in _LABEL_COLUMNS}
    for part in parts:
        for column in _LABEL_COLUMNS:
            if column in part.rows.column_names:
                names[column].update(pc.unique(part.rows[column]).to_pylist())
    return {column: sorted(names[column]) for column in _LABEL_COLUMNS}


def write_part(part: ConfigPart, classes: ClassNames, stage: Callable[[str], Path]) -> DataFile:
    """Write a `part`, with its labels numbered as in `classes`, to the place that `stage` gives for its name."""
    # The parts of one configuration must have the same columns, so the action-only part gets empty ones.
    table = padded(part.rows, ANNOTATIONS)
    for column, names in classes.items():
        numbers = pc.index_in(table[column], pa.array(names, pa.string())).cast(pa.int64())
        table = with_columns(table, **{column: numbers})
    table = _without_nulls(table)
    info = {"info": {"features": _features(table.schema, classes)}}
    table = table.replace_schema_metadata(part.metadata | {b"huggingface": json.dumps(info)})

    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer)
    content = buffer.getvalue()
    digest = hashlib.sha256(content).hexdigest()
    # `load_dataset` caches by file name, and would return the old rows under an unchanged one.
    path = f"data/{part.config}/{part.name}-{digest[:_HASH_LENGTH]}.parquet"
    stage(path).write_bytes(content)
    return DataFile(part.config, part.name, path, digest, table.num_rows, table.schema)


def _without_nulls(table: pa.Table) -> pa.Table:
    """PyTorch's default DataLoader cannot put None in a batch."""
    filled = {}
    for name, cells in zip(table.column_names, table.columns, strict=True):
        if cells.null_count:
            filled[name] = cells.fill_null(missing_value(cells.type))
    return with_columns(table, **filled)


def _features(schema: pa.Schema, classes: ClassNames) -> dict[str, Any]:
    """The columns as `datasets` describes them."""
    features: dict[str, Any] = {}
    for column in schema:
        if column.name in classes:
            features[column.name] = {"names": classes[column.name], "_type": "ClassLabel"}
        else:
            features[column.name] = {"dtype": type_names(column.type).huggingface, "_type": "Value"}
    return features
