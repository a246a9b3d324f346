"""The mentions of several corpora, in memory or in one Parquet file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from adverb_mining.corpora.reading import Reading
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.reprs import Records, Result, data_frame
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import Runner
from adverb_mining.progress import Progress
from adverb_mining.schema import CANDIDATES, MENTIONS, SOURCE_ROW, conform, padded

if TYPE_CHECKING:
    import pandas as pd

MENTIONS_FILE = ResultKind([".parquet"], MENTIONS.names, more_columns=True)
_SOURCE_ROWS = pa.schema([SOURCE_ROW])
_SHOWN_ROWS = 20


@dataclass(frozen=True)
class Mined(Result):
    """What `mine` found.

    Attributes:
        path: The Parquet file, or None if none was asked for.
        rows: How many mentions there are.
        corpora: For each corpus, its inputs, the columns that were read, and what each stage kept and dropped.
    """

    path: Path | None
    rows: int
    corpora: dict[str, dict[str, Any]]
    _held: pa.Table | None = field(default=None, repr=False)
    """The mentions, if there is no file."""
    _source_rows: pa.Table | None = field(default=None, repr=False)

    def to_arrow(self, *, source_row: bool = False) -> pa.Table:
        """Return the mentions as an Arrow table, in the order of their captions.

        Args:
            source_row: Whether to add the column source_row: the position, from 0, of each mention's sentence in its
                list, or of its row in its table in memory. It is empty for the mentions of a file.
        """
        mentions = pq.read_table(self.path) if self._held is None else self._held
        if source_row and self._source_rows is not None:
            return mentions.append_column(SOURCE_ROW, self._source_rows[SOURCE_ROW.name])
        return mentions

    def to_pandas(self, *, source_row: bool = False) -> "pd.DataFrame":
        """Return the mentions as a new DataFrame, in the order of their captions.

        Args:
            source_row: As for `to_arrow`.
        """
        return data_frame(self.to_arrow(source_row=source_row))

    def _tables(self) -> dict[str, Records]:
        if self._held is not None:
            return {"mentions": self._held}
        if not self.path or not self.path.is_file():
            return {}
        with pq.ParquetFile(self.path) as file:
            first = next(file.iter_batches(_SHOWN_ROWS), None)
        return {"first mentions": pa.table(first)} if first else {}


def collect_mentions(readings: Sequence[Reading], runner: Runner, path: Path | None, progress: Progress) -> Mined:
    """Mine the `readings` with a `runner`, reporting `progress`. With a `path`, each batch goes there as it comes."""
    schema = CANDIDATES if runner.job.keep_rejected else MENTIONS
    corpora = {}
    source_rows = [_SOURCE_ROWS.empty_table()]

    def batches() -> Iterator[pa.Table]:
        for reading in readings:
            miner = CorpusMiner(reading, runner, progress)
            for mentions in miner.mentions():
                source_rows.append(padded(mentions, _SOURCE_ROWS))
                yield conform(mentions, schema)
            corpora[reading.corpus] = miner.provenance().as_dict()

    held = None
    if path:
        with pq.ParquetWriter(path, schema) as writer:
            for mentions in batches():
                writer.write_table(mentions)
    else:
        held = pa.concat_tables([schema.empty_table(), *batches()])
    positions = pa.concat_tables(source_rows)
    return Mined(path, len(positions), corpora, held, positions)
