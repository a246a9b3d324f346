"""Propose a cluster or an antonym for a word, by its spelling and by WordNet."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from nltk import edit_distance
from nltk.corpus.reader.wordnet import ADJ, ADV, NOUN, VERB, Lemma, Synset

from adverb_mining.mining.suggestions.wordnet import WordNet
from adverb_mining.vocabulary.antonyms import only_paired
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.word_lists import Vocabulary

_SENSES = 2
"""How many of a word's senses count. WordNet lists them by frequency, and the rare ones mislead."""
_SHORTEST_MISSPELLING = 4
_LETTERS_FOR_TWO_EDITS = 8
_PARTS_OF_SPEECH = {"noun": NOUN, "verb": VERB, "adjective": ADJ, "adverb": ADV}
_ADVERB_ENDINGS = {"le": "ly", "y": "ily", "ic": "ically", "ll": "lly"}


class Proposal(NamedTuple):
    """The cluster that a word could join, its antonym, and the reason. Any of them may be missing."""

    cluster: str | None = None
    antonym: str | None = None
    reason: str | None = None


class Proposer:
    """Looks for a word's place in a vocabulary."""

    def __init__(self, wordnet: WordNet, vocabulary: Vocabulary) -> None:
        self._wordnet = wordnet
        self._vocabulary = vocabulary
        self._antonym_of = only_paired(vocabulary.antonyms)
        self._verb_of_form = form_table(list(wordnet.all_lemma_names(VERB)), {})
        for verb, forms in vocabulary.irregular.items():
            for form in forms:
                self._verb_of_form[form] = verb

    def lemma(self, form: str) -> str:
        """Return the base form of a verb's `form`."""
        return self._verb_of_form.get(form) or self._wordnet.morphy(form, VERB) or form

    def parts_of_speech(self, word: str) -> set[str]:
        """Return which of noun, verb, adjective and adverb WordNet has the `word` as, in any form."""
        return {name for name, code in _PARTS_OF_SPEECH.items() if self._wordnet.morphy(word, code)}

    def adverb_antonyms(self, adverb: str) -> list[str]:
        """Return the opposites of an `adverb` in its common senses."""
        return list(self._antonyms(self._wordnet.lemmas(adverb, ADV)[:_SENSES]))

    def for_verb(self, verb: str) -> Proposal:
        """Propose the cluster of a word that the `verb` misspells, means the same as, or is a way to do."""
        actions = self._vocabulary.actions
        senses = self._wordnet.synsets(verb, VERB)[:_SENSES]
        if not senses:
            return self._misspelling(verb, self._vocabulary.action_of_each_form())
        for relation, synset in _related_senses(senses):
            word = _first_known(self._common_members(synset, VERB), actions)
            if word:
                return Proposal(actions[word], reason=f"{relation} {word}")
        return Proposal()

    def for_adverb(self, adverb: str, corpus_adverbs: Collection[str]) -> Proposal:
        """Propose a cluster for an adverb, or else an antonym with which it could start a new pair.

        Args:
            adverb: The word.
            corpus_adverbs: The unknown adverbs of the captions. An antonym among them is preferred.
        """
        cluster_of = self._vocabulary.adverbs
        lemmas = self._wordnet.lemmas(adverb, ADV)[:_SENSES]
        if not lemmas:
            return self._misspelling(adverb, cluster_of)

        for lemma in lemmas:
            synonym = _first_known(self._common_members(lemma.synset(), ADV), cluster_of)
            if synonym:
                return self._joining(cluster_of[synonym], f"a synonym of {synonym}")

        antonyms = self.adverb_antonyms(adverb)
        opposite = _first_known(antonyms, cluster_of)
        if opposite and cluster_of[opposite] in self._antonym_of:
            cluster = self._antonym_of[cluster_of[opposite]]
            return self._joining(cluster, f"the opposite of {opposite}")
        if antonyms:
            antonym = _first_known(antonyms, corpus_adverbs) or antonyms[0]
            return Proposal(antonym=antonym, reason="could be a new pair")

        similar = _first_known(_similar_adverbs(lemmas), cluster_of)
        if similar:
            return self._joining(cluster_of[similar], f"similar to {similar}")
        return Proposal()

    def _joining(self, cluster: str, reason: str) -> Proposal:
        return Proposal(cluster, self._antonym_of.get(cluster), reason)

    def _common_members(self, synset: Synset, part_of_speech: str) -> Iterator[str]:
        """Yield the words for which this is one of the common senses."""
        for word in synset.lemma_names():
            if synset in self._wordnet.synsets(word, part_of_speech)[:_SENSES]:
                yield word

    def _antonyms(self, lemmas: list[Lemma]) -> Iterator[str]:
        for lemma in lemmas:
            for antonym in lemma.antonyms():
                yield antonym.name()
            # Most adverbs have their antonyms only through their adjectives.
            for adjective in lemma.pertainyms():
                for antonym in adjective.antonyms():
                    adverb = _adverb_of(antonym.name())
                    if self._wordnet.lemmas(adverb, ADV):
                        yield adverb

    def _misspelling(self, word: str, cluster_of: dict[str, str]) -> Proposal:
        """Propose the cluster of the nearest known word, if this one is not English."""
        if len(word) < _SHORTEST_MISSPELLING or self._wordnet.synsets(word):
            return Proposal()
        nearest = _nearest_spelling(word, cluster_of)
        if nearest is None:
            return Proposal()
        return self._joining(cluster_of[nearest], f"a misspelling of {nearest}")


def _first_known(words: Iterable[str], known: Collection[str]) -> str | None:
    for word in words:
        if word in known:
            return word
    return None


def _related_senses(senses: list[Synset]) -> Iterator[tuple[str, Synset]]:
    """Yield the senses in which to look for a known verb, best first, each with the words for its relation."""
    commonest = senses[0]
    yield "a synonym of", commonest
    for broader in commonest.hypernyms():
        yield "a way to", broader
    for sense in senses[1:]:
        yield "a synonym of", sense


def _similar_adverbs(lemmas: list[Lemma]) -> Iterator[str]:
    """Yield the adverbs of the adjectives that are similar to these adverbs' own."""
    for lemma in lemmas:
        for adjective in lemma.pertainyms():
            for similar in adjective.synset().similar_tos():
                yield from map(_adverb_of, similar.lemma_names())


def _nearest_spelling(word: str, known_words: Iterable[str]) -> str | None:
    """Return the nearest known word within one edit, or within two of a long word."""
    most_edits = 1 if len(word) < _LETTERS_FOR_TWO_EDITS else 2
    near = []
    for known in known_words:
        # Two cheap bounds spare most words the edit distance.
        if abs(len(known) - len(word)) > most_edits or len(set(known) ^ set(word)) > 2 * most_edits:
            continue
        distance = edit_distance(word, known, transpositions=True)
        if distance <= most_edits:
            near.append((distance, known))
    if not near:
        return None
    _, nearest = min(near)
    return nearest


def _adverb_of(adjective: str) -> str:
    for ending, adverb_ending in _ADVERB_ENDINGS.items():
        if adjective.endswith(ending):
            return adjective.removesuffix(ending) + adverb_ending
    return f"{adjective}ly"
