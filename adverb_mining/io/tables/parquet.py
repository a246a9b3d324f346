"""Parquet."""

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import SAMPLE_ROWS, Columns
from adverb_mining.io.tables.nested import RecordReader
from adverb_mining.io.tables.rows import BATCH_ROWS, Rows
from adverb_mining.io.user_file import File

_BATCH_CELLS = 1 << 25
_BUFFER_BYTES = 1 << 16

ClassNames = dict[str, list[str]]


def read_parquet(file: File, wanted: Columns) -> Iterator[Rows]:
    """Yield the `wanted` fields of a Parquet `file`, in batches."""
    with file.open() as raw:
        try:
            yield from _batches(pq.ParquetFile(raw, buffer_size=_BUFFER_BYTES, pre_buffer=False), file, wanted)
        except (pa.ArrowException, OSError) as error:
            reason = " ".join(str(error).split())
            raise InputError(f"{file}: not readable as Parquet ({reason}). Copy or write it again.") from None


def _batches(parquet: pq.ParquetFile, file: File, wanted: Columns) -> Iterator[Rows]:
    class_names = class_names_in(parquet.schema_arrow)
    reader = RecordReader(file, wanted)
    records = [] if wanted.all_scores else _first_records(parquet, class_names)
    reader.look_at([dict.fromkeys(parquet.schema_arrow.names), *records])
    number = 1
    for batch in parquet.iter_batches(batch_rows(len(reader.keys)), columns=reader.keys, use_threads=wanted.all_scores):
        rows = Rows(file, "row", np.arange(number, number + len(batch)))
        yield reader.from_arrow(rows, with_class_names(batch, class_names))
        number += len(batch)


def batch_rows(width: int) -> int:
    """How many rows a batch has, of a table of this `width`."""
    return min(BATCH_ROWS, max(_BATCH_CELLS // width, 1))


def _first_records(parquet: pq.ParquetFile, class_names: ClassNames) -> list[dict]:
    """The first rows, without columns of raw bytes, which may hold whole videos."""
    paths = []
    for column in parquet.schema:
        is_raw = column.physical_type == "BYTE_ARRAY" and column.logical_type.type == "NONE"
        if not is_raw:
            paths.append(column.path)
    for batch in parquet.iter_batches(SAMPLE_ROWS, columns=paths, use_threads=False):
        return with_class_names(batch, class_names).to_pylist()
    return []


def class_names_in(schema: pa.Schema) -> ClassNames:
    """Hugging Face stores a class label as a number, and its names in the metadata of the `schema`."""
    metadata = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    names = {}
    for column, feature in metadata.get("info", {}).get("features", {}).items():
        if isinstance(feature, dict) and feature.get("names"):
            names[column] = feature["names"]
    return names


def with_class_names(batch: pa.RecordBatch | pa.Table, class_names: ClassNames) -> pa.RecordBatch | pa.Table:
    """A `batch` with the `class_names` in place of their numbers."""
    for column, names in class_names.items():
        if column in batch.schema.names and pa.types.is_integer(batch[column].type):
            codes = pc.if_else(pc.less(batch[column], 0), None, batch[column])  # -1 is a row with no label
            batch = batch.set_column(batch.schema.get_field_index(column), column, pa.array(names).take(codes))
    return batch
