"""Score clips for each of a run's actions and pairs, with no action given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adverb_mining import defaults
from adverb_mining.baseline.model import finite
from adverb_mining.baseline.saved_run import load_run
from adverb_mining.baseline.threads import limited_threads
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source


@dataclass(frozen=True)
class ConceptScores:
    """A run's score for each clip and concept.

    Attributes:
        clip_ids: The clips.
        concepts: The actions, then the pairs as "action adverb".
        scores: Log-probabilities, as [clips, concepts].
        antonyms: The antonym of each of the run's adverbs.
        word_vectors: The source of the run's word vectors, for `word_vectors.embed`.
    """

    clip_ids: list[str]
    concepts: list[str]
    scores: NDArray[np.float32]
    antonyms: dict[str, str]
    word_vectors: str


def concept_scores(
    folder: Source,
    features: Source | None = None,
    clip_ids: Sequence[str] | None = None,
    *,
    device: str = defaults.DEVICE,
    threads: int = defaults.THREADS,
    progress: Progress = silent,
) -> ConceptScores:
    """Score clips for a run's actions, its labelled pairs and their antonyms.

    Args:
        folder: The run's folder.
        features: A feature store, or None for the run's own.
        clip_ids: The clips to score, or None for all of the store's.
        device: Where to load the run.
        threads: How many threads to compute with.
        progress: Is told how many clips have been scored.
    """
    run = load_run(folder, device)
    loader = run.open_features(features)
    clip_ids = list(loader.stores.clip_ids if clip_ids is None else clip_ids)
    concepts = run.labels.actions + run.known_pair_names
    actions, adverbs = run.known_pairs

    scores = np.empty((len(clip_ids), len(concepts)), np.float32)
    done = 0
    with limited_threads(threads):
        for batch in run.model.batches(loader.of_ids(clip_ids)):
            of_batch = run.model.pair_scores(batch)
            of_pairs = of_batch.log_probabilities(run.labels)[:, actions, adverbs]
            scores[done : done + len(batch)] = np.hstack([of_batch.actions, of_pairs])
            done += len(batch)
            progress("Scoring clips", done, len(clip_ids))
    return ConceptScores(clip_ids, concepts, finite(scores), dict(run.labels.antonyms), run.manifest.word_vectors)
