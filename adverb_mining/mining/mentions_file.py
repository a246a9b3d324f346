"""Write the mentions of several corpora to one Parquet file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from adverb_mining.corpora.reading import Reading
from adverb_mining.io.output_file import ResultKind
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import Runner
from adverb_mining.progress import Progress
from adverb_mining.schema import CANDIDATES, MENTIONS

MENTIONS_FILE = ResultKind([".parquet"], MENTIONS.names, more_columns=True)


@dataclass(frozen=True)
class Mined:
    """What `mine` wrote.

    Attributes:
        path: The Parquet file.
        rows: How many rows it has.
        corpora: For each corpus, its inputs, the columns that were read, and what each stage kept and dropped.
    """

    path: Path
    rows: int
    corpora: dict[str, dict[str, Any]]


def write_mentions(readings: Sequence[Reading], runner: Runner, path: Path, progress: Progress) -> Mined:
    """Mine the `readings` with a `runner`, and write each batch to `path` as it comes, reporting `progress`."""
    corpora = {}
    rows = 0
    with pq.ParquetWriter(path, CANDIDATES if runner.job.keep_rejected else MENTIONS) as writer:
        for reading in readings:
            miner = CorpusMiner(reading, runner, progress)
            for mentions in miner.mentions():
                writer.write_table(mentions)
                rows += mentions.num_rows
            corpora[reading.corpus] = miner.provenance().as_dict()
    return Mined(path, rows, corpora)
