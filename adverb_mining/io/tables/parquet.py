"""Parquet."""

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.rows import BATCH_ROWS, Rows
from adverb_mining.io.user_file import File


def read_parquet(file: File, columns: Columns) -> Iterator[Rows]:
    with file.open() as raw:
        try:
            parquet = pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
            names = parquet.schema_arrow.names
            keys = {name: names[place] for name, place in columns.find(names, file).items()}
            class_names = _class_names(parquet.schema_arrow)
            number = 0
            for batch in parquet.iter_batches(BATCH_ROWS, columns=list({*keys.values()}), use_threads=False):
                arrays = {name: batch[key] for name, key in keys.items()}
                numbers = np.arange(batch.num_rows) + number + 1
                number += batch.num_rows
                if columns.listed in arrays and hasattr(lists := arrays[columns.listed], "flatten"):
                    lists = _never_empty(lists)
                    parents = pc.list_parent_indices(lists)
                    arrays = {name: array.take(parents) for name, array in arrays.items()}
                    arrays[columns.listed], numbers = lists.flatten(), numbers[parents.to_numpy()]
                rows = Rows(file, "row", numbers)
                for name, array in arrays.items():
                    labels = class_names.get(keys[name])
                    rows.add(name, _named(array, labels) if labels else _text(array))
                yield rows
        except pa.ArrowNotImplementedError as error:
            raise InputError(f"{file}: a column is not text or numbers ({error}). Flatten it.") from None
        except (pa.ArrowException, OSError) as error:
            reason = " ".join(str(error).split())
            raise InputError(f"{file}: not readable as Parquet ({reason}). Copy or write it again.") from None


def _class_names(schema: pa.Schema) -> dict[str, list[str] | None]:
    """Hugging Face stores a class label as a number, and its names in the metadata."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    return {column: feature.get("names") for column, feature in features.items() if isinstance(feature, dict)}


def _never_empty(lists: pa.Array) -> pa.Array:
    """A row with no entries gets one empty cell, so that it is counted."""
    lists = lists.cast(pa.list_(pa.string()))
    return pc.if_else(pc.greater(pc.list_value_length(lists).fill_null(0), 0), lists, pa.scalar([None], lists.type))


def _named(codes: pa.Array, labels: list[str]) -> pa.Array:
    """Hugging Face writes -1 for a row with no label."""
    return pa.array(labels).take(pc.if_else(pc.less(codes, 0), None, codes))


def _text(array: pa.Array) -> pa.Array:
    if pa.types.is_duration(array.type):
        array = pc.divide(array.cast(pa.duration("ns")).cast(pa.int64()).cast(pa.float64(), safe=False), 1e9)
    return array.cast(pa.string())
