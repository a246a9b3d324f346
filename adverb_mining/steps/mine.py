"""Captions to mentions."""

from collections.abc import Mapping

from adverb_mining import defaults
from adverb_mining.corpora.bare_sentences import with_sentences
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import all_files, locate, total_bytes
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.io.executors import Workers
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.mining.mentions_file import MENTIONS_FILE, Mentions, Mined
from adverb_mining.mining.runner import open_runner
from adverb_mining.mining.shards import make_job
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource


@checks_paths
def mine(
    sources: TableSource,
    out: Source | None = None,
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
    """Find every verb and adverb pair of some captions, with its clusters.

    Args:
        sources: Files, folders, "sample", or "vatex", "msr-vtt" and "activitynet", which are downloaded.
            Or tables in memory, a sentence, or a list or Series of sentences.
        out: A file for the mentions, whose name ends in .parquet. With none, nothing is written.
        recipe: "clean", "wide" for manner in other words and more pairs, or "paper" for the paper's rule and lists.
        clusters: A folder of tables that replace the bundled ones.
        model: The name or folder of a spaCy pipeline to use in place of the bundled parser.
        columns: The columns of the sources' tables, as for `build`.
        encoding: The encoding of the sources' text.
        speech: Whether your own captions are transcribed speech, which has more rules. None guesses for each source.
        keep_rejected: Whether to keep rejected candidates too, each with its rule in the column rejected_by.
        workers: How many processes parse. The default is one for each core, up to 16.
        scheduler: The address of a Dask scheduler, whose workers parse in their place.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        The mentions, which `to_pandas` gives, and how each corpus was read.
    """
    path = None if out is None else MENTIONS_FILE.path(out)
    options = TableOptions(columns, encoding, speech, needs_clips=False, needs_captions=out is not None)
    job = make_job(recipe, clusters, model, keep_rejected)
    located = locate(with_sentences(sources), progress)
    shards = path.with_name(f".{path.name}.shards") if path else None
    with (
        MENTIONS_FILE.staged(path, all_files(located)) as partial,
        open_runner(job, Workers(workers, scheduler), total_bytes(located), shards) as runner,
    ):
        mentions = Mentions(read_corpora(located, options), runner, progress)
        return mentions.write(partial, path) if partial and path else mentions.hold()
