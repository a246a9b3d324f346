"""A sentence to a ranking of clips."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from adverb_mining.clips.file_names import clips_in
from adverb_mining.errors import InputError
from adverb_mining.io.output_file import ResultKind, refuse_one_name
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source
from adverb_mining.searching.index import (
    CLIP_COLUMNS,
    CONCEPT_COLUMNS,
    MIN_RELEVANCE,
    Index,
    Ranking,
    check_sentence,
)
from adverb_mining.searching.results_page import RESULTS_PAGE, write_page
from adverb_mining.searching.score_table import read_scores
from adverb_mining.vocabulary.recipe import load_recipe


def search_index(
    *,
    scores: Source | None = None,
    run: Source | None = None,
    features: Source | None = None,
    word_vectors: Source | None = None,
    clusters: Source | None = None,
    device: str = "cpu",
    progress: Progress = silent,
) -> Index:
    """Load a table of `scores`, or score the clips of `features` with a `run`, for any number of searches."""
    if bool(scores) == bool(run):
        raise InputError("Give either --scores with a table, or --run with a folder that `adverb-mining train` wrote.")
    vocabulary = load_recipe(clusters=clusters).vocabulary
    source = str(word_vectors) if word_vectors else None
    if scores:
        if features:
            raise InputError("--features is for scoring clips with a run. Leave it out, or give --run for --scores.")
        return Index(*read_scores(Path(scores).expanduser()), source, vocabulary=vocabulary)
    from adverb_mining.baseline.concepts import concept_scores

    scored = concept_scores(run or "", features, device=device, progress=progress)
    # The run's own adverbs count, even those that the tables lack.
    vocabulary = replace(
        vocabulary,
        adverbs=vocabulary.adverbs | {adverb: adverb for adverb in scored.antonyms},
        antonyms=vocabulary.antonyms | scored.antonyms,
    )
    source = source or scored.word_vectors
    return Index(scored.clip_ids, scored.concepts, scored.scores, source, vocabulary=vocabulary, are_clusters=True)


def search(
    sentence: str,
    *,
    index: Index | None = None,
    scores: Source | None = None,
    run: Source | None = None,
    features: Source | None = None,
    out: Source | None = None,
    concepts_out: Source | None = None,
    html: Source | None = None,
    clips: Source | None = None,
    top: int = 12,
    min_relevance: float = MIN_RELEVANCE,
    word_vectors: Source | None = None,
    clusters: Source | None = None,
    device: str = "cpu",
    progress: Progress = silent,
) -> Ranking:
    """Rank the clips of an `index`, or of what `search_index` loads, by how well they fit the sentence.

    `html` shows the `top` clips, and plays those in the folder `clips`. Raises `NoConceptFits` if none does.
    """
    check_sentence(sentence)
    if index and any((scores, run, features, word_vectors, clusters)):
        raise InputError("An index has its scores and word vectors already. Give those to search_index.")
    if clips and not html:
        raise InputError("--clips is for the page. Give --html too, or leave it out.")
    refuse_one_name(out, concepts_out)
    videos = clips_in(Path(clips).expanduser()) if clips else {}
    inputs = [Path(scores).expanduser()] if scores else []
    with ExitStack() as results:
        clips_file = results.enter_context(ResultKind([".csv"], CLIP_COLUMNS).staged(out, inputs))
        concepts_file = results.enter_context(
            ResultKind([".csv"], CONCEPT_COLUMNS).staged(concepts_out, inputs, "concepts_out")
        )
        page_file = results.enter_context(RESULTS_PAGE.staged(html, inputs, "html"))
        index = index or search_index(
            scores=scores,
            run=run,
            features=features,
            word_vectors=word_vectors,
            clusters=clusters,
            device=device,
            progress=progress,
        )
        ranking = index.search(sentence, min_relevance)
        for table, file in ((ranking.clips, clips_file), (ranking.concepts, concepts_file)):
            if file:
                write_csv(table, file)
        if page_file:
            write_page(ranking, top, videos, page_file)
    return ranking
