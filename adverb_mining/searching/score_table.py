"""Read a table of classifier scores: clip_id, then a column a concept.

Such a table can hold hundreds of millions of numbers, so a clean one is parsed straight into floats. Any other goes
through the common reader, which takes what spreadsheets save and names a faulty row.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_batches
from adverb_mining.io.tables.rows import MAX_LINE, Rows
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import choice, numbers
from adverb_mining.io.user_file import File

_ID = "clip_id"
_ROW_NUMBERS = re.compile(r"|Unnamed: \d+|__index_level_\d+__|index|#")
_MOST_BYTES_AS_TEXT = 200_000_000


class ScoreTable(NamedTuple):
    clip_ids: pa.Array
    concepts: list[str]
    scores: NDArray[np.float32]


class _IdAndTheRest(Columns):
    def find(self, names: Sequence[str], file: File) -> dict[str, int]:
        found = super().find(names, file)
        rest = [
            (name.strip(), place)
            for place, name in enumerate(names)
            if place != found[_ID] and not _ROW_NUMBERS.fullmatch(name.strip())
        ]
        if not rest:
            raise InputError(f"{file}: has no concept. After {_ID}, give it a column of scores for each concept.")
        name, count = Counter(name for name, _ in rest).most_common(1)[0]
        if count > 1:
            raise InputError(f"{file}: {count} columns are named {name[:60]!r}. Rename or delete all but one.")
        if any(name.encode(errors="replace").decode() != name for name, _ in rest):
            raise InputError(f"{file}: its header is not UTF-8. Save the file as UTF-8.")
        return found | dict(rest)


_COLUMNS = _IdAndTheRest({_ID: ["clip", "video_id", "video", "id"]}, [[_ID]])


def read_scores(path: Path) -> ScoreTable:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    file = File(path)
    try:
        table = _joined(_clean_parquet(file) if file.suffix == ".parquet" else _clean_csv(file))
    except (ValueError, csv.Error, pa.ArrowException, OSError) as error:
        if path.stat().st_size > _MOST_BYTES_AS_TEXT:
            raise InputError(
                f"{path}: {str(error)[:200]}. A table this large must be Parquet or plain CSV, with only numbers."
            ) from None
        table = _joined(map(_from_text, read_batches(file, _COLUMNS)))
    if not len(table.clip_ids):
        raise InputError(f"{path}: holds no clips. Give it one row a clip.")
    if len(repeated := (counts := table.clip_ids.value_counts()).filter(pc.greater(counts.field("counts"), 1))):
        raise InputError(f"{path}: clip {repeated[0]['values'].as_py()[:60]!r} has several rows. Keep one.")
    return table


def _clean_csv(file: File) -> Iterator[ScoreTable]:
    with file.open_text() as text:
        names = next(csv.reader([text.readline(MAX_LINE)]), [])
    if file.suffix != ".csv" or not _COLUMNS.fit(names):
        raise ValueError(f"its first line is not a header with {_ID}, set apart by commas")
    columns = {name: str(place) for name, place in _COLUMNS.find(names, file).items()}
    types = dict.fromkeys(columns.values(), pa.float32()) | {columns[_ID]: pa.string()}
    layout = arrow_csv.ReadOptions(column_names=[*map(str, range(len(names)))], skip_rows=1, block_size=1 << 24)
    kinds = arrow_csv.ConvertOptions(column_types=types, include_columns=list(types))
    with file.open() as raw, arrow_csv.open_csv(raw, layout, convert_options=kinds) as batches:
        yield from (_from_numbers(batch, list(columns)) for batch in batches)


def _clean_parquet(file: File) -> Iterator[ScoreTable]:
    with file.open() as raw:
        parquet = pq.ParquetFile(raw, buffer_size=1 << 16, pre_buffer=False)
        names = parquet.schema_arrow.names
        columns = {name: names[place] for name, place in _COLUMNS.find(names, file).items()}
        for batch in parquet.iter_batches(max(1, (1 << 25) // len(names)), columns=list(columns.values())):
            yield _from_numbers(batch.select(list(columns.values())), list(columns))


def _from_numbers(batch: pa.RecordBatch, names: list[str]) -> ScoreTable:
    clip_ids = pc.utf8_trim_whitespace(batch[0].cast(pa.string()))
    scores = _stacked(column.cast(pa.float32(), safe=False) for column in batch.columns[1:])
    if clip_ids.null_count or pc.any(pc.equal(clip_ids, "")).as_py() or np.isinf(scores).any():
        raise ValueError(f"a row has no {_ID}, or an infinite score")
    return ScoreTable(clip_ids, names[1:], scores)


def _from_text(rows: Rows) -> ScoreTable:
    concepts = [name for name in rows.cells if name != _ID]
    rows.flag(rows.get(_ID).is_null(), f"no {_ID}", "Fill it in, or delete the row")
    scores = _stacked(_scores(rows, name) for name in concepts)
    rows.refuse_faults()
    return ScoreTable(rows.get(_ID), concepts, scores)


def _scores(rows: Rows, name: str) -> pa.Array:
    scores = numbers(rows, name).cast(pa.float32())
    read = pc.is_finite(scores).fill_null(False)
    cells = pc.replace_substring(rows.get(name), "\u2212", "-")  # a minus sign alone marks a gap, as a hyphen does
    # With no meanings to choose from, whatever is left is a fault unless it marks a gap.
    field = f"score for {name[:60]}"
    rest = Rows(rows.file, rows.unit, rows.numbers, {field: pc.if_else(read, None, cells)})
    choice(rest, field, {"": ""}, "Write a plain number, such as 0.25, or delete a column that is no concept")
    rows.faults += rest.faults[:1]
    return scores


def _stacked(columns: Iterable[pa.Array]) -> NDArray[np.float32]:
    return np.array([column.to_numpy(zero_copy_only=False) for column in columns]).T


def _joined(batches: Iterable[ScoreTable]) -> ScoreTable:
    parts = list(batches)
    concepts = list(dict.fromkeys(name for part in parts for name in part.concepts))
    places = {name: place for place, name in enumerate(concepts)}
    clip_ids = pa.concat_arrays([pa.array([], pa.string()), *(part.clip_ids for part in parts)])
    scores, end = np.empty((len(clip_ids), len(concepts)), np.float32), len(clip_ids)
    while parts:  # each part is freed once it is copied, so the table is never held twice
        part = parts.pop()
        block = scores[end - len(part.scores) : end]
        if part.concepts == concepts:
            block[:] = part.scores
        else:  # records of JSON need not all have the same keys
            block[:] = np.nan
            block[:, [places[name] for name in part.concepts]] = part.scores
        end -= len(part.scores)
    return ScoreTable(unguarded(clip_ids), concepts, scores)
