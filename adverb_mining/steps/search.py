"""A sentence to a ranking of clips."""

from adverb_mining import defaults
from adverb_mining.errors import InputError
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import as_input
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource
from adverb_mining.searching.index import Index, Ranking, check_sentence
from adverb_mining.searching.loading import check_sources, index_of_run, index_of_table
from adverb_mining.searching.result_files import staged_files
from adverb_mining.vocabulary.recipe import load_recipe


@checks_paths
def search_index(
    *,
    scores: TableSource | None = None,
    run: Source | None = None,
    features: Source | None = None,
    word_vectors: Source | None = None,
    clusters: Source | None = None,
    device: str = defaults.DEVICE,
    threads: int = defaults.THREADS,
    progress: Progress = silent,
) -> Index:
    """Load a table of scores, or score clips with a trained run, for any number of searches.

    Args:
        scores: A table on disk or in memory: clip_id, then a column a concept. Give this or `run`.
        run: A folder that `train` wrote. Its actions and action-adverb pairs are the concepts.
        features: The feature store whose clips the run scores. By default, the one that it was trained with.
        word_vectors: A GloVe text file or a Hugging Face encoder. By default, the run's, or a small encoder.
        clusters: A folder with your own verb, adverb and antonym tables.
        device: Where the run scores the clips, such as "cpu" or "cuda:1".
        threads: How many threads to compute with. More are faster only while nothing else wants their cores.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        An index, whose `search` method ranks the clips by a sentence.
    """
    table = None if scores is None else as_input(scores, "scores")
    check_sources(table, run, features)
    vocabulary = load_recipe(clusters=clusters).vocabulary
    if table:
        return index_of_table(table, word_vectors, vocabulary)
    assert run
    return index_of_run(run, features, word_vectors, vocabulary, device=device, threads=threads, progress=progress)


@checks_paths
def search(
    sentence: str,
    *,
    index: Index | None = None,
    scores: TableSource | None = None,
    run: Source | None = None,
    features: Source | None = None,
    out: Source | None = None,
    concepts_out: Source | None = None,
    html: Source | None = None,
    clips: Source | None = None,
    top: int = defaults.TOP_CLIPS,
    min_relevance: float = defaults.MIN_RELEVANCE,
    word_vectors: Source | None = None,
    clusters: Source | None = None,
    device: str = defaults.DEVICE,
    threads: int = defaults.THREADS,
    progress: Progress = silent,
) -> Ranking:
    """Rank clips by how well they fit a sentence, with no example of it.

    Args:
        sentence: What to find, such as "someone slowly stirring a pot".
        index: What `search_index` returned. Give this, `scores` or `run`.
        scores: A CSV, TSV, JSON or Parquet table: clip_id, then a column a concept.
        run: A folder that `train` wrote. Its actions and action-adverb pairs are the concepts.
        features: The feature store whose clips the run scores. By default, the one that it was trained with.
        out: A CSV file for every clip, in order.
        concepts_out: A CSV file for the concepts used.
        html: A web page for the top clips.
        clips: The folder of videos that the page plays.
        top: How many clips the page shows.
        min_relevance: The relevance, from 0 to 1, that a concept needs to be used.
        word_vectors: A GloVe text file or a Hugging Face encoder. By default, the run's, or a small encoder.
        clusters: A folder with your own verb, adverb and antonym tables.
        device: Where the run scores the clips, such as "cpu" or "cuda:1".
        threads: How many threads to compute with. More are faster only while nothing else wants their cores.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        Every clip in order, and the concepts that ranked them.

    Raises:
        NoConceptFits: No concept is close enough to the sentence. Nothing is written.
    """
    check_sentence(sentence)
    if index is not None and (scores is not None or any((run, features, word_vectors, clusters))):
        raise InputError("An index has its scores and word vectors already. Give those to search_index.")
    with staged_files(out=out, concepts_out=concepts_out, html=html, clips=clips, scores=scores) as files:
        if index is None:
            index = search_index(
                scores=scores,
                run=run,
                features=features,
                word_vectors=word_vectors,
                clusters=clusters,
                device=device,
                threads=threads,
                progress=progress,
            )
        ranking = index.search(sentence, min_relevance)
        files.write(ranking, top)
    return ranking
