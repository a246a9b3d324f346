"""Scores that are loaded once, and searched many times."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from adverb_mining.errors import InputError
from adverb_mining.searching.ranking import Scores, Settings, blend
from adverb_mining.searching.relevance import Concepts
from adverb_mining.vocabulary.recipe import load_recipe
from adverb_mining.vocabulary.word_lists import Vocabulary

MIN_RELEVANCE = 0.3
MAX_SENTENCE = 1_000
CLIP_COLUMNS = ["rank", "clip_id", "score"]
CONCEPT_COLUMNS = ["concept", "relevance", "reliability", "weight"]
_DEFAULTS = Settings()
_MAIN = 0.1
"""The weight from which a concept shapes the ranking."""


class NoConceptFits(InputError):
    """No concept is close enough to the sentence to rank clips by."""


@dataclass(frozen=True)
class Ranking:
    sentence: str
    clips: pa.Table
    """rank, clip_id and score of every clip, the best first."""
    concepts: pa.Table
    """concept, relevance, reliability (null without an estimate) and weight of each concept used."""
    notes: list[str]


class Index:
    """`scores` is clips by concepts: higher is likelier, and NaN is a gap. A float32 array is not copied."""

    def __init__(
        self,
        clip_ids: Sequence[str] | pa.Array,
        concepts: Sequence[str],
        scores: ArrayLike,
        word_vectors: str | None = None,
        *,
        vocabulary: Vocabulary | None = None,
        are_clusters: bool = False,
    ) -> None:
        matrix = np.asarray(scores, np.float32)
        if matrix.shape != (len(clip_ids), len(concepts)) or not matrix.size:
            raise InputError(
                f"The scores have the shape {matrix.shape}, for {len(clip_ids):,} clips and {len(concepts):,} "
                "concepts. Give one row a clip and one column a concept, and at least one of each."
            )
        self.clip_ids, self.scores = pa.array(clip_ids).cast(pa.string()), Scores(matrix)
        self.concepts = Concepts(
            concepts, word_vectors, vocabulary or load_recipe().vocabulary, are_clusters=are_clusters
        )

    def search(self, sentence: str, min_relevance: float = MIN_RELEVANCE, settings: Settings = _DEFAULTS) -> Ranking:
        """Rank every clip, or raise `NoConceptFits`."""
        check_sentence(sentence)
        fit, names = self.concepts.fit(sentence), self.concepts.names
        order = np.argsort(-fit.relevance, kind="stable")
        fitting = order[(fit.relevance[order] >= min_relevance) & (fit.relevance[order] > 0)]
        if not len(fitting):
            raise NoConceptFits(_no_fit(sentence, names[order[0]], fit.relevance[order[0]], min_relevance))
        # With one clip nothing can vary, and nothing needs to.
        varies = self.scores.varies[fitting] | (len(self.clip_ids) == 1)
        if not varies.any():
            raise NoConceptFits(
                f"{names[fitting[0]]!r} fits {sentence!r}, but gives every clip the same score. Check its classifier."
            )
        found = blend(self.scores, fit, fitting[varies], settings)
        constant = [names[one] for one in fitting[: settings.concepts] if not self.scores.varies[one]]
        notes = [f"{name} gives every clip the same score." for name in constant]
        if unmatched := self.concepts.unmatched_adverbs(sentence, found.concepts[found.weights >= _MAIN].tolist()):
            notes.append(f"No main concept says {' or '.join(unmatched)}, so the ranking all but ignores it.")
        if np.isnan(found.reliability).all():
            notes.append("No estimate of reliability: it takes three concepts that agree more than by chance.")
        if unscored := np.isnan(found.scores).sum():
            notes.append(f"Clips with no score for these concepts come last: {unscored:,}.")
        best = np.argsort(-found.scores, kind="stable")
        clips = [
            np.arange(1, len(best) + 1),
            self.clip_ids.take(best),
            pa.array(found.scores[best].round(6), from_pandas=True),
        ]
        figures = (fit.relevance[found.concepts], found.reliability, found.weights)
        used = [[names[one] for one in found.concepts], *(pa.array(one.round(4), from_pandas=True) for one in figures)]
        return Ranking(sentence, pa.table(clips, CLIP_COLUMNS), pa.table(used, CONCEPT_COLUMNS), notes)


def check_sentence(sentence: str) -> None:
    if not sentence.strip():
        raise InputError('The sentence is empty. Describe what to find, as in "someone slowly stirring a pot".')
    if len(sentence) > MAX_SENTENCE:
        raise InputError(f"The sentence has over {MAX_SENTENCE:,} characters. Shorten it.")


def _no_fit(sentence: str, nearest: str, relevance: float, min_relevance: float) -> str:
    if not relevance:
        return f"No concept fits {sentence!r}. Name an action or an event that the concepts cover."
    return (
        f"No concept fits {sentence!r}: the nearest, {nearest!r}, has relevance {relevance:.2f}. "
        f"Reword the sentence, or give a --min-relevance under {min_relevance:g}."
    )
