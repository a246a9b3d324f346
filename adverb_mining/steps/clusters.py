"""Start a vocabulary of one's own, and find what it misses."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from adverb_mining import defaults
from adverb_mining.corpora.bare_sentences import with_sentences
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.errors import InputError
from adverb_mining.io.executors import Workers
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.mining.shards import make_job
from adverb_mining.mining.suggestions.census import Census
from adverb_mining.mining.suggestions.missing_words import missing_words
from adverb_mining.mining.suggestions.proposals import Proposer
from adverb_mining.mining.suggestions.sampling import sample_sentences
from adverb_mining.mining.suggestions.wordnet import open_wordnet
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource
from adverb_mining.vocabulary.copying import copy_tables


@checks_paths
def copy_clusters(out: Source) -> list[Path]:
    """Write the bundled tables to a folder, to edit and then pass as `clusters`.

    Args:
        out: The folder.

    Returns:
        The path of each table.

    Raises:
        OutputError: A table in the folder has been edited. Nothing is written then.
    """
    return copy_tables(Path(out).expanduser())


@checks_paths
def suggest_clusters(
    sources: TableSource,
    *,
    top: int = defaults.TOP_SUGGESTIONS,
    max_captions: int = defaults.MAX_CAPTIONS,
    wordnet: Source | None = None,
    recipe: str = defaults.RECIPE,
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = defaults.ENCODING,
    speech: bool | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """List the adverbs and verbs that would add most mentions to the vocabulary, each with a proposal.

    Args:
        sources: Files or folders of captions, "sample", or the names of corpora to download. Or tables in
            memory or sentences, as for `mine`.
        top: How many adverbs, and how many verbs, to list.
        max_captions: The most distinct sentences to parse. Where there are more, the counts are estimates.
        wordnet: A folder of WordNet's database files. Without it, WordNet is fetched on first use.
        recipe: The recipe whose vocabulary is checked.
        clusters: A folder of tables that replace the bundled ones.
        model: The name or folder of a spaCy pipeline to use in place of the bundled parser.
        columns: The columns of the sources' tables, as for `build`.
        encoding: The encoding of the sources' text.
        speech: Whether your own captions are transcribed speech, as for `build`.
        workers: How many processes parse. The default is one for each core, up to 16.
        progress: A function that is called with a task's name, how much is done and the total.

    Returns:
        A table with the columns kind, word, count, paired (the mentions that adding the word would give), cluster,
        antonym, reason and example. Its `attrs` say how many captions were "read" and how many sentences "parsed".
    """
    if min(top, max_captions) < 1:
        raise InputError(f"`top` is {top} and `max_captions` is {max_captions}. Give 1 or more for each.")
    job = make_job(recipe, clusters, model)
    located = locate(with_sentences(sources), progress)
    readings = read_corpora(located, TableOptions(columns, encoding, speech, needs_clips=False))
    proposer = Proposer(open_wordnet(wordnet, progress), job.recipe.vocabulary)
    sample = sample_sentences(readings, job.recipe, max_captions)
    with Workers(workers) as pool:
        census = Census(sample, pool, progress)
        table = missing_words(census, job.for_speech() if sample.is_spoken else job, proposer, top)
    table.attrs = {"read": sample.captions_read, "parsed": len(sample.texts)}
    return table
