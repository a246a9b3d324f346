"""The mentions of several corpora, in memory or in one Parquet file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from adverb_mining.corpora.reading import Reading
from adverb_mining.errors import InputError
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.reprs import Records, Result, data_frame
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import Runner
from adverb_mining.progress import Progress
from adverb_mining.schema import CANDIDATES, MENTIONS, SOURCE_ROW, conform

if TYPE_CHECKING:
    import pandas as pd

MENTIONS_FILE = ResultKind([".parquet"], MENTIONS.names, more_columns=True)
_SHOWN_ROWS = 20


class _Written(NamedTuple):
    """A file of mentions, and when it was written."""

    path: Path
    time: int

    def is_unchanged(self) -> bool:
        """Whether the file is still the one that was written."""
        return self.path.is_file() and self.path.stat().st_mtime_ns == self.time


@dataclass(frozen=True)
class Mined(Result):
    """What `mine` found. It can be given wherever a table is read, as to `split`.

    Attributes:
        path: The Parquet file, or None if none was asked for.
        rows: How many mentions there are.
        corpora: For each corpus, its inputs, the columns that were read, and what each stage kept and dropped.
    """

    path: Path | None
    rows: int
    corpora: dict[str, dict[str, Any]]
    _mentions: pa.Table | _Written = field(repr=False, compare=False)
    _source_rows: list[pa.Array] = field(repr=False, compare=False)

    def to_arrow(self, *, source_row: bool = False) -> pa.Table:
        """Return the mentions as an Arrow table, in the order of their captions.

        Args:
            source_row: Whether to add the column source_row: the position, from 0, of each mention's sentence in its
                list, or of its row in its table in memory. It is empty for the mentions of a file.
        """
        mentions = self._mentions
        if isinstance(mentions, _Written):
            if not mentions.is_unchanged():
                raise InputError(f"{self.path}: has been changed or moved since these mentions were found. Mine again.")
            mentions = pq.read_table(mentions.path)
        if not source_row:
            return mentions
        positions = [batch.cast(SOURCE_ROW.type) for batch in self._source_rows]
        return mentions.append_column(SOURCE_ROW, pa.chunked_array(positions, SOURCE_ROW.type))

    def to_pandas(self, *, source_row: bool = False) -> "pd.DataFrame":
        """Return the mentions as a new DataFrame, in the order of their captions.

        Args:
            source_row: As for `to_arrow`.
        """
        return data_frame(self.to_arrow(source_row=source_row))

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _tables(self) -> dict[str, Records]:
        if not isinstance(self._mentions, _Written):
            return {"mentions": self._mentions}
        if not self.rows or not self._mentions.is_unchanged():
            return {}
        with pq.ParquetFile(self._mentions.path) as file:
            return {"first mentions": pa.table(next(file.iter_batches(_SHOWN_ROWS)))}


class Mentions:
    """The mentions of some `readings`, which a `runner` finds as they are asked for, reporting `progress`."""

    def __init__(self, readings: Sequence[Reading], runner: Runner, progress: Progress) -> None:
        self._readings = readings
        self._runner = runner
        self._progress = progress
        self._schema = CANDIDATES if runner.job.keep_rejected else MENTIONS
        self._corpora: dict[str, dict[str, Any]] = {}
        self._source_rows: list[pa.Array] = []

    def hold(self) -> Mined:
        """Keep them all in memory."""
        return self._result(None, pa.concat_tables([self._schema.empty_table(), *self._batches()]))

    def write(self, partial: Path, path: Path) -> Mined:
        """Write each batch as it comes to the file `partial`, which the caller then renames to `path`."""
        with pq.ParquetWriter(partial, self._schema) as writer:
            for batch in self._batches():
                writer.write_table(batch)
        return self._result(path, _Written(path.absolute(), partial.stat().st_mtime_ns))

    def _batches(self) -> Iterator[pa.Table]:
        for reading in self._readings:
            miner = CorpusMiner(reading, self._runner, self._progress)
            for batch in miner.mentions():
                if SOURCE_ROW.name in batch.column_names:
                    self._source_rows += batch[SOURCE_ROW.name].chunks
                else:
                    self._source_rows.append(pa.nulls(len(batch)))
                yield conform(batch, self._schema)
            self._corpora[reading.corpus] = miner.provenance().as_dict()

    def _result(self, path: Path | None, mentions: pa.Table | _Written) -> Mined:
        return Mined(path, sum(map(len, self._source_rows)), self._corpora, mentions, self._source_rows)
