"""Propose a cluster or an antonym for a word, by its spelling and by WordNet."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from nltk import edit_distance

from adverb_mining.mining.suggestions.wordnet import WordNet
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.word_lists import Vocabulary

_SENSES = 2
"""WordNet lists senses by frequency, and the rare ones mislead."""


class Proposal(NamedTuple):
    cluster: str | None = None
    antonym: str | None = None
    reason: str | None = None


class Proposer:
    def __init__(self, wordnet: WordNet, vocabulary: Vocabulary) -> None:
        self._wordnet, self._vocabulary = wordnet, vocabulary
        self._forms = form_table(list(wordnet.all_lemma_names("v")), {})
        self._irregular = {form: verb for verb, forms in vocabulary.irregular.items() for form in forms}

    def lemma(self, form: str) -> str:
        return self._irregular.get(form) or self._forms.get(form) or self._wordnet.morphy(form, "v") or form

    def for_verb(self, verb: str) -> Proposal:
        actions = self._vocabulary.actions
        senses = self._wordnet.synsets(verb, "v")[:_SENSES]
        if not senses:
            return self._misspelling(verb, {form: actions[lemma] for form, lemma in self._vocabulary.forms.items()})
        for sense in senses:
            for relation, related in (
                ("a synonym of", [sense]),
                ("a way to", sense.hypernyms() if sense == senses[0] else []),
            ):
                for synset in related:
                    if word := next((word for word in self._plain_members(synset, "v") if word in actions), None):
                        return Proposal(actions[word], reason=f"{relation} {word}")
        return Proposal()

    def for_adverb(self, adverb: str, in_corpus: Collection[str]) -> Proposal:
        """A word with no cluster of its own gets an antonym, one that the captions use if there is a choice."""
        clusters, opposite = self._vocabulary.adverbs, self._vocabulary.antonyms
        lemmas = self._wordnet.lemmas(adverb, "r")[:_SENSES]
        if not lemmas:
            return self._misspelling(adverb, clusters)
        for lemma in lemmas:
            if word := next((word for word in self._plain_members(lemma.synset(), "r") if word in clusters), None):
                return Proposal(clusters[word], opposite[clusters[word]], f"a synonym of {word}")
        antonyms = list(self._antonyms(lemmas))
        if word := next((word for word in antonyms if word in clusters), None):
            return Proposal(opposite[clusters[word]], clusters[word], f"the opposite of {word}")
        if antonyms:
            return Proposal(antonym=min(antonyms, key=lambda word: word not in in_corpus), reason="could be a new pair")
        for adjective in (adjective for lemma in lemmas for adjective in lemma.pertainyms()):
            similar = (_adverb_of(name) for near in adjective.synset().similar_tos() for name in near.lemma_names())
            if word := next((word for word in similar if word in clusters), None):
                return Proposal(clusters[word], opposite[clusters[word]], f"similar to {word}")
        return Proposal()

    def _plain_members(self, synset: Any, kind: str) -> Iterator[str]:
        """The words for which this is one of the common senses."""
        return (word for word in synset.lemma_names() if synset in self._wordnet.synsets(word, kind)[:_SENSES])

    def _antonyms(self, lemmas: list[Any]) -> Iterator[str]:
        for lemma in lemmas:
            yield from (antonym.name() for antonym in lemma.antonyms())
            # Most adverbs have their antonyms only through their adjectives.
            names = (_adverb_of(antonym.name()) for adjective in lemma.pertainyms() for antonym in adjective.antonyms())
            yield from (name for name in names if self._wordnet.lemmas(name, "r"))

    def _misspelling(self, word: str, clusters: dict[str, str]) -> Proposal:
        if self._wordnet.synsets(word):
            return Proposal()
        most = 1 if len(word) < 8 else 2
        near = (
            known
            for known in clusters
            if abs(len(known) - len(word)) <= most and len(set(known) ^ set(word)) <= 2 * most
        )
        distance, known = min(
            ((edit_distance(word, known, transpositions=True), known) for known in near), default=(most + 1, "")
        )
        if distance > most or len(word) < 4:
            return Proposal()
        return Proposal(clusters[known], self._vocabulary.antonyms.get(clusters[known]), f"a misspelling of {known}")


def _adverb_of(adjective: str) -> str:
    for ending, adverb_ending in (("le", "ly"), ("y", "ily"), ("ic", "ically"), ("ll", "lly")):
        if adjective.endswith(ending):
            return adjective.removesuffix(ending) + adverb_ending
    return f"{adjective}ly"
