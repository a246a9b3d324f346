"""Scores that are loaded once, and searched many times."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from adverb_mining import defaults
from adverb_mining.consensus.spectral import Floats
from adverb_mining.errors import InputError
from adverb_mining.io.reprs import Result, data_frame
from adverb_mining.searching.ranking import BlendedScores, RankingSettings, ScoreMatrix, blend
from adverb_mining.searching.relevance import Concepts, SentenceFit
from adverb_mining.vocabulary.recipe import load_recipe
from adverb_mining.vocabulary.word_lists import Vocabulary

if TYPE_CHECKING:
    import pandas as pd


CLIP_COLUMNS = ["rank", "clip_id", "score"]
CONCEPT_COLUMNS = ["concept", "relevance", "reliability", "weight"]
_LONGEST_SENTENCE = 1_000
_DEFAULT_SETTINGS = RankingSettings()
_MAIN_WEIGHT = 0.1
"""The weight from which a concept shapes the ranking."""


class NoConceptFits(InputError):
    """No concept is close enough to the sentence to rank clips by."""


@dataclass(frozen=True)
class Ranking(Result):
    """The result of a search.

    Attributes:
        sentence: What was asked for.
        clips: The rank, clip_id and score of every clip, the best first.
        concepts: The concept, relevance, reliability and weight of each concept used. A reliability is null where
            there is no estimate.
        notes: Sentences on what limits this ranking, such as an adverb that no concept has.
    """

    sentence: str
    clips: pa.Table
    concepts: pa.Table
    notes: list[str]

    def to_pandas(self) -> "pd.DataFrame":
        """Return the `clips` as a DataFrame."""
        return data_frame(self.clips)


class Index(Result):
    """Classifiers' scores of clips, ready for any number of searches. `search_index` makes one from files.

    Args:
        clip_ids: The id of each clip.
        concepts: The name of each concept.
        scores: Clips by concepts. Higher is likelier, and NaN is a gap. A float32 array is not copied.
        word_vectors: A GloVe text file or a Hugging Face encoder. By default, a small encoder.
        vocabulary: The clusters that adverbs are matched by. By default, the bundled ones.
        are_clusters: Whether the concepts are named after the vocabulary's action clusters, as a run's are.

    Raises:
        InputError: The scores have another shape, or one is infinite.
    """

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
        self.clip_ids = pa.array(clip_ids).cast(pa.string())
        self.scores = ScoreMatrix(matrix)
        vocabulary = vocabulary or load_recipe().vocabulary
        self.concepts = Concepts(concepts, word_vectors, vocabulary, are_clusters=are_clusters)

    def search(
        self,
        sentence: str,
        min_relevance: float = defaults.MIN_RELEVANCE,
        settings: RankingSettings = _DEFAULT_SETTINGS,
    ) -> Ranking:
        """Rank every clip by how well it fits a sentence.

        Args:
            sentence: What to find, such as "someone slowly stirring a pot".
            min_relevance: The relevance, from 0 to 1, that a concept needs to be used.
            settings: How many concepts are blended, and how. The defaults measured best.

        Returns:
            The clips in order, and the concepts that ranked them.

        Raises:
            NoConceptFits: No concept is relevant enough, or those that are give every clip the same score.
        """
        check_sentence(sentence)
        fit = self.concepts.fit(sentence)
        relevant = self._relevant_concepts(sentence, fit, min_relevance)
        blended = blend(self.scores, fit, self._without_constants(sentence, relevant), settings)
        notes = self._notes(sentence, relevant[: settings.concepts], blended)
        return Ranking(sentence, self._clips_table(blended), self._concepts_table(fit, blended), notes)

    def _relevant_concepts(self, sentence: str, fit: SentenceFit, min_relevance: float) -> NDArray[np.intp]:
        """Return the positions of the concepts that reach the cut-off, the most relevant first."""
        order = np.argsort(-fit.relevance, kind="stable")
        relevance = fit.relevance[order]
        relevant = order[(relevance >= min_relevance) & (relevance > 0)]
        if len(relevant):
            return relevant
        if relevance[0] == 0:
            raise NoConceptFits(f"No concept fits {sentence!r}. Name an action or an event that the concepts cover.")
        nearest = self.concepts.names[order[0]]
        raise NoConceptFits(
            f"No concept fits {sentence!r}: the nearest, {nearest!r}, has relevance {relevance[0]:.2f}. "
            f"Reword the sentence, or give a `min_relevance` under {min_relevance:g}."
        )

    def _without_constants(self, sentence: str, concepts: NDArray[np.intp]) -> NDArray[np.intp]:
        """Return those of the concepts that do not give every clip the same score."""
        if len(self.clip_ids) == 1:  # nothing can vary, and nothing needs to
            return concepts
        varying = concepts[self.scores.varies[concepts]]
        if not len(varying):
            nearest = self.concepts.names[concepts[0]]
            raise NoConceptFits(
                f"{nearest!r} fits {sentence!r}, but gives every clip the same score. Check its classifier."
            )
        return varying

    def _notes(self, sentence: str, most_relevant: NDArray[np.intp], blended: BlendedScores) -> list[str]:
        notes = []
        for position in most_relevant:
            if not self.scores.varies[position]:
                notes.append(f"{self.concepts.names[position]} gives every clip the same score.")
        main_concepts = blended.concepts[blended.weights >= _MAIN_WEIGHT].tolist()
        unmatched = self.concepts.unmatched_adverbs(sentence, main_concepts)
        if unmatched:
            notes.append(f"No main concept says {' or '.join(unmatched)}, so the ranking all but ignores it.")
        if np.isnan(blended.reliability).all():
            notes.append("No estimate of reliability: it takes three concepts that agree more than by chance.")
        unscored = np.isnan(blended.scores).sum()
        if unscored:
            notes.append(f"Clips with no score for these concepts come last: {unscored:,}.")
        return notes

    def _clips_table(self, blended: BlendedScores) -> pa.Table:
        order = np.argsort(-blended.scores, kind="stable")
        ranks = np.arange(1, len(order) + 1)
        return pa.table([ranks, self.clip_ids.take(order), _rounded(blended.scores[order], 6)], CLIP_COLUMNS)

    def _concepts_table(self, fit: SentenceFit, blended: BlendedScores) -> pa.Table:
        columns = [
            [self.concepts.names[position] for position in blended.concepts],
            _rounded(fit.relevance[blended.concepts], 4),
            _rounded(blended.reliability, 4),
            _rounded(blended.weights, 4),
        ]
        return pa.table(columns, CONCEPT_COLUMNS)

    def _facts(self) -> dict[str, Any]:
        return {"clips": len(self.clip_ids), "concepts": self.concepts.names}


def check_sentence(sentence: str) -> None:
    """Raise an error if the sentence is empty or too long."""
    if not sentence.strip():
        raise InputError('The sentence is empty. Describe what to find, as in "someone slowly stirring a pot".')
    if len(sentence) > _LONGEST_SENTENCE:
        raise InputError(f"The sentence has over {_LONGEST_SENTENCE:,} characters. Shorten it.")


def _rounded(values: Floats, decimals: int) -> pa.Array:
    """Return the values as a column, with null in place of NaN."""
    return pa.array(values.round(decimals), from_pandas=True)
