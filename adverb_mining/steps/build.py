"""Captions to a whole dataset."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import locate, total_bytes
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.dataset.building import annotate
from adverb_mining.dataset.dataset_folder import KIND, Dataset, write_dataset
from adverb_mining.dataset.filters import drop_rare_adverbs, refuse_if_empty
from adverb_mining.dataset.splits.plan import SplitPlan
from adverb_mining.errors import InputError
from adverb_mining.io.executors import Workers
from adverb_mining.io.output_folder import WORK, check_writable
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.mining.runner import open_runner
from adverb_mining.mining.shards import make_job
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource
from adverb_mining.video.present_clips import present_clips
from adverb_mining.vocabulary.kinds import load_kinds


@checks_paths
def build(
    sources: TableSource,
    out: Source,
    *,
    recipe: str = defaults.RECIPE,
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = defaults.ENCODING,
    speech: bool | None = None,
    min_rows: int = defaults.MIN_ROWS,
    only_clips: Source | None = None,
    kinds: str | Iterable[str] = (),
    definitions: Source | None = None,
    seed: int = defaults.SEED,
    replace: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Mine, filter and split captions, and write the dataset to a folder.

    Args:
        sources: Files, folders, "sample", or "vatex", "msr-vtt" and "activitynet", which are downloaded.
            Or tables in memory. Such a corpus is named "captions", unless a dict such as {"kitchen": table} names it.
        out: The dataset's folder. Other corpora that it holds stay.
        recipe: "clean", "wide" for manner in other words and more pairs, or "paper" for the paper's rule and lists.
        clusters: A folder of tables that replace the bundled ones.
        model: The name or folder of a spaCy pipeline to use in place of the bundled parser.
        columns: The column for any of caption, clip_id, youtube_id, start_time, end_time and split: a name, a dotted
            path, a number from 1, or "" for none.
        encoding: The encoding of the sources' text.
        speech: Whether your own captions are transcribed speech, which has more rules. None guesses for each source.
        min_rows: An adverb with fewer rows in its corpus is dropped, and its antonym with it.
        only_clips: A clips folder or feature store. Rows of other clips are dropped.
            The result counts each corpus's missing clips, as "missing_clips".
        kinds: Any of manner, direction and place, as a list or with commas. The splits then hold only such adverbs.
        definitions: A folder of split definitions to use in place of the bundled ones.
        seed: Decides every random choice.
        replace: Whether a corpus may replace one of the same name that came from another source.
        workers: How many processes parse. The default is one for each core, up to 16.
        scheduler: The address of a Dask scheduler, whose workers parse in their place.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        What this run wrote.

    Raises:
        InputError: A source cannot be read, or no row is left.
        OutputError: The dataset would replace something that is not an earlier build of the same source.
    """
    folder = Path(out).expanduser()
    if min_rows < 1:
        raise InputError(f"`min_rows` is {min_rows}. Give 1 or more.")
    check_writable(folder, KIND)
    options = TableOptions(columns, encoding, speech)
    job = make_job(recipe, clusters, model)
    plan = SplitPlan.of(definitions, seed, kinds)
    adverb_kinds = load_kinds(job.recipe.vocabulary.antonyms, clusters)
    present = present_clips(only_clips) if only_clips else None
    located = locate(sources, progress)
    pool = Workers(workers, scheduler)
    with open_runner(job, pool, total_bytes(located), folder / WORK / "shards") as runner:
        corpora = annotate(read_corpora(located, options), runner, adverb_kinds, folder, replace, progress)
        pool.close()  # the workers' memory is free again, and the shards stay until the dataset is written
        if present:
            corpora = present.restrict(corpora)
        corpora = [drop_rare_adverbs(corpus, min_rows) for corpus in corpora]
        refuse_if_empty(corpora, min_rows)
        return write_dataset(folder, corpora, plan, progress)
