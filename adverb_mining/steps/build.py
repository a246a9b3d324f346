"""Captions to a whole dataset."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from adverb_mining import defaults, resources
from adverb_mining.corpora import sources as corpus_sources
from adverb_mining.dataset.dataset_folder import KIND, Dataset, write_dataset
from adverb_mining.dataset.filters import drop_contradictions, drop_rare_adverbs
from adverb_mining.dataset.merge import merge_mentions
from adverb_mining.dataset.splits.definitions import load_definitions
from adverb_mining.errors import InputError
from adverb_mining.io.executors import Workers
from adverb_mining.io.output_folder import WORK, check_writable
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import open_runner
from adverb_mining.mining.shards import make_job
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source
from adverb_mining.schema import MENTIONS
from adverb_mining.video.present_clips import present_clips


def build(
    sources: Source | Iterable[Source],
    out: Source,
    *,
    recipe: str = "clean",
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    min_rows: int = defaults.MIN_ROWS,
    only_clips: Source | None = None,
    definitions: Source | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Mine, filter and split the captions, and write the dataset to the folder `out`.

    Args:
        sources: Files, folders, "sample", or "vatex", "msr-vtt" and "activitynet", which are downloaded.
        recipe: "clean", or "paper" for the paper's rule and lists.
        clusters: A folder of tables that replace the bundled ones.
        model: The name or folder of a spaCy pipeline to use in place of the bundled parser.
        columns: The column of a table for any of caption, clip_id, youtube_id, start_time, end_time and split.
        min_rows: An adverb with fewer rows in its corpus is dropped, and its antonym with it.
        only_clips: A clips folder or feature store. Rows of other clips are dropped.
        definitions: A folder of split definitions to use in place of the bundled ones.
        workers: How many processes parse. The default is one for each core, up to 16.
        scheduler: The address of a Dask scheduler, whose workers parse in their place.
    """
    folder = Path(out).expanduser()
    if min_rows < 1:
        raise InputError(f"min_rows is {min_rows}. Give 1 or more.")
    check_writable(folder, KIND)
    job, wanted = make_job(recipe, clusters, model), load_definitions(definitions)
    present = present_clips(only_clips) if only_clips else None
    located = corpus_sources.locate(sources, progress)
    inputs = [file for files in located.values() for file in files]
    from_sample = {path.name for path in located if path.parent == resources.SAMPLE}
    corpora, pool = [], Workers(workers, scheduler)
    with open_runner(job, pool, inputs, folder / WORK / "shards") as runner:
        for reading in corpus_sources.read(located, columns):
            miner = CorpusMiner(reading, runner, progress)
            mentions = pa.concat_tables([MENTIONS.empty_table(), *miner.mentions()])
            provenance = miner.provenance().updated(sample=reading.corpus in from_sample)
            corpus = merge_mentions(reading.corpus, mentions, job.recipe.vocabulary.antonyms, provenance)
            corpora.append(drop_contradictions(corpus) if job.recipe.drop_contradictions else corpus)
        corpora = [
            drop_rare_adverbs(corpus, min_rows) for corpus in (present.restrict(corpora) if present else corpora)
        ]
        pool.close()  # the workers' memory is free again, and the shards stay until the dataset is written
        return write_dataset(folder, corpora, wanted, seed, progress)
