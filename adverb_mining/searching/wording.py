"""Take a sentence or a concept's name apart into what is done and how.

Opposite adverbs have almost the same word vector, so adverbs are matched by their clusters and never embedded.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from nltk.stem.porter import PorterStemmer

from adverb_mining.vocabulary.names import spaced
from adverb_mining.vocabulary.word_lists import Vocabulary

_DETERMINERS = frozenset("a an the some his her their its my our your this that these those".split())  # noqa: SIM905
_FILLER = _DETERMINERS | frozenset(
    """someone somebody person people man men woman women boy boys girl girls he she they it who is are was were be
    being been do does doing did done of and with to very really video videos clip clips footage showing shows show
    find me while""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(["not", "never"])
_NEGATION_REACH = 2  # "not slowly", and "not walking slowly"
_DEGREES = frozenset(["so", "too", "very"])
_MOSTLY_NOUNS = frozenset(["light", "half"])
_PREPOSITIONS = frozenset(["in", "on", "inside", "outside"])
_POSSESSIVE = re.compile(r"['\u2019]s\b")
_CONTRACTED_NOT = re.compile(r"n['\u2019]t\b")
_WORD = re.compile(r"[^\W_]+")

_stem = lru_cache(maxsize=1 << 16)(PorterStemmer().stem)


@dataclass(frozen=True)
class Wording:
    """The words of a sentence or of a concept's name, sorted by what they do."""

    words: tuple[str, ...]
    """The words that are neither adverbs nor filler."""
    stems: frozenset[str]
    """The stems of those words."""
    adverbs: frozenset[str]
    """The clusters of the adverbs. "not slowly" gives quickly."""
    prepositions: frozenset[str]
    """The clusters of words that may be no adverbs at all, as in "stir in a pot" beside "turn on the tap"."""

    @property
    def text(self) -> str:
        """The words as one text, which is what is embedded."""
        return " ".join(self.words)


def plain_words(text: str) -> list[str]:
    """Split text into lower-case words. HorseRiding, horse_riding and "Horse riding!" give the same two."""
    without_possessives = _POSSESSIVE.sub("", text)
    return _WORD.findall(spaced(without_possessives))


def read_wording(text: str, vocabulary: Vocabulary) -> Wording:
    """Sort the words of a text into adverbs of the vocabulary, prepositions and the rest."""
    spelled_out = _CONTRACTED_NOT.sub(" not", text)
    tokens = [word for word in plain_words(spelled_out) if word not in _DEGREES]
    words: list[str] = []
    adverbs = set()
    prepositions = set()
    for word, next_word in zip_longest(tokens, tokens[1:]):
        cluster = None if word in _MOSTLY_NOUNS else vocabulary.adverbs.get(word)
        if cluster is None:
            if word not in _FILLER:
                words.append(word)
        elif word in _PREPOSITIONS and next_word and next_word not in vocabulary.adverbs:
            prepositions.add(cluster)
        else:
            negations = _NEGATIONS.intersection(words[-_NEGATION_REACH:])
            if negations:
                words = [earlier for earlier in words if earlier not in negations]
                if vocabulary.antonyms.get(cluster) == cluster:  # "not angrily" asks for no adverb that a run knows
                    continue
                cluster = vocabulary.antonyms.get(cluster, cluster)
            adverbs.add(cluster)
    return Wording(tuple(words), frozenset(map(_stem, words)), frozenset(adverbs), frozenset(prepositions))


def as_actions(wording: Wording, vocabulary: Vocabulary) -> Wording:
    """Return the wording with each verb replaced by its cluster in the vocabulary: "stirring" becomes "mix"."""
    words = []
    for word in wording.words:
        verb = vocabulary.forms.get(word, "")
        words.append(vocabulary.actions.get(verb, word))
    return Wording(tuple(words), frozenset(map(_stem, words)), wording.adverbs, wording.prepositions)
