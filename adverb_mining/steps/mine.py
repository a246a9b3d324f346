"""Captions to mentions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from adverb_mining.corpora import sources as corpus_sources
from adverb_mining.io.executors import Workers
from adverb_mining.io.output_file import ResultKind
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import open_runner
from adverb_mining.mining.shards import make_job
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source
from adverb_mining.schema import CANDIDATES, MENTIONS

_MENTIONS_FILE = ResultKind([".parquet"], MENTIONS.names, more_columns=True)


@dataclass(frozen=True)
class Mined:
    path: Path
    rows: int
    corpora: dict[str, dict[str, Any]]
    """For each corpus, its inputs and what each stage kept and dropped."""


def mine(
    sources: Source | Iterable[Source],
    out: Source,
    *,
    recipe: str = "clean",
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    keep_rejected: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Mined:
    """Write every verb and adverb pair of the captions, clustered, to the Parquet file `out`.

    With `keep_rejected`, rejected candidates are written too, each with its rule in `rejected_by`.
    The other arguments are those of `build`.
    """
    path = _MENTIONS_FILE.path(out)
    job = make_job(recipe, clusters, model, keep_rejected)
    located = corpus_sources.locate(sources, progress)
    inputs = [file for files in located.values() for file in files]
    corpora, rows = {}, 0
    with (
        _MENTIONS_FILE.replacing(path, inputs) as partial,
        open_runner(job, Workers(workers, scheduler), inputs, path.with_name(f".{path.name}.shards")) as runner,
        pq.ParquetWriter(partial, CANDIDATES if keep_rejected else MENTIONS) as writer,
    ):
        for reading in corpus_sources.read(located, columns):
            miner = CorpusMiner(reading, runner, progress)
            for mentions in miner.mentions():
                writer.write_table(mentions)
                rows += mentions.num_rows
            corpora[reading.corpus] = miner.provenance().as_dict()
    return Mined(path, rows, corpora)
