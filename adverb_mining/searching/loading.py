"""Make an index from a table of scores, or from a trained run."""

from dataclasses import replace

from adverb_mining.errors import InputError
from adverb_mining.io.tables.inputs import Input
from adverb_mining.progress import Progress
from adverb_mining.resources import Source
from adverb_mining.searching.index import Index
from adverb_mining.searching.score_table import read_scores
from adverb_mining.vocabulary.word_lists import Vocabulary


def check_sources(scores: Input | None, run: Source | None, features: Source | None) -> None:
    """Raise an error unless there is either a table of scores, or a run with or without features."""
    if bool(scores) == bool(run):
        raise InputError("Give either `scores` with a table, or `run` with a folder that 'adverb-mining train' wrote.")
    if scores and features:
        raise InputError("`features` is for scoring clips with a run. Leave it out, or give `run` for `scores`.")


def index_of_table(scores: Input, word_vectors: Source | None, vocabulary: Vocabulary) -> Index:
    """Return the index whose concepts are a table's columns.

    Args:
        scores: The table.
        word_vectors: A GloVe text file or a Hugging Face encoder, or None for the default encoder.
        vocabulary: The clusters that adverbs are matched by.
    """
    table = read_scores(scores)
    source = str(word_vectors) if word_vectors else None
    return Index(table.clip_ids, table.concepts, table.scores, source, vocabulary=vocabulary)


def index_of_run(
    run: Source,
    features: Source | None,
    word_vectors: Source | None,
    vocabulary: Vocabulary,
    *,
    device: str,
    threads: int,
    progress: Progress,
) -> Index:
    """Score clips with a run, and return the index whose concepts are its actions and pairs.

    Args:
        run: The run's folder.
        features: The feature store to score, or None for the run's own.
        word_vectors: A GloVe text file or a Hugging Face encoder, or None for the run's own.
        vocabulary: The clusters that verbs and adverbs are matched by.
        device: Where the run's model works.
        threads: How many threads it computes with.
        progress: Told how many clips are scored.
    """
    from adverb_mining.baseline.concepts import concept_scores

    scored = concept_scores(run, features, device=device, threads=threads, progress=progress)
    # The run's own adverbs count, even those that the tables lack.
    own_adverbs = {adverb: adverb for adverb in scored.antonyms}
    vocabulary = replace(
        vocabulary, adverbs=vocabulary.adverbs | own_adverbs, antonyms=vocabulary.antonyms | scored.antonyms
    )
    source = str(word_vectors) if word_vectors else scored.word_vectors
    return Index(scored.clip_ids, scored.concepts, scored.scores, source, vocabulary=vocabulary, are_clusters=True)
