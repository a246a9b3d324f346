"""Read a table of classifier scores: clip_id, then a column a concept."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.corpora.column_names import BARE_ID, CLIP, CLIP_NAMES, VIDEO_IDS
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import KEY, Column, Columns, named
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.opening import open_table
from adverb_mining.io.tables.reader import read_batches
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.values import identifiers, numbers, without_gaps
from adverb_mining.io.user_file import File

_ROW_NUMBERS = re.compile(r"|Unnamed: \d+|__index_level_\d+__|index|#|\(key\)")
_SUMMARY_ROW = r"(?i)^((grand |sub ?)?totals?|sums?|average|avg|mean|median|min|max|std|count|overall)\W*$"
_log = logging.getLogger(__name__)


class ScoreTable(NamedTuple):
    """Each clip's score for each concept, with NaN for a gap."""

    clip_ids: pa.Array
    concepts: list[str]
    scores: NDArray[np.float32]


class _ScoreColumns(Columns):
    """The clips' column, and every other one as a concept."""

    def find(self, columns: Sequence[Column], file: File) -> dict[str, Column]:
        """Return the column of the clips and of each concept, among the `columns` of this `file`."""
        ids = super().find(columns, file)[CLIP]
        concepts = [column for column in columns if column is not ids and not _ROW_NUMBERS.fullmatch(column.name)]
        if not concepts:
            raise InputError(f"{file}: has no concept. After {CLIP}, give it a column of scores for each concept.")
        name, count = Counter(column.name for column in concepts).most_common(1)[0]
        if count > 1:
            raise InputError(f"{file}: {count} columns are named {name[:60]!r}. Rename or delete all but one.")
        _log.info("%s: %s from %r; %s concepts from the other columns", file.name, CLIP, ids.name, len(concepts))
        return {CLIP: ids} | {column.name: column for column in concepts}

    def candidates(self, name: str, columns: Sequence[Column]) -> list[Column]:
        """The likeliest of `columns` for the field `name`, since a concept may be called "video" or "clip" too."""
        for usual in (name, *self.usual_names[name]):
            candidates = named([usual], columns)
            if candidates:
                return candidates
        return []


_COLUMNS = _ScoreColumns({CLIP: (*CLIP_NAMES[CLIP], *VIDEO_IDS, BARE_ID, KEY)}, [[CLIP]], all_scores=True)


def read_scores(path: Input) -> ScoreTable:
    """Read the table at `path` or in memory, which must have one row for each clip."""
    table = _joined(map(_scores_of, read_batches(open_table(path), _COLUMNS)))
    if not len(table.clip_ids):
        raise InputError(f"{path}: holds no clips. Give it one row a clip.")
    counts = table.clip_ids.value_counts()
    repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    if len(repeated):
        raise InputError(f"{path}: clip {repeated[0].as_py()[:60]!r} has several rows. Keep one.")
    return table


def _scores_of(rows: Rows) -> ScoreTable:
    is_summary = pc.match_substring_regex(rows.get(CLIP), _SUMMARY_ROW).fill_null(False)
    if pc.any(is_summary).as_py():
        names = ", ".join(rows.get(CLIP).filter(is_summary).to_pylist()[:10])
        _log.info("%s: not taken for clips, as rows that sum up the others: %s", rows.file.name, names)
        rows.numbers = rows.numbers[~np.asarray(is_summary)]
        rows.cells = {name: cells.filter(pc.invert(is_summary)) for name, cells in rows.cells.items()}
    clip_ids = identifiers(rows, CLIP)
    concepts = [name for name in rows.cells if name != CLIP]
    scores = np.empty((len(concepts), len(rows)), np.float32)
    for place, name in enumerate(concepts):
        scores[place] = _concept_scores(rows, name)
    for place in np.flatnonzero(np.isinf(scores).any(axis=1))[:1]:
        rows.flag(pa.array(np.isinf(scores[place])), f"the score for {concepts[place][:60]} is infinite", "Correct it")
    rows.refuse_faults()
    return ScoreTable(clip_ids, concepts, scores.T)


def _concept_scores(rows: Rows, name: str) -> NDArray[np.floating]:
    scores = numbers(rows, name)
    if scores.null_count > rows.get(name).null_count:
        is_unread = pc.and_(scores.is_null(), without_gaps(rows.get(name)).is_valid())
        fix = "Write a plain number, such as 0.25, or delete a column that is no concept"
        rows.flag(is_unread, f"no number for {name[:60]}", fix, rows.get(name))
        rows.refuse_faults()
    return scores.to_numpy(zero_copy_only=False)


def _joined(batches: Iterable[ScoreTable]) -> ScoreTable:
    parts = list(batches)
    places: dict[str, int] = {}
    for part in parts:
        for name in part.concepts:
            places.setdefault(name, len(places))
    concepts = list(places)
    clip_ids = pa.concat_arrays([pa.array([], pa.string()), *(part.clip_ids for part in parts)])
    scores = np.empty((len(clip_ids), len(concepts)), np.float32)
    end = len(clip_ids)
    while parts:  # each part is freed once it is copied, so the table is never held twice
        part = parts.pop()
        block = scores[end - len(part.scores) : end]
        if part.concepts == concepts:
            block[:] = part.scores
        else:  # records of JSON need not all have the same keys
            block[:] = np.nan
            block[:, [places[name] for name in part.concepts]] = part.scores
        end -= len(part.scores)
    return ScoreTable(clip_ids, concepts, scores)
