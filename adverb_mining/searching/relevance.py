"""How well each concept fits a sentence, from 0 to 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adverb_mining.baseline.word_vectors import embed
from adverb_mining.consensus.spectral import Floats
from adverb_mining.searching.wording import Wording, as_actions, read_wording
from adverb_mining.vocabulary.word_lists import Vocabulary

_LACKS_ADVERB = 0.9
_OTHER_ADVERB = 0.7


class Fit(NamedTuple):
    relevance: Floats
    named: NDArray[np.bool_]
    """Whether the sentence holds every word of the concept's name."""


class Concepts:
    def __init__(
        self, names: Sequence[str], word_vectors: str | None, vocabulary: Vocabulary, *, are_clusters: bool = False
    ) -> None:
        self.names, self.word_vectors, self.vocabulary = list(names), word_vectors, vocabulary
        self._are_clusters = are_clusters
        self._wordings = [read_wording(name, vocabulary) for name in names]
        self._plain = {one.stems for one in self._wordings if not one.adverbs and not one.prepositions}
        # A run's many pairs share a few actions, which are embedded once.
        texts, self._text_of = np.unique([self._text(place) for place in range(len(names))], return_inverse=True)
        self._vectors = self._unit_vectors(texts.tolist())

    def _text(self, place: int) -> str:
        wording = self._wordings[place]
        return wording.text or ("" if wording.adverbs else self.names[place])

    def _unit_vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = embed(texts, self.word_vectors) * np.array([[bool(text)] for text in texts])
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    def fit(self, sentence: str) -> Fit:
        asked = read_wording(sentence, self.vocabulary)
        readings = [asked, as_actions(asked, self.vocabulary)] if self._are_clusters else [asked]
        cosines = (self._vectors @ self._unit_vectors([one.text for one in readings]).T).max(axis=1)
        likeness = np.clip(cosines[self._text_of], 0, 1).astype(float)
        covered = np.array([max(_covered(one, concept) for one in readings) for concept in self._wordings])
        manner = np.array([self._manner(asked, concept) for concept in self._wordings])
        return Fit((1 - (1 - likeness) * (1 - covered)) * manner, (covered > 0) & (manner == 1))

    def unmatched_adverbs(self, sentence: str, used: Sequence[int]) -> list[str]:
        known = {adverb for one in used for adverb in self._wordings[one].adverbs | self._wordings[one].prepositions}
        return sorted(read_wording(sentence, self.vocabulary).adverbs - known)

    def _manner(self, asked: Wording, concept: Wording) -> float:
        said, has = asked.adverbs | asked.prepositions, concept.adverbs | concept.prepositions
        if unsaid := has - said:
            opposite = any(self.vocabulary.antonyms.get(adverb) in said for adverb in unsaid)
            # Beside "mix" itself, "mix carefully" adds nothing to a sentence that does not ask for care.
            return 0 if opposite or concept.stems in self._plain else _OTHER_ADVERB
        if has & asked.adverbs:
            return 1
        # A preposition counts for less than an adverb, whether it is matched or missed.
        return _LACKS_ADVERB if asked.adverbs or concept.adverbs else 1


def _covered(asked: Wording, concept: Wording) -> float:
    """The share of the sentence's words that the concept's name accounts for, if it has no other words."""
    if not concept.stems:
        return len(concept.adverbs & asked.adverbs) / max(len(asked.adverbs) + len(asked.stems), 1)
    return len(concept.stems) / len(asked.stems) if concept.stems <= asked.stems else 0
