"""Captions to mentions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from adverb_mining import defaults
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import all_files, locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.io.executors import Workers
from adverb_mining.mining.mentions_file import MENTIONS_FILE, Mined, write_mentions
from adverb_mining.mining.runner import open_runner
from adverb_mining.mining.shards import make_job
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source


def mine(
    sources: Source | Iterable[Source],
    out: Source,
    *,
    recipe: str = defaults.RECIPE,
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = defaults.ENCODING,
    speech: bool | None = None,
    keep_rejected: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Mined:
    """Write every verb and adverb pair of some captions, with its clusters, to a Parquet file.

    Args:
        sources: Files, folders, "sample", or "vatex", "msr-vtt" and "activitynet", which are downloaded.
        out: The file, whose name ends in .parquet.
        recipe: "clean", "wide" for manner in other words and more pairs, or "paper" for the paper's rule and lists.
        clusters: A folder of tables that replace the bundled ones.
        model: The name or folder of a spaCy pipeline to use in place of the bundled parser.
        columns: The columns of the sources' tables, as for `build`.
        encoding: The encoding of the sources' text.
        speech: Whether your own captions are transcribed speech, which has more rules. None guesses for each source.
        keep_rejected: Whether to write rejected candidates too, each with its rule in the column rejected_by.
        workers: How many processes parse. The default is one for each core, up to 16.
        scheduler: The address of a Dask scheduler, whose workers parse in their place.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        The file, its number of rows, and how each corpus was read.
    """
    path = MENTIONS_FILE.path(out)
    options = TableOptions(columns, encoding, speech)
    job = make_job(recipe, clusters, model, keep_rejected)
    located = locate(sources, progress)
    inputs = all_files(located)
    with (
        MENTIONS_FILE.replacing(path, inputs) as partial,
        open_runner(job, Workers(workers, scheduler), inputs, path.with_name(f".{path.name}.shards")) as runner,
    ):
        mined = write_mentions(read_corpora(located, options), runner, partial, progress)
    return replace(mined, path=path)
