"""How well each concept fits a sentence, from 0 to 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adverb_mining.baseline.word_vectors import embed, unit_vectors
from adverb_mining.consensus.spectral import Floats
from adverb_mining.searching.wording import Wording, as_actions, read_wording
from adverb_mining.vocabulary.word_lists import Vocabulary

# The share of its relevance that a concept keeps if it lacks the sentence's adverb, or has another.
_LACKS_ADVERB = 0.9
_OTHER_ADVERB = 0.7


class SentenceFit(NamedTuple):
    """How each concept fits one sentence."""

    relevance: Floats
    named: NDArray[np.bool_]
    """Whether the sentence holds every word of the concept's name."""


class Concepts:
    """The names of the concepts, read and embedded once.

    Args:
        names: The name of each concept.
        word_vectors: A GloVe text file or a Hugging Face encoder, or None for the default encoder.
        vocabulary: The clusters that adverbs are matched by.
        are_clusters: Whether the names use the vocabulary's action clusters, as a run's do.
    """

    def __init__(
        self, names: Sequence[str], word_vectors: str | None, vocabulary: Vocabulary, *, are_clusters: bool = False
    ) -> None:
        self.names = list(names)
        self.word_vectors = word_vectors
        self.vocabulary = vocabulary
        self._are_clusters = are_clusters
        self._wordings = []
        self._plain_actions = set()
        texts = []
        for name in self.names:
            wording = read_wording(name, vocabulary)
            self._wordings.append(wording)
            texts.append(_text_to_embed(name, wording))
            if not wording.adverbs and not wording.prepositions:
                self._plain_actions.add(wording.stems)
        # A run's many pairs share a few actions, which are embedded once.
        distinct_texts, self._text_of_concept = np.unique(texts, return_inverse=True)
        self._text_vectors = self._unit_vectors(distinct_texts.tolist())

    def fit(self, sentence: str) -> SentenceFit:
        """Return how well each concept fits the sentence."""
        query = read_wording(sentence, self.vocabulary)
        readings = [query]
        if self._are_clusters:
            readings.append(as_actions(query, self.vocabulary))
        similarity = self._similarity(readings)
        coverage = self._coverage(readings)
        adverb_factor = np.array([self._adverb_factor(query, concept) for concept in self._wordings])
        # Coverage moves the similarity that share of the way towards 1.
        relevance = (1 - (1 - similarity) * (1 - coverage)) * adverb_factor
        return SentenceFit(relevance, named=(coverage > 0) & (adverb_factor == 1))

    def unmatched_adverbs(self, sentence: str, concepts: Sequence[int]) -> list[str]:
        """Return the sentence's adverbs that none of the concepts at these positions has."""
        unmatched = read_wording(sentence, self.vocabulary).adverbs
        for position in concepts:
            wording = self._wordings[position]
            unmatched -= wording.adverbs | wording.prepositions
        return sorted(unmatched)

    def _unit_vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a vector of length 1 for each text, or zeros for an empty one."""
        is_empty = np.array([not text for text in texts])
        return unit_vectors(np.where(is_empty[:, None], 0, embed(texts, self.word_vectors)))

    def _similarity(self, readings: list[Wording]) -> Floats:
        """Return each concept's cosine with the nearest reading of the sentence, from 0 to 1."""
        reading_vectors = self._unit_vectors([reading.text for reading in readings])
        cosines = (self._text_vectors @ reading_vectors.T).max(axis=1)
        return np.clip(cosines[self._text_of_concept], 0, 1).astype(float)

    def _coverage(self, readings: list[Wording]) -> Floats:
        """Return the largest share of a reading of the sentence that each concept's name covers."""
        coverage = np.zeros(len(self._wordings))
        for reading in readings:
            shares = [_covered_share(reading, concept) for concept in self._wordings]
            coverage = np.maximum(coverage, shares)
        return coverage

    def _adverb_factor(self, query: Wording, concept: Wording) -> float:
        """Return the share of its relevance that a concept keeps, given its adverbs and the sentence's."""
        asked_for = query.adverbs | query.prepositions
        offered = concept.adverbs | concept.prepositions
        not_asked_for = offered - asked_for
        if not_asked_for:
            # Beside "mix" itself, "mix carefully" adds nothing to a sentence that does not ask for care.
            if concept.stems in self._plain_actions:
                return 0
            if any(self.vocabulary.antonyms.get(adverb) in asked_for for adverb in not_asked_for):
                return 0
            return _OTHER_ADVERB
        if offered & query.adverbs:
            return 1
        # A preposition counts for less than an adverb, whether it is matched or missed.
        if query.adverbs or concept.adverbs:
            return _LACKS_ADVERB
        return 1


def _text_to_embed(name: str, wording: Wording) -> str:
    """Return a concept's name without adverbs and filler, unless filler is all that it has."""
    if wording.words or wording.adverbs:
        return wording.text
    return name


def _covered_share(query: Wording, concept: Wording) -> float:
    """Return the share of the sentence's words that the concept's name holds, or 0 if it has other words too."""
    if not concept.stems:
        query_words = len(query.adverbs) + len(query.stems)
        return len(concept.adverbs & query.adverbs) / max(query_words, 1)
    if concept.stems <= query.stems:
        return len(concept.stems) / len(query.stems)
    return 0
